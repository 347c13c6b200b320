; With --resize-dynamic-lds, rules may pad dynamic LDS, and the launch must then ask for more.
; RUN: lds-opt rewrite %s --rules default --with bank-pad --dynamic-lds 4096 --resize-dynamic-lds --verify --strict \
; RUN:   -o %t.ll --format json | FileCheck %s
; CHECK: "bytes": 4224
; RUN: llc < %t.ll | grep '.group_segment_fixed_size: 0'
; RUN: lds-opt verify %s %t.ll --dynamic-lds 4224 --strict
; RUN: opt -O2 %t.ll | lds-opt verify %s - --dynamic-lds 4224 --strict
; RUN: exits 1 lds-opt races %t.ll --dynamic-lds 4096 | grep out-of-bounds

; RUN: exits 2 lds-opt rewrite %s --resize-dynamic-lds | grep -e --dynamic-lds
; RUN: sed 's/%%out)/%%out, ptr addrspace(3) %%more)/' %s | exits 1 lds-opt rewrite - --dynamic-lds 4096 --resize-dynamic-lds \
; RUN:   | grep 'cannot be resized, as kernel `flip` takes a pointer into LDS'
; RUN: exits 1 lds-opt rewrite %t.ll --dynamic-lds 4096 --resize-dynamic-lds | grep 'has an address already'
target triple = "amdgcn-amd-amdhsa"

@area = external addrspace(3) global [0 x i8], align 16

define amdgpu_kernel void @flip(ptr addrspace(1) %out) "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1024,1024" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(3) @area, i32 %id
  store i32 %id, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %x = and i32 %id, 31
  %y = lshr i32 %id, 5
  %across = getelementptr [32 x i32], ptr addrspace(3) @area, i32 %x, i32 %y
  %value = load i32, ptr addrspace(3) %across
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %value, ptr addrspace(1) %to
  ret void
}
