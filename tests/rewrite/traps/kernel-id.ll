; Without its metadata a kernel never sets the id's register, and a stale attribute on the way drops it.
; RUN: lowers %s %t.ll --rules table
; RUN: not grep amdgpu-no-lds-kernel-id %t.ll
; RUN: opt -O2 %t.ll | llc -mcpu=gfx942 | FileCheck %s

; CHECK-LABEL: {{^}}plain:
; CHECK: s_mov_b32 s15, {{[01]}}
; CHECK-LABEL: {{^}}padded:
; CHECK: s_mov_b32 s15, {{[01]}}
target triple = "amdgcn-amd-amdhsa"

@v = internal addrspace(3) global [4 x i32] poison

define internal void @reader(ptr addrspace(1) %out) #0 {
  store i32 3, ptr addrspace(3) @v
  %x = load volatile i32, ptr addrspace(3) @v
  store i32 %x, ptr addrspace(1) %out
  ret void
}

define internal void @f(ptr addrspace(1) %out, i32 %i) #0 {
  call void @reader(ptr addrspace(1) %out) #0
  ret void
}

attributes #0 = { noinline "amdgpu-no-lds-kernel-id" }

@own = internal addrspace(3) global [64 x i32] poison, align 256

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
