; A kernel that asks where its frame ends has dynamic LDS, so the room in its tier is not known.
; RUN: lds-opt rewrite %s --mcpu gfx942 --with buffer --format json -o %t.ll | FileCheck %s

; CHECK: "name": "asks"
; CHECK-NEXT: "bytes": 0
; CHECK: "name": "callee_asks"
; CHECK-NEXT: "bytes": 0
; CHECK: "name": "does_not_ask"
; CHECK-NEXT: "bytes": 1024
target triple = "amdgcn-amd-amdhsa"

define internal i32 @end() alwaysinline {
  %end = call i32 @llvm.amdgcn.groupstaticsize()
  ret i32 %end
}

define amdgpu_kernel void @asks(ptr addrspace(1) %p) #0 {
  %saved = load <4 x i32>, ptr addrspace(1) %p, align 16
  %end = call i32 @llvm.amdgcn.groupstaticsize()
  store i32 %end, ptr addrspace(1) %p
  store <4 x i32> %saved, ptr addrspace(1) %p, align 16
  ret void
}

define amdgpu_kernel void @callee_asks(ptr addrspace(1) %p) #0 {
  %saved = load <4 x i32>, ptr addrspace(1) %p, align 16
  %end = call i32 @end()
  store i32 %end, ptr addrspace(1) %p
  store <4 x i32> %saved, ptr addrspace(1) %p, align 16
  ret void
}

define amdgpu_kernel void @does_not_ask(ptr addrspace(1) %p) #0 {
  %saved = load <4 x i32>, ptr addrspace(1) %p, align 16
  store i32 0, ptr addrspace(1) %p
  store <4 x i32> %saved, ptr addrspace(1) %p, align 16
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }
