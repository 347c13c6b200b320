; Each work-item saves its own vector, overwrites it, and restores it.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @restore(ptr addrspace(1) %p) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr <4 x i32>, ptr addrspace(1) %p, i32 %id
  %saved = load <4 x i32>, ptr addrspace(1) %mine, align 16
  store volatile i32 0, ptr addrspace(1) %mine
  store <4 x i32> %saved, ptr addrspace(1) %mine, align 16
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
