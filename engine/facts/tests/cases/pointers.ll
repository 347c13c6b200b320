; Function pointers go only where they can flow. None escapes here.
target triple = "amdgcn-amd-amdhsa"

@a = internal addrspace(3) global i32 poison
@b = internal addrspace(3) global i32 poison
@c = internal addrspace(3) global i32 poison
@table = internal addrspace(4) constant [2 x ptr] [ptr @use_a, ptr @use_b]
@llvm.used = appending addrspace(1) global [1 x ptr] [ptr @use_c], section "llvm.metadata"
@also_c = internal alias void (), ptr @use_c

declare void @elsewhere()
declare void @leaf() nocallback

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

define internal void @launch(ptr %f) {
  call void %f()
  ret void
}

;? reach passed => a
;? plain passed => a b
;? path passed a => passed launch* use_a
;? exclusion passed b => call in launch to use_a
define amdgpu_kernel void @passed() {
  call void @launch(ptr @use_a)
  ret void
}

;? reach entry => b
define amdgpu_kernel void @entry() {
  %p = getelementptr ptr, ptr addrspace(4) @table, i64 1
  %f = load ptr, ptr addrspace(4) %p
  call void @launch(ptr %f)
  ret void
}

;? reach any_entry => a b
define amdgpu_kernel void @any_entry(i64 %i) {
  %p = getelementptr ptr, ptr addrspace(4) @table, i64 %i
  %f = load ptr, ptr addrspace(4) %p
  call void %f()
  ret void
}

define internal void @fall_back(ptr %f) {
  %none = icmp eq ptr %f, null
  %g = select i1 %none, ptr @use_b, ptr %f
  call void %g()
  ret void
}

;? reach given => a
define amdgpu_kernel void @given() {
  call void @fall_back(ptr @use_a)
  ret void
}

;? reach not_given => b
define amdgpu_kernel void @not_given() {
  call void @fall_back(ptr null)
  ret void
}

;? reach from_host => none
;? plain from_host => a b
define amdgpu_kernel void @from_host(ptr %f) {
  call void %f()
  ret void
}

;? reach declaration => none
;? plain declaration => a b
define amdgpu_kernel void @declaration() {
  call void @elsewhere()
  ret void
}

;? plain no_callback => none
define amdgpu_kernel void @no_callback() {
  call void @leaf()
  call void asm "s_nop 0", ""()
  ret void
}

;? plain assembly => a b
define amdgpu_kernel void @assembly() {
  call void asm "s_swappc_b64 s[30:31], s[4:5]", ""()
  ret void
}

;? plain alias => c
define amdgpu_kernel void @alias() {
  call void @also_c()
  ret void
}
