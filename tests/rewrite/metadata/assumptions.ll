; Two variables become parts of one object, and one of them lies at `null`. Assumptions to the contrary go.
; RUN: lowers %s %t.ll
; RUN: FileCheck %s < %t.ll --implicit-check-not separate_storage --implicit-check-not nonnull

; CHECK: "align"(
target triple = "amdgcn-amd-amdhsa"

@a = internal addrspace(3) global [4 x i32] poison, align 16
@b = internal addrspace(3) global [4 x i32] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) "amdgpu-flat-work-group-size"="1,1" {
  call void @llvm.assume(i1 true) [ "separate_storage"(ptr addrspace(3) @a, ptr addrspace(3) @b) ]
  call void @llvm.assume(i1 true) [ "nonnull"(ptr addrspace(3) @a) ]
  call void @llvm.assume(i1 true) [ "align"(ptr addrspace(3) @b, i32 16) ]
  %i = and i32 %n, 3
  %p = getelementptr i32, ptr addrspace(3) @a, i32 %i
  store i32 1, ptr addrspace(3) @a
  store i32 2, ptr addrspace(3) %p
  store i32 3, ptr addrspace(3) @b
  %x = load i32, ptr addrspace(3) @a
  store i32 %x, ptr addrspace(1) %out
  ret void
}
