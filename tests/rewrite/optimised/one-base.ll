; A function names its variables through one global, so that the back end merges the pieces of a copy. Its
; kernel must use that global too: after inlining, two would count as not aliasing.
; RUN: lowers %s %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: llc -mcpu=gfx942 < %t.ll | FileCheck %s --check-prefix=ASM
; RUN: lds-opt report %t.ll --mcpu gfx942 | FileCheck %s --check-prefix=REPORT --implicit-check-not module.lds

; CHECK-LABEL: define {{.*}} @copy_out(
; CHECK: @llvm.amdgcn.module.lds
; CHECK-LABEL: define {{.*}} @k(
; CHECK: store i32 5, {{.*}} @llvm.amdgcn.module.lds

; ASM-COUNT-16: ds_read_b128
; REPORT: rows
target triple = "amdgcn-amd-amdhsa"

@rows = internal addrspace(3) global [256 x i8] poison, align 2

define internal void @copy_out(ptr addrspace(1) %out) {
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out, ptr addrspace(3) @rows, i32 256, i1 false)
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="1,1" {
  call void @llvm.memset.p3.i32(ptr addrspace(3) @rows, i8 1, i32 256, i1 false)
  store i32 5, ptr addrspace(3) @rows, align 2
  call void @copy_out(ptr addrspace(1) %out)
  ret void
}
