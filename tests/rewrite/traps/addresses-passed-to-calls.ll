; The optimiser moves an argument into the callee, where a dynamic variable is 0 and a static one traps.
; RUN: for rules in default table hybrid pointer; do lowers %s %t.$rules.ll --rules $rules || exit; done
; RUN: opt -O2 %t.default.ll | llc -mcpu=gfx942 -global-isel | FileCheck %s --implicit-check-not=s_trap

; CHECK: .amdhsa_group_segment_fixed_size 32
target triple = "amdgcn-amd-amdhsa"

@fixed = internal addrspace(3) global [5 x i32] poison
@open = external addrspace(3) global [0 x i32], align 16

define internal void @fill(ptr addrspace(3) %p, ptr addrspace(3) %q) noinline {
  store i32 1, ptr addrspace(3) %p
  store i32 2, ptr addrspace(3) %q
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  call void @fill(ptr addrspace(3) @fixed, ptr addrspace(3) @open)
  %x = load i32, ptr addrspace(3) @fixed
  %y = load i32, ptr addrspace(3) @open
  %difference = sub i32 %x, %y
  store i32 %difference, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="1,1" }
