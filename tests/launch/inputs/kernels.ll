target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [16 x [17 x float]] poison, align 4
@rest = external addrspace(3) global [0 x i32], align 4
@counter = internal addrspace(3) global i32 poison, align 4

; transpose(float*)
define amdgpu_kernel void @_Z9transposePf(ptr addrspace(1) %out) #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %to = getelementptr inbounds [17 x float], ptr addrspace(3) @tile, i32 %y, i32 %x
  %value = uitofp i32 %x to float
  store float %value, ptr addrspace(3) %to
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %from = getelementptr inbounds [17 x float], ptr addrspace(3) @tile, i32 %x, i32 %y
  %read = load float, ptr addrspace(3) %from
  %place = getelementptr [16 x float], ptr addrspace(1) %out, i32 %y, i32 %x
  store float %read, ptr addrspace(1) %place
  ret void
}

define amdgpu_kernel void @staged(ptr addrspace(1) %out, i32 %n) #1 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %id
  %saved = load <4 x i32>, ptr addrspace(1) %own, align 16
  store i32 %n, ptr addrspace(3) @counter
  %slot = getelementptr i32, ptr addrspace(3) @rest, i32 %id
  store i32 %n, ptr addrspace(3) %slot
  store i32 0, ptr addrspace(1) %own
  store <4 x i32> %saved, ptr addrspace(1) %own, align 16
  %read = load i32, ptr addrspace(3) %slot
  store i32 %read, ptr addrspace(1) %own
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }
attributes #1 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,256" }
