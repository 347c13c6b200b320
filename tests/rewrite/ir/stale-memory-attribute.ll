; A function that only returned an address now loads it from a cell, so its call may not move above the store.
; RUN: for rules in default table hybrid pointer; do lowers %s %t.$rules.ll --rules $rules || exit; done
; RUN: FileCheck %s < %t.pointer.ll

; CHECK: define internal ptr addrspace(3) @address() [[READS:#[0-9]+]]
; CHECK: attributes [[READS]] = { noinline nounwind willreturn memory(read,
target triple = "amdgcn-amd-amdhsa"

@v = internal addrspace(3) global [4 x i32] poison

define internal ptr addrspace(3) @address() noinline nounwind speculatable willreturn memory(none) {
  ret ptr addrspace(3) @v
}

define internal void @f(ptr addrspace(1) %out, i32 %i) {
  %p = call ptr addrspace(3) @address() memory(none)
  store i32 3, ptr addrspace(3) %p
  %x = load volatile i32, ptr addrspace(3) %p
  store i32 %x, ptr addrspace(1) %out
  ret void
}

@own = internal addrspace(3) global [64 x i32] poison, align 256

define amdgpu_kernel void @plain(ptr addrspace(1) %out, i32 %i) #9 {
  call void @f(ptr addrspace(1) %out, i32 %i)
  ret void
}

define amdgpu_kernel void @padded(ptr addrspace(1) %out, i32 %i) #9 {
  store i32 %i, ptr addrspace(3) @own
  call void @f(ptr addrspace(1) %out, i32 %i)
  %kept = load i32, ptr addrspace(3) @own
  %next = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %kept, ptr addrspace(1) %next
  ret void
}

attributes #9 = { "amdgpu-flat-work-group-size"="1,1" }
