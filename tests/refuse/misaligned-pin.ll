; RUN: rm -f %t.bc && cd %S && exits 1 lds-opt rewrite misaligned-pin.ll -o %t.bc --with pin --param pins=v:2 | snapshot misaligned-pin.out
; RUN: test ! -e %t.bc
target triple = "amdgcn-amd-amdhsa"
@v = internal addrspace(3) global i32 poison
define amdgpu_kernel void @k() "target-cpu"="gfx942" {
  store i32 1, ptr addrspace(3) @v
  ret void
}
