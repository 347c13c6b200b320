; Alignment that costs no bytes is raised, which widens the accesses.
; RUN: lowers %s %t.ll
; RUN: llc -mcpu=gfx942 < %t.ll | FileCheck %s

; CHECK: ds_write_b128
; CHECK: ds_read_b128
; CHECK: .amdhsa_group_segment_fixed_size 1028
target triple = "amdgcn-amd-amdhsa"

@flag = internal addrspace(3) global i32 poison, align 4
@rows = internal addrspace(3) global [64 x [4 x i32]] poison, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out, <4 x i32> %x) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr inbounds [4 x i32], ptr addrspace(3) @rows, i32 %id
  store <4 x i32> %x, ptr addrspace(3) %row, align 4
  store volatile i32 1, ptr addrspace(3) @flag
  call void @llvm.amdgcn.s.barrier()
  %y = load <4 x i32>, ptr addrspace(3) %row, align 4
  %place = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %id
  store <4 x i32> %y, ptr addrspace(1) %place
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }
