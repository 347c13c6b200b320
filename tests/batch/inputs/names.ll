target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [64 x i32] poison

define amdgpu_kernel void @"=1+1,\22<script>\0A\1B[2J"() "target-cpu"="gfx942" {
  store i32 1, ptr addrspace(3) @tile
  ret void
}

define amdgpu_kernel void @"1e3"() "target-cpu"="gfx942" {
  ret void
}
