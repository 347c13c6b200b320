; The tightest frames put `shared` at different addresses.
target triple = "amdgcn-amd-amdhsa"

@shared = internal addrspace(3) global i32 poison, align 4
@wide = internal addrspace(3) global [16 x i32] poison, align 64

define internal void @bump() #0 {
  store i32 1, ptr addrspace(3) @shared
  ret void
}

define amdgpu_kernel void @small() #0 {
  call void @bump()
  ret void
}

define amdgpu_kernel void @large() #0 {
  store i32 2, ptr addrspace(3) @wide
  call void @bump()
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }
