; A frame cannot grow once its dynamic area has an address.
; RUN: rm -f %t.ll
; RUN: exits 1 lds-opt rewrite %s --mcpu gfx942 -o %t.ll | FileCheck %s
; RUN: test ! -e %t.ll

; CHECK: `k`
; CHECK: help:
target triple = "amdgcn-amd-amdhsa"

@old = internal addrspace(3) global [4 x i32] poison, !absolute_symbol !0
@llvm.amdgcn.k.dynlds = external addrspace(3) global [0 x i8], align 4, !absolute_symbol !1
@new = internal addrspace(3) global i32 poison

define amdgpu_kernel void @k() "amdgpu-lds-size"="16,16" {
  call void @llvm.donothing() [ "ExplicitUse"(ptr addrspace(3) @llvm.amdgcn.k.dynlds) ]
  store i32 1, ptr addrspace(3) @old
  store i32 2, ptr addrspace(3) inttoptr (i32 16 to ptr addrspace(3))
  store i32 3, ptr addrspace(3) @new
  ret void
}

!0 = !{i32 0, i32 1}
!1 = !{i32 16, i32 17}
