; RUN: rm -f %t.bc && cd %S && exits 1 lds-opt rewrite module-block.ll -o %t.bc --rules module | snapshot module-block.out
; RUN: test ! -e %t.bc
; Each kernel fits, but one block for both does not.
target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [40000 x i8] poison
@b = internal addrspace(3) global [30000 x i8] poison
define void @use_a() {
  store i8 1, ptr addrspace(3) @a
  ret void
}
define void @use_b() {
  store i8 1, ptr addrspace(3) @b
  ret void
}
define amdgpu_kernel void @ka() "target-cpu"="gfx942" {
  call void @use_a()
  ret void
}
define amdgpu_kernel void @kb() "target-cpu"="gfx942" {
  call void @use_b()
  ret void
}
