; Dynamic variables are the same bytes, though LLVM takes two globals never to alias.
; RUN: lowers %s %t.ll
; RUN: opt -O2 -S %t.ll | FileCheck %s

; CHECK: store i32 1073741824, ptr addrspace(1) %out
target triple = "amdgcn-amd-amdhsa"

@words = external addrspace(3) global [0 x i32]
@reals = external addrspace(3) global [0 x float], align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  store i32 1, ptr addrspace(3) @words
  store float 2.0, ptr addrspace(3) @reals
  %x = load i32, ptr addrspace(3) @words
  store i32 %x, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="1,1" }
