; RUN: rm -f %t.bc && cd %S && exits 2 lds-opt rewrite unknown-rule-set.ll -o %t.bc --rules tabel | snapshot unknown-rule-set.out
; RUN: test ! -e %t.bc
target triple = "amdgcn-amd-amdhsa"
@v = internal addrspace(3) global i32 poison
define amdgpu_kernel void @k() "target-cpu"="gfx942" {
  store i32 1, ptr addrspace(3) @v
  ret void
}
