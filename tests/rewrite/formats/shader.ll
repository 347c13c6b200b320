; The back end allocates a graphics shader's LDS by itself, beside kernels that are lowered.
; RUN: lds-opt rewrite %s --mcpu gfx1030 | llc -mcpu=gfx1030 2>&1 | FileCheck %s --implicit-check-not=warning

; CHECK: ds_write_b32
; CHECK: LDSByteSize: 256 bytes
; CHECK: LDSByteSize: 16 bytes
target triple = "amdgcn-amd-amdpal"

@tile = internal addrspace(3) global [64 x i32] poison
@v = internal addrspace(3) global [4 x i32] poison

define amdgpu_cs void @shader(i32 %x) {
  store volatile i32 %x, ptr addrspace(3) @tile
  ret void
}

define amdgpu_kernel void @k(i32 %x) {
  store volatile i32 %x, ptr addrspace(3) @v
  ret void
}
