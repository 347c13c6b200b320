; `near` and `far` both call `stage`. One address for `staged` would cost one of them a granule.
target triple = "amdgcn-amd-amdhsa"

@staged = internal addrspace(3) global [64 x i32] poison, align 4
@page = internal addrspace(3) global [256 x i32] poison, align 1024

define internal i32 @stage(i32 %x) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(3) @staged, i32 %id
  store volatile i32 %x, ptr addrspace(3) %p
  %y = load volatile i32, ptr addrspace(3) %p
  ret i32 %y
}

define amdgpu_kernel void @near(ptr addrspace(1) %out) #0 {
  %y = call i32 @stage(i32 3)
  store i32 %y, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @far(ptr addrspace(1) %out) #0 {
  store volatile i32 4, ptr addrspace(3) @page
  %y = call i32 @stage(i32 5)
  %z = load volatile i32, ptr addrspace(3) @page
  %sum = add i32 %y, %z
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

attributes #0 = { noinline "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
