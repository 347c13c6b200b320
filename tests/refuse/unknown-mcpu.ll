; RUN: rm -f %t.bc && cd %S && exits 2 lds-opt rewrite unknown-mcpu.ll -o %t.bc --mcpu gfx1 | snapshot unknown-mcpu.out
; RUN: test ! -e %t.bc
target triple = "amdgcn-amd-amdhsa"
@v = internal addrspace(3) global i32 poison
define amdgpu_kernel void @k()  {
  store i32 1, ptr addrspace(3) @v
  ret void
}
