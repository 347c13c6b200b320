; `buffer` moves the first value from max_bytes=8 on, and the second from 16 on.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @saves(ptr addrspace(1) %narrow, ptr addrspace(1) %wide) #0 {
  %first = load <2 x i32>, ptr addrspace(1) %narrow, align 16
  %second = load <4 x i32>, ptr addrspace(1) %wide, align 16
  store i32 0, ptr addrspace(1) %narrow
  store i32 0, ptr addrspace(1) %wide
  store <2 x i32> %first, ptr addrspace(1) %narrow, align 16
  store <4 x i32> %second, ptr addrspace(1) %wide, align 16
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,64" }
