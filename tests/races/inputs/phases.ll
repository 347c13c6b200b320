target triple = "amdgcn-amd-amdhsa"

@early = internal addrspace(3) global [128 x i32] poison
@late = internal addrspace(3) global [128 x i32] poison

define amdgpu_kernel void @phases(ptr addrspace(1) %out) "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="128,128" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mirror = xor i32 %id, 127
  %early.own = getelementptr inbounds i32, ptr addrspace(3) @early, i32 %id
  %early.far = getelementptr inbounds i32, ptr addrspace(3) @early, i32 %mirror
  %late.own = getelementptr inbounds i32, ptr addrspace(3) @late, i32 %id
  %late.far = getelementptr inbounds i32, ptr addrspace(3) @late, i32 %mirror
  store i32 %id, ptr addrspace(3) %early.own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %first = load i32, ptr addrspace(3) %early.far
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %first, ptr addrspace(3) %late.own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %second = load i32, ptr addrspace(3) %late.far
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %second, ptr addrspace(1) %result
  ret void
}
