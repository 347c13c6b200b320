; What other modules can see, and what can be deleted.
target triple = "amdgcn-amd-amdhsa"

@a = internal addrspace(3) global i32 poison
@b = internal addrspace(3) global i32 poison
@c = internal addrspace(3) global i32 poison
@d = internal addrspace(3) global i32 poison
@ref = internal constant ptr addrspace(3) @a
@llvm.compiler.used = appending addrspace(1) global [2 x ptr] [ptr @ref, ptr addrspacecast (ptr addrspace(3) @b to ptr)], section "llvm.metadata"
@visible = addrspace(1) global ptr addrspace(1) @inner
@inner = internal addrspace(1) constant { ptr } { ptr addrspacecast (ptr addrspace(3) @a to ptr) }
@loaded = internal addrspace(1) constant ptr addrspace(3) @b
@hooks = addrspace(1) global ptr @use_c

;? holders => inner loaded
;? discardable => use_a orphan
;? entry use_a => none
;? entry use_b => exported
;? entry exported => exported
;? entry use_c => use_c
;? shader use_d => shader
;? shader use_b => none

define internal void @use_a() {
  store i32 0, ptr addrspace(3) @a
  ret void
}

define internal void @use_b() {
  store i32 0, ptr addrspace(3) @b
  ret void
}

define internal void @use_c() {
  store i32 0, ptr addrspace(3) @c
  ret void
}

define internal void @use_d() {
  store i32 0, ptr addrspace(3) @d
  ret void
}

define linkonce_odr void @orphan() {
  call void @use_a()
  call void @use_b()
  ret void
}

define void @exported() {
  call void @use_b()
  %p = load ptr addrspace(3), ptr addrspace(1) @loaded
  ret void
}

define amdgpu_cs void @shader() {
  call void @use_d()
  ret void
}
