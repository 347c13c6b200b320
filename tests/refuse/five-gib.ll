; RUN: rm -f %t.bc && cd %S && exits 1 lds-opt rewrite five-gib.ll -o %t.bc  | snapshot five-gib.out
; RUN: test ! -e %t.bc
; Sizes do not wrap at 32 bits.
target triple = "amdgcn-amd-amdhsa"
@v = internal addrspace(3) global [5368709120 x i8] poison
define amdgpu_kernel void @k() "target-cpu"="gfx942" {
  store i32 1, ptr addrspace(3) @v
  ret void
}
