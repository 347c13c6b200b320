; `early` is read again after `late` is written, so the two cannot share bytes.
target triple = "amdgcn-amd-amdhsa"

@early = internal addrspace(3) global [1024 x i32] poison, align 4
@late = internal addrspace(3) global [1024 x i32] poison, align 4

define amdgpu_kernel void @phases(ptr addrspace(1) %out) #0 {
  store i32 1, ptr addrspace(3) @early
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 2, ptr addrspace(3) @late
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %again = load i32, ptr addrspace(3) @early
  store i32 %again, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }
