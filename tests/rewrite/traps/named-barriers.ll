; Barriers take no LDS. If other variables get addresses first, the back end makes them all barrier 0.
; RUN: lds-opt rewrite %s --mcpu gfx1250 -o %t.ll
; RUN: lds-opt rewrite %t.ll --mcpu gfx1250 | diff %t.ll -
; RUN: llc -mcpu=gfx1250 < %t.ll | FileCheck %s
; RUN: opt -O2 %t.ll | llc -mcpu=gfx1250 | FileCheck %s

; CHECK-LABEL: {{^}}f:
; CHECK: s_mov_b32 m0, 1
; CHECK-LABEL: {{^}}k:
; CHECK: s_mov_b32 m0, 3
; CHECK: .amdhsa_group_segment_fixed_size 4
; CHECK: .amdhsa_named_barrier_count 1
target triple = "amdgcn-amd-amdhsa"

@inner = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison
@outer = internal addrspace(3) global [2 x target("amdgcn.named.barrier", 0)] poison
@v = internal addrspace(3) global i32 poison

define void @f() noinline {
  call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) @inner)
  store volatile i32 1, ptr addrspace(3) @v
  ret void
}

define amdgpu_kernel void @k() {
  call void @f()
  call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @outer, i32 16))
  ret void
}
