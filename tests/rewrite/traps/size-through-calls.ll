; The back end does not check that a callee's variable lies in the frame.
; RUN: lowers %s %t.ll
; RUN: llc -mcpu=gfx942 < %t.ll | FileCheck %s

; CHECK: .amdhsa_group_segment_fixed_size 4000
; CHECK: .amdhsa_group_segment_fixed_size 4256
target triple = "amdgcn-amd-amdhsa"

@v = internal addrspace(3) global [1000 x i32] poison

define internal void @f(ptr addrspace(1) %out, i32 %i) noinline {
  store i32 3, ptr addrspace(3) @v
  %x = load volatile i32, ptr addrspace(3) @v
  store i32 %x, ptr addrspace(1) %out
  ret void
}

@own = internal addrspace(3) global [64 x i32] poison

define amdgpu_kernel void @plain(ptr addrspace(1) %out, i32 %i) #9 {
  call void @f(ptr addrspace(1) %out, i32 %i)
  ret void
}

define amdgpu_kernel void @padded(ptr addrspace(1) %out, i32 %i) #9 {
  store i32 %i, ptr addrspace(3) @own
  call void @f(ptr addrspace(1) %out, i32 %i)
  %kept = load i32, ptr addrspace(3) @own
  %next = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %kept, ptr addrspace(1) %next
  ret void
}

attributes #9 = { "amdgpu-flat-work-group-size"="1,1" }
