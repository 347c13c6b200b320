; One kernel for each thing that can come of the rule `buffer`.
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [29000 x i8] poison, align 16
@flags = internal addrspace(3) global [256 x i8] poison, align 4

define amdgpu_kernel void @fits(ptr addrspace(1) %p) #0 {
  %saved = load <4 x i32>, ptr addrspace(1) %p, align 16
  store <4 x i32> %saved, ptr addrspace(1) %p, align 16
  ret void
}

define amdgpu_kernel void @elsewhere(ptr addrspace(1) %p, ptr addrspace(1) %q) #0 {
  %saved = load <4 x i32>, ptr addrspace(1) %p, align 16
  store <4 x i32> %saved, ptr addrspace(1) %q, align 16
  %doubled = add <4 x i32> %saved, %saved
  store <4 x i32> %doubled, ptr addrspace(1) %p, align 16
  ret void
}

define amdgpu_kernel void @loose(ptr addrspace(1) %p) #0 {
  %saved = load <4 x i32>, ptr addrspace(1) %p, align 4
  store <4 x i32> %saved, ptr addrspace(1) %p, align 4
  ret void
}

define amdgpu_kernel void @wide(ptr addrspace(1) %p) #1 {
  store volatile i8 1, ptr addrspace(3) @tile
  %saved = load <32 x i32>, ptr addrspace(1) %p, align 16
  store <32 x i32> %saved, ptr addrspace(1) %p, align 16
  ret void
}

define amdgpu_kernel void @wide_and_full(ptr addrspace(1) %p) #0 {
  %saved = load <64 x i32>, ptr addrspace(1) %p, align 16
  store <64 x i32> %saved, ptr addrspace(1) %p, align 16
  ret void
}

define amdgpu_kernel void @used_twice(ptr addrspace(1) %p) #0 {
  %saved = load <4 x i32>, ptr addrspace(1) %p, align 16
  %first = extractelement <4 x i32> %saved, i32 0
  store <4 x i32> %saved, ptr addrspace(1) %p, align 16
  ret void
}

define amdgpu_kernel void @crowded(ptr addrspace(1) %p) #0 {
  store volatile i8 1, ptr addrspace(3) @tile
  store volatile i8 2, ptr addrspace(3) @flags
  %saved = load <4 x i32>, ptr addrspace(1) %p, align 16
  store <4 x i32> %saved, ptr addrspace(1) %p, align 16
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,256" }
attributes #1 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,16" }
