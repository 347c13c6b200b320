target triple = "amdgcn-amd-amdhsa"

@huge = internal addrspace(3) global [70000 x i8] poison

define amdgpu_kernel void @greedy() "target-cpu"="gfx942" {
  store i8 1, ptr addrspace(3) @huge
  ret void
}
