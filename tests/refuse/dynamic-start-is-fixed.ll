; RUN: rm -f %t.bc && cd %S && exits 1 lds-opt rewrite dynamic-start-is-fixed.ll -o %t.bc  | snapshot dynamic-start-is-fixed.out
; RUN: test ! -e %t.bc
target triple = "amdgcn-amd-amdhsa"
@v = internal addrspace(3) global i32 poison
define amdgpu_kernel void @k() "target-cpu"="gfx942" "amdgpu-lds-size"="16,16" {
  store i32 1, ptr addrspace(3) @v
  ret void
}
