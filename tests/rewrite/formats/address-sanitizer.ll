; AddressSanitizer lowers LDS by itself, and would silently skip placed variables.
; RUN: lds-opt rewrite %s --mcpu gfx90a:xnack+ -o %t.ll
; RUN: FileCheck %s --implicit-check-not=amdgpu-lds-size < %t.ll
; RUN: llc -mcpu=gfx90a -mattr=+xnack < %t.ll | FileCheck %s --check-prefix=ASM

; CHECK: @v = internal addrspace(3) global
; ASM: __asan_report_store4
target triple = "amdgcn-amd-amdhsa"

@v = internal addrspace(3) global [4 x i32] poison

define amdgpu_kernel void @k(i32 %i) sanitize_address {
  %p = getelementptr i32, ptr addrspace(3) @v, i32 %i
  store i32 1, ptr addrspace(3) %p
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 4, !"nosanitize_address", i32 1}
