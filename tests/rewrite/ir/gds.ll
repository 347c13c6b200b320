; GDS is not LDS, and stays for the back end.
; RUN: lds-opt rewrite %s --mcpu gfx900 | llc -mcpu=gfx900 | FileCheck %s

; CHECK: ds_add_u32 {{.*}} gds
; CHECK: .amdhsa_group_segment_fixed_size 4
target triple = "amdgcn-amd-amdhsa"

@counter = internal addrspace(2) global [8 x i32] poison
@v = internal addrspace(3) global i32 poison

define amdgpu_kernel void @k() {
  %old = atomicrmw add ptr addrspace(2) @counter, i32 1 monotonic
  store i32 1, ptr addrspace(3) @v
  ret void
}
