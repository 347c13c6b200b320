; RUN: rm -f %t.bc && cd %S && exits 1 lds-opt rewrite initialised.ll -o %t.bc  | snapshot initialised.out
; RUN: test ! -e %t.bc
target triple = "amdgcn-amd-amdhsa"
@v = internal addrspace(3) global i32 7
define amdgpu_kernel void @k() "target-cpu"="gfx942" {
  store i32 1, ptr addrspace(3) @v
  ret void
}
