; The OpenMP optimiser deletes accesses through a flat cast of null, which is how LLVM spells LDS address 0.
; RUN: for rules in default table; do lowers %s %t.ll --rules $rules && opt -O2 -S %t.ll | FileCheck %s || exit; done

; CHECK: define {{.*}} @set(
; CHECK: store i32 %x, ptr
target triple = "amdgcn-amd-amdhsa"

@v = internal addrspace(3) global i32 poison

define internal void @set(i32 %x) noinline {
  store i32 %x, ptr addrspacecast (ptr addrspace(3) @v to ptr)
  ret void
}

define amdgpu_kernel void @first(ptr addrspace(1) %out, i32 %x) #0 {
  call void @set(i32 %x)
  %y = load i32, ptr addrspace(3) @v
  store i32 %y, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @second(i32 %x) #0 {
  call void @set(i32 %x)
  ret void
}

attributes #0 = { "kernel" "amdgpu-flat-work-group-size"="1,1" }

!llvm.module.flags = !{!0, !1}
!0 = !{i32 7, !"openmp", i32 51}
!1 = !{i32 7, !"openmp-device", i32 51}
