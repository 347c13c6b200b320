; Dynamic LDS starts at an address that suits its accesses. Where those are not known, it is as aligned as
; with LLVM, whose frame for these two variables has 48 bytes although 33 would do.
; RUN: lds-opt rewrite %s --mcpu gfx942 --format json -o %t.ll | FileCheck %s
; RUN: opt -S -passes=amdgpu-lower-module-lds %s | grep '"amdgpu-lds-size"="48"'

; CHECK: "name": "bytewise"
; CHECK-NEXT: "bytes": 33
; CHECK: "name": "wordwise"
; CHECK-NEXT: "bytes": 36
; CHECK: "name": "passed_on"
; CHECK-NEXT: "bytes": 48
; CHECK: "name": "by_size"
; CHECK-NEXT: "bytes": 48
target triple = "amdgcn-amd-amdhsa"

@even = internal addrspace(3) global [16 x i8] poison, align 1
@odd = internal addrspace(3) global [17 x i8] poison, align 1
@bytes = external addrspace(3) global [0 x i8], align 1
@words = external addrspace(3) global [0 x i8], align 1
@passed = external addrspace(3) global [0 x i8], align 1

declare void @elsewhere(ptr addrspace(3)) nocallback

define internal void @statics() {
  store i8 1, ptr addrspace(3) @even
  store i8 1, ptr addrspace(3) @odd
  ret void
}

define amdgpu_kernel void @bytewise() {
  call void @statics()
  store i8 1, ptr addrspace(3) @bytes
  ret void
}

define amdgpu_kernel void @wordwise() {
  call void @statics()
  store i32 1, ptr addrspace(3) @words, align 4
  ret void
}

define amdgpu_kernel void @passed_on() {
  call void @statics()
  call void @elsewhere(ptr addrspace(3) @passed)
  ret void
}

define amdgpu_kernel void @by_size() {
  call void @statics()
  %end = call i32 @llvm.amdgcn.groupstaticsize()
  %start = inttoptr i32 %end to ptr addrspace(3)
  store <4 x i32> zeroinitializer, ptr addrspace(3) %start, align 16
  ret void
}
