; Each kernel stands differently to `scratch`.
target triple = "amdgcn-amd-amdhsa"

@scratch = internal addrspace(3) global [64 x i32] poison, align 4

define internal void @fill() #0 {
  store volatile i32 1, ptr addrspace(3) @scratch
  ret void
}

define internal void @rest() #0 {
  ret void
}

define internal void @maybe_fill(i1 %wanted) #0 {
  br i1 %wanted, label %yes, label %no
yes:
  call void @fill()
  br label %no
no:
  ret void
}

define internal void @run(ptr %job) #0 {
  call void %job()
  ret void
}

define amdgpu_kernel void @taken() #0 {
  call void @maybe_fill(i1 true)
  ret void
}

define amdgpu_kernel void @not_taken() #0 {
  call void @maybe_fill(i1 false)
  ret void
}

define amdgpu_kernel void @pointed_at() #0 {
  call void @run(ptr @fill)
  ret void
}

define amdgpu_kernel void @pointed_away() #0 {
  call void @run(ptr @rest)
  ret void
}

define amdgpu_kernel void @apart() #0 {
  ret void
}

attributes #0 = { noinline "target-cpu"="gfx942" }
