; RUN: rm -f %t.bc && cd %S && exits 1 lds-opt rewrite cell-too-narrow.ll -o %t.bc --rules pointer | snapshot cell-too-narrow.out
; RUN: test ! -e %t.bc
; One of the two starts past 16 bits, whichever comes first.
target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [70000 x i8] poison
@b = internal addrspace(3) global [70000 x i8] poison
define void @f() {
  store i8 1, ptr addrspace(3) @a
  store i8 1, ptr addrspace(3) @b
  ret void
}
define amdgpu_kernel void @k() "target-cpu"="gfx950" {
  call void @f()
  ret void
}
