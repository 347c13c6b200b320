target triple = "amdgcn-amd-amdhsa"

@old = internal addrspace(3) global { i8, [4 x i32] } poison, align 4, !absolute_symbol !0
@renamed = internal alias i8, ptr addrspace(3) @old
@new = internal addrspace(3) global i32 poison
@table = internal addrspace(4) constant [1 x i32] [i32 ptrtoint (ptr addrspace(3) @old to i32)]

define internal void @f(ptr addrspace(3) %p) noinline {
  %address = load i32, ptr addrspace(4) @table
  %q = inttoptr i32 %address to ptr addrspace(3)
  store volatile i8 1, ptr addrspace(3) %q
  store volatile i8 2, ptr addrspace(3) @renamed
  store volatile i8 3, ptr addrspace(3) %p
  ret void
}

define amdgpu_kernel void @k() "amdgpu-lds-size"="24" {
  store volatile i32 4, ptr addrspace(3) @new
  call void @f(ptr addrspace(3) @old)
  ret void
}

!0 = !{i32 4, i32 5}
