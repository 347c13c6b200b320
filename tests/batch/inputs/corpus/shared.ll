; The tightest frames put `shared` at different addresses, so `bump` looks it up.
target triple = "amdgcn-amd-amdhsa"

@shared = internal addrspace(3) global i32 poison, align 4
@wide = internal addrspace(3) global [4095 x i32] poison, align 64

define internal void @bump(ptr addrspace(1) %out) #0 {
  store i32 1, ptr addrspace(3) @shared
  %value = load i32, ptr addrspace(3) @shared
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @small(ptr addrspace(1) %out) #0 {
  call void @bump(ptr addrspace(1) %out)
  ret void
}

define amdgpu_kernel void @large(ptr addrspace(1) %out) #0 {
  store i32 2, ptr addrspace(3) @wide
  call void @bump(ptr addrspace(1) %out)
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,256" }
