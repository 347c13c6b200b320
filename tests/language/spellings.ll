; `buffer` sees one pointer in different spellings, across blocks, and tells different pointers apart.
; RUN: lowers %s %t.ll --with buffer
; RUN: FileCheck %s < %t.ll
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @scaled(
; CHECK-COUNT-2: call void @llvm.memcpy
define amdgpu_kernel void @scaled(ptr addrspace(1) %p) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %i = zext i32 %id to i64
  %typed = getelementptr [2 x <4 x i32>], ptr addrspace(1) %p, i64 %i, i64 1
  %saved = load <4 x i32>, ptr addrspace(1) %typed, align 16
  store volatile i32 0, ptr addrspace(1) %typed
  br label %later
later:
  %bytes = shl i64 %i, 5
  %half = getelementptr i8, ptr addrspace(1) %p, i64 8
  %row = getelementptr i8, ptr addrspace(1) %half, i64 %bytes
  %same = getelementptr i32, ptr addrspace(1) %row, i64 2
  store <4 x i32> %saved, ptr addrspace(1) %same, align 16
  ret void
}

; CHECK-LABEL: @flat(
; CHECK-COUNT-2: call void @llvm.memcpy
define amdgpu_kernel void @flat(ptr addrspace(1) %p) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %cast = addrspacecast ptr addrspace(1) %p to ptr
  %generic = getelementptr <4 x i32>, ptr %cast, i32 %id
  %saved = load <4 x i32>, ptr %generic, align 16
  store volatile i32 0, ptr %generic
  %global = getelementptr <4 x i32>, ptr addrspace(1) %p, i32 %id
  store <4 x i32> %saved, ptr addrspace(1) %global, align 16
  ret void
}

; CHECK-LABEL: @elsewhere(
; CHECK-NOT: call void @llvm.memcpy
define amdgpu_kernel void @elsewhere(ptr addrspace(1) %p) #0 {
  %saved = load <4 x i32>, ptr addrspace(1) %p, align 16
  %next = getelementptr i8, ptr addrspace(1) %p, i64 16
  store <4 x i32> %saved, ptr addrspace(1) %next, align 16
  ret void
}

; Two loads of one pointer are two values.
define amdgpu_kernel void @reloaded(ptr addrspace(1) %p, ptr addrspace(1) %table) #0 {
  %first = load ptr addrspace(1), ptr addrspace(1) %table
  %saved = load <4 x i32>, ptr addrspace(1) %first, align 16
  store ptr addrspace(1) %p, ptr addrspace(1) %table
  %second = load ptr addrspace(1), ptr addrspace(1) %table
  store <4 x i32> %saved, ptr addrspace(1) %second, align 16
  ret void
}

; The launch may take all the room that is left.
define amdgpu_kernel void @launched(ptr addrspace(1) %p, ptr addrspace(3) %scratch) #0 {
  %saved = load <4 x i32>, ptr addrspace(1) %p, align 16
  store <4 x i32> %saved, ptr addrspace(1) %p, align 16
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
