target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [64 x i32] poison

define amdgpu_kernel void @k() "target-cpu"="gfx942" {
  store i32 1, ptr addrspace(3) @tile
  ret void
}
