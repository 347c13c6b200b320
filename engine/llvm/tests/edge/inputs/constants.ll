target triple = "amdgcn-amd-amdhsa"

@a = internal addrspace(3) global [8 x i32] poison
@b = internal addrspace(3) global i32 poison
@second = internal alias i32, getelementptr (i8, ptr addrspace(3) @a, i32 4)
@"a$ref" = internal addrspace(1) constant ptr addrspacecast (ptr addrspace(3) @a to ptr)
@chain = internal addrspace(1) constant ptr addrspace(1) @"a$ref"
@stays = addrspace(1) global i32 0
@llvm.used = appending addrspace(1) global [1 x ptr] [ptr addrspacecast (ptr addrspace(3) @b to ptr)], section "llvm.metadata"
@llvm.compiler.used = appending addrspace(1) global [2 x ptr] [
  ptr addrspacecast (ptr addrspace(1) @chain to ptr), ptr addrspacecast (ptr addrspace(1) @stays to ptr)], section "llvm.metadata"

define void @f(i32 %x, ptr addrspace(1) %out) noinline {
entry:
  switch i32 %x, label %other [
    i32 0, label %join ; The phi has this predecessor twice.
    i32 1, label %join
  ]
other:
  store { i32, <2 x ptr addrspace(3)> } { i32 7, <2 x ptr addrspace(3)> <ptr addrspace(3) @a, ptr addrspace(3) @b> }, ptr addrspace(1) %out
  call void asm sideeffect "; $0", "v"(ptr addrspace(3) @second)
  br label %join
join:
  %p = phi ptr [ addrspacecast (ptr addrspace(3) @second to ptr), %entry ],
               [ addrspacecast (ptr addrspace(3) @second to ptr), %entry ], [ null, %other ]
  store i32 add (i32 ptrtoint (ptr addrspace(3) @b to i32), i32 1), ptr %p
  ret void
}

define linkonce_odr void @unused() {
  store i32 0, ptr addrspace(3) @a
  call void @unused()
  ret void
}

define amdgpu_kernel void @k(i32 %x, ptr addrspace(1) %out) {
  store i32 %x, ptr addrspace(3) @second
  call void @f(i32 %x, ptr addrspace(1) %out)
  ret void
}
