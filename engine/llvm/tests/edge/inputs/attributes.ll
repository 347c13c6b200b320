target triple = "amdgcn-amd-amdhsa"

@v = internal addrspace(3) global i32 poison
@renamed = internal alias ptr addrspace(3) (), ptr @address

define internal ptr addrspace(3) @address() #0 {
  ret ptr addrspace(3) @v
}

define internal ptr addrspace(3) @taken() #0 {
  %p = call ptr addrspace(3) @renamed() #0
  ret ptr addrspace(3) %p
}

define internal ptr addrspace(3) @also_taken() #0 {
  ret ptr addrspace(3) poison
}

define internal i32 @unrelated() #0 {
  ret i32 1
}

define amdgpu_kernel void @k(i1 %c) "amdgpu-no-lds-kernel-id" {
  %callee = select i1 %c, ptr @taken, ptr @also_taken
  %p = call ptr addrspace(3) %callee() #0
  %x = call i32 @unrelated() #0
  store i32 %x, ptr addrspace(3) %p
  ret void
}

attributes #0 = { nosync memory(none) "amdgpu-no-lds-kernel-id" "amdgpu-no-workitem-id-y" }
