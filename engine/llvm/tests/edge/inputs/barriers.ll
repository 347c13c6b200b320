target triple = "amdgcn-amd-amdhsa"

@shared = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison
@own = internal addrspace(3) global [2 x target("amdgcn.named.barrier", 0)] poison
@v = internal addrspace(3) global i32 poison

define void @f() noinline {
  call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) @shared)
  ret void
}

define amdgpu_kernel void @k() {
  call void @f()
  call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @own, i32 16))
  store i32 1, ptr addrspace(3) @v
  ret void
}
