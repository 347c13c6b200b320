; Frames, addresses and kernel ids of an earlier lowering stay, and new ones avoid them.
; RUN: for rules in default table hybrid pointer; do lowers %s %t.$rules.ll --rules $rules || exit; done
; RUN: FileCheck %s < %t.table.ll

; CHECK: @old = external {{.*}} !absolute_symbol [[EIGHT:![0-9]+]]
; CHECK: @later({{.*}} !llvm.amdgcn.lds.kernel.id [[ONE:![0-9]+]]
; CHECK: @earlier({{.*}} !llvm.amdgcn.lds.kernel.id [[ZERO:![0-9]+]]
; CHECK-DAG: [[EIGHT]] = !{i32 8, i32 9}
; CHECK-DAG: [[ZERO]] = !{i32 0}
; CHECK-DAG: [[ONE]] = !{i32 1}
target triple = "amdgcn-amd-amdhsa"

@old = internal addrspace(3) global { i32, i32 } poison, align 8, !absolute_symbol !0
@new = internal addrspace(3) global [4 x i32] poison

define internal void @set_old(i32 %x) noinline {
  store i32 %x, ptr addrspace(3) @old
  ret void
}

define internal void @set_new() noinline {
  store volatile <4 x i32> splat (i32 7), ptr addrspace(3) @new, align 4
  ret void
}

define amdgpu_kernel void @later() #0 {
  call void @set_new()
  ret void
}

define amdgpu_kernel void @earlier(ptr addrspace(1) %out, i32 %x) #0 "amdgpu-lds-size"="16" !llvm.amdgcn.lds.kernel.id !1 {
  call void @set_old(i32 %x)
  call void @set_new()
  %y = load i32, ptr addrspace(3) @old
  store i32 %y, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="1,1" }

!0 = !{i32 8, i32 9}
!1 = !{i32 0}
