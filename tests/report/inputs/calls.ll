; LLVM's strategies treat these three variables differently, and its kernel struct needs padding.
target triple = "amdgcn-amd-amdhsa"

@common = internal addrspace(3) global [64 x i32] poison, align 4
@pair = internal addrspace(3) global [100 x i8] poison, align 64
@own = internal addrspace(3) global [1000 x i8] poison, align 64
@launched = external addrspace(3) global [0 x i32], align 4

define internal void @leaf() #0 {
  store volatile i32 1, ptr addrspace(3) @common
  ret void
}

define internal void @middle() #0 {
  store volatile i8 2, ptr addrspace(3) @pair
  call void @leaf()
  ret void
}

define amdgpu_kernel void @first() #0 {
  store volatile i8 3, ptr addrspace(3) @own
  call void @middle()
  ret void
}

define amdgpu_kernel void @second() #0 {
  store volatile i32 4, ptr addrspace(3) @launched
  call void @middle()
  ret void
}

define amdgpu_kernel void @third() #0 {
  call void @leaf()
  ret void
}

attributes #0 = { noinline "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,256" }
