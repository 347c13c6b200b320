; LLVM's pass leaves `rest` to the back end, which pads the frame to its alignment.
target triple = "amdgcn-amd-amdhsa"

@flag = internal addrspace(3) global i8 poison
@rest = external addrspace(3) global [0 x i32], align 16

define amdgpu_kernel void @pads() #0 {
  store i8 1, ptr addrspace(3) @flag
  store i32 1, ptr addrspace(3) @rest
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }
