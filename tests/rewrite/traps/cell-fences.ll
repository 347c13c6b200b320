; One lane stores a cell. Without fences, the optimiser puts the other lanes' read before that store.
; RUN: lowers %s %t.ll --rules pointer
; RUN: opt -O2 %t.ll | llc -mcpu=gfx942 | FileCheck %s

; CHECK-LABEL: {{^}}plain:
; CHECK-NOT: ds_read
; CHECK: ds_write_b16
; CHECK-NOT: ds_read
; CHECK: ; wave barrier
; CHECK: ds_read_u16
target triple = "amdgcn-amd-amdhsa"

@v = internal addrspace(3) global [4 x i32] poison

define internal void @f(ptr addrspace(1) %out, i32 %i) {
  store i32 3, ptr addrspace(3) @v
  %x = load volatile i32, ptr addrspace(3) @v
  store i32 %x, ptr addrspace(1) %out
  ret void
}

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
