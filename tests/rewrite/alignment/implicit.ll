; Without `align`, the optimiser takes a struct to be aligned to 8 and a large array to 16, and code may
; have been simplified on that ground.
; RUN: lowers %s %t.ll
; RUN: address-of record 8 < %t.ll | grep -x 0
; RUN: address-of large 16 < %t.ll | grep -x 0
target triple = "amdgcn-amd-amdhsa"

@record = internal addrspace(3) global { i16 } poison
@large = internal addrspace(3) global [65 x i32] poison
@ragged = internal addrspace(3) global [63 x i32] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out, i1 %c) "amdgpu-flat-work-group-size"="1,1" {
  store i16 5, ptr addrspace(3) @record
  %p = select i1 %c, ptr addrspace(3) @large, ptr addrspace(3) @ragged
  store <4 x i32> splat (i32 7), ptr addrspace(3) %p, align 16
  %x = load <4 x i32>, ptr addrspace(3) %p, align 16
  %y = load i16, ptr addrspace(3) @record
  store <4 x i32> %x, ptr addrspace(1) %out
  store i16 %y, ptr addrspace(1) %out
  ret void
}
