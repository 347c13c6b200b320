; RUN: rm -f %t.bc && cd %S && exits 2 lds-opt rewrite broken-ir.ll -o %t.bc  | snapshot broken-ir.out
; RUN: test ! -e %t.bc
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k() "target-cpu"="gfx942" {
  store i32 1, ptr addrspace(3) @v
  ret void
}
