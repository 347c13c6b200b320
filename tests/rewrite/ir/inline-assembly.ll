; An operand of inline assembly is a use like any other, and its call reaches no other function.
; RUN: for rules in default table pointer; do \
; RUN:   lds-opt rewrite %s --mcpu gfx942 --rules $rules | llc -mcpu=gfx942 2>&1 | FileCheck %s || exit; done

; CHECK-NOT: warning
; CHECK: ds_write_b32 v{{[0-9]+}}, v{{[0-9]+}} ; by hand
; CHECK: .amdhsa_group_segment_fixed_size {{16|18}}
; CHECK: .amdhsa_group_segment_fixed_size {{272|276}}
target triple = "amdgcn-amd-amdhsa"

@v = internal addrspace(3) global [4 x i32] poison

define internal void @f(ptr addrspace(1) %out, i32 %i) noinline {
  call void asm sideeffect "ds_write_b32 $0, $1 ; by hand", "v,v,~{memory}"(ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @v, i32 1), i32 %i)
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
