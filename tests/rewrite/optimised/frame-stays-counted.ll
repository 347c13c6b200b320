; The optimiser deletes the kernel's only own use of its frame. The back end must still count it, and keep the
; private array out of LDS.
; RUN: lds-opt rewrite %s -o %t.ll
; RUN: opt -O2 %t.ll | llc | FileCheck %s
; RUN: opt -passes='lto<O3>' %t.ll | llc | FileCheck %s

; CHECK: .amdhsa_group_segment_fixed_size 49152
target triple = "amdgcn-amd-amdhsa"

@big = internal addrspace(3) global [12288 x i32] poison, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n, i32 %m) #0 {
  %stack = alloca [20 x { i32, float }], align 4, addrspace(5)
  %unused = load i32, ptr addrspace(3) @big
  %p = getelementptr inbounds { i32, float }, ptr addrspace(5) %stack, i32 %n
  store i32 %n, ptr addrspace(5) %p
  %q = getelementptr inbounds { i32, float }, ptr addrspace(5) %stack, i32 %m
  %x = load i32, ptr addrspace(5) %q
  store i32 %x, ptr addrspace(1) %out
  ret void
}

attributes #0 = { memory(readwrite, inaccessiblemem: none) "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="256,256" "amdgpu-waves-per-eu"="1,1" }
