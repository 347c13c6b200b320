; RUN: rm -f %t.bc && cd %S && exits 1 lds-opt rewrite beyond-64-bits.ll -o %t.bc  | snapshot beyond-64-bits.out
; RUN: test ! -e %t.bc
; Nor at 64 bits.
target triple = "amdgcn-amd-amdhsa"
@v = internal addrspace(3) global [4294967296 x [4294967296 x i32]] poison
define amdgpu_kernel void @k() "target-cpu"="gfx942" {
  store i32 1, ptr addrspace(3) @v
  ret void
}
