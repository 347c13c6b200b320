; The back end moves private arrays to whatever LDS it takes to be free: a callee's, or the dynamic area.
; RUN: lowers %s %t.ll
; RUN: llc -mcpu=gfx942 -disable-promote-alloca-to-vector < %t.ll | FileCheck %s

; CHECK: .amdhsa_group_segment_fixed_size 64000
; CHECK: .amdhsa_group_segment_fixed_size 0
target triple = "amdgcn-amd-amdhsa"

@big = internal addrspace(3) global [16000 x i32] poison
@open = external addrspace(3) global [0 x i32]

define internal void @use_big() noinline {
  store volatile i32 1, ptr addrspace(3) @big
  ret void
}

define internal void @use_open() noinline {
  store volatile i32 1, ptr addrspace(3) @open
  ret void
}

define amdgpu_kernel void @full(i32 %i) #0 {
  %array = alloca [8 x i32], addrspace(5)
  call void @use_big()
  %low = and i32 %i, 7
  %p = getelementptr inbounds [8 x i32], ptr addrspace(5) %array, i32 0, i32 %low
  store i32 %i, ptr addrspace(5) %p
  ret void
}

define amdgpu_kernel void @dynamic(i32 %i) #0 {
  %array = alloca [8 x i32], addrspace(5)
  call void @use_open()
  %low = and i32 %i, 7
  %p = getelementptr inbounds [8 x i32], ptr addrspace(5) %array, i32 0, i32 %low
  store i32 %i, ptr addrspace(5) %p
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }
