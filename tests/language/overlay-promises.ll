; Three phases of 24 KiB take 24 KiB, and no promise of not aliasing survives for the shared bytes.
; RUN: lowers %s %t.ll --with overlay
; RUN: FileCheck %s --implicit-check-not='!tbaa' --implicit-check-not='!noalias' < %t.ll
; CHECK: "amdgpu-lds-size"="24576"
target triple = "amdgcn-amd-amdhsa"

@a = internal addrspace(3) global [6144 x i32] poison
@b = internal addrspace(3) global [6144 x float] poison
@c = internal addrspace(3) global [6144 x i32] poison

define internal void @sync() #0 {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

define internal i32 @last_phase(i32 %x) #0 {
  store i32 %x, ptr addrspace(3) @c
  call void @sync()
  %y = load i32, ptr addrspace(3) @c
  ret i32 %y
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  store i32 3, ptr addrspace(3) @a, !tbaa !0, !alias.scope !5
  call void @sync()
  %x = load i32, ptr addrspace(3) @a, !tbaa !0, !alias.scope !5
  call void @sync()
  store i32 %x, ptr addrspace(3) @b, !noalias !5
  call void @sync()
  %y = load i32, ptr addrspace(3) @b, !noalias !5
  call void @sync()
  %z = call i32 @last_phase(i32 %y), !noalias !5
  store i32 %z, ptr addrspace(1) %out
  ret void
}

attributes #0 = { convergent noinline "target-cpu"="gfx942" }

!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"root"}
!3 = distinct !{!3}
!4 = distinct !{!4, !3}
!5 = !{!4}
