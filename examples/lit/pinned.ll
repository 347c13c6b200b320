; RUN: lds-opt rewrite %s --mcpu gfx942 --with pin --param pins=flag:256 | llc -mcpu=gfx942 | FileCheck %s
; CHECK: ds_write_b32 {{.*}} offset:256
; CHECK: LDSByteSize: 260
target triple = "amdgcn-amd-amdhsa"

@flag = internal addrspace(3) global i32 poison

define amdgpu_kernel void @k() {
  store i32 1, ptr addrspace(3) @flag
  ret void
}
