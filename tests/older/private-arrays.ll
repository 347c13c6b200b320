; Left to itself, llc 19 would move `small` to LDS, where llc 22 keeps it in registers. Both move `large`.
; RUN: OPTIMISED_ONLY=1 older %s
; RUN: lds-opt rewrite %s --mcpu gfx942 --emit-for 19 -o %t.ll
; RUN: llc-19 -mcpu=gfx942 < %t.ll | FileCheck %s
; RUN: lds-opt verify %s %t.ll --mcpu gfx942 --strict

; CHECK: .group_segment_fixed_size: 256{{$}}
; CHECK: .private_segment_fixed_size: 0
; CHECK: .group_segment_fixed_size: 1280{{$}}
; CHECK: .private_segment_fixed_size: 0
target triple = "amdgcn-amd-amdhsa"

@one = internal addrspace(3) global [64 x i32] poison
@two = internal addrspace(3) global [64 x i32] poison

define amdgpu_kernel void @small(ptr addrspace(1) %out, i32 %n) "amdgpu-flat-work-group-size"="64,64" {
  %array = alloca [2 x [2 x i32]], addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  store <4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr addrspace(5) %array, align 4
  %column = and i32 %id, 1
  %at = getelementptr inbounds [2 x [2 x i32]], ptr addrspace(5) %array, i32 0, i32 1, i32 %column
  %value = load i32, ptr addrspace(5) %at
  %mine = getelementptr i32, ptr addrspace(3) @one, i32 %id
  store volatile i32 %value, ptr addrspace(3) %mine
  %back = load volatile i32, ptr addrspace(3) %mine
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %back, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @large(ptr addrspace(1) %out, i32 %n) "amdgpu-flat-work-group-size"="64,64" {
  %record = alloca { [3 x i32], i8 }, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %column = and i32 %id, 1
  %at = getelementptr inbounds i32, ptr addrspace(5) %record, i32 %column
  store i32 %n, ptr addrspace(5) %at
  %value = load i32, ptr addrspace(5) %at
  %mine = getelementptr i32, ptr addrspace(3) @two, i32 %id
  store volatile i32 %value, ptr addrspace(3) %mine
  %back = load volatile i32, ptr addrspace(3) %mine
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %back, ptr addrspace(1) %to
  ret void
}
