; An offset has 16 bits, and 8 for each of a pair, so small arrays go before a large one that gains nothing by
; a low address. LLVM puts the largest first.
; RUN: lowers %s %t.ll
; RUN: address-of small < %t.ll | grep -x 0
; RUN: address-of paired < %t.ll | grep -x 0
; RUN: llc < %t.ll | FileCheck %s --implicit-check-not v_add_u32 --implicit-check-not v_or_b32
; A large array with pairs of its own stays where LLVM has it.
; RUN: address-of tile < %t.ll | grep -x 0

; CHECK-LABEL: {{^}}wide:
; CHECK-LABEL: {{^}}pairs:
; CHECK: ds_write2_b32
; CHECK: s_endpgm
target triple = "amdgcn-amd-amdhsa"

@huge = internal addrspace(3) global [24576 x i32] poison, align 16
@small = internal addrspace(3) global [64 x i32] poison, align 4
@large = internal addrspace(3) global [4096 x i32] poison, align 16
@paired = internal addrspace(3) global [128 x i32] poison, align 4
@tile = internal addrspace(3) global [4096 x i32] poison, align 16
@beside = internal addrspace(3) global [128 x i32] poison, align 4

define amdgpu_kernel void @wide() #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %h = getelementptr inbounds i32, ptr addrspace(3) @huge, i32 %id
  %s = getelementptr inbounds i32, ptr addrspace(3) @small, i32 %id
  store volatile i32 1, ptr addrspace(3) %h
  store volatile i32 2, ptr addrspace(3) %s
  ret void
}

define amdgpu_kernel void @pairs() #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %l = getelementptr inbounds i32, ptr addrspace(3) @large, i32 %id
  %p = getelementptr inbounds i32, ptr addrspace(3) @paired, i32 %id
  %q = getelementptr inbounds i8, ptr addrspace(3) %p, i32 256
  store volatile i32 1, ptr addrspace(3) %l
  store i32 2, ptr addrspace(3) %p
  store i32 3, ptr addrspace(3) %q
  ret void
}

define amdgpu_kernel void @both() #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %t = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %id
  %u = getelementptr inbounds i8, ptr addrspace(3) %t, i32 1000
  %p = getelementptr inbounds i32, ptr addrspace(3) @beside, i32 %id
  %q = getelementptr inbounds i8, ptr addrspace(3) %p, i32 256
  store i32 0, ptr addrspace(3) %t
  store i32 1, ptr addrspace(3) %u
  store i32 2, ptr addrspace(3) %p
  store i32 3, ptr addrspace(3) %q
  ret void
}

attributes #0 = { "target-cpu"="gfx950" "amdgpu-flat-work-group-size"="64,64" }
