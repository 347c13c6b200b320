; A private array that moves to LDS takes every promise about its address space with it, also where the
; pointer reaches the access through a select or a phi. Other accesses keep theirs.
; RUN: lowers %s %t.ll --with promote-alloca
; RUN: FileCheck %s < %t.ll

; CHECK: @k.lds.frame
; CHECK: %picked = atomicrmw {{.*}} align 4{{$}}
; CHECK: %merged = cmpxchg {{.*}} align 4{{$}}
; CHECK: %other = atomicrmw {{.*}} !noalias.addrspace
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr %out, i1 %c) "amdgpu-flat-work-group-size"="1,64" {
entry:
  %stack = alloca [4 x { i32, i32 }], align 4, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %stack to ptr
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %i = and i32 %id, 3
  %first = getelementptr { i32, i32 }, ptr %flat, i32 %i, i32 0
  %second = getelementptr { i32, i32 }, ptr %flat, i32 %i, i32 1
  store i32 %id, ptr %first
  store i32 0, ptr %second
  %p = select i1 %c, ptr %first, ptr %second
  %picked = atomicrmw add ptr %p, i32 1 monotonic, align 4, !noalias.addrspace !0, !amdgpu.no.remote.memory !1
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %q = phi ptr [ %second, %then ], [ %first, %entry ]
  %merged = cmpxchg ptr %q, i32 0, i32 9 monotonic monotonic, align 4, !noalias.addrspace !0
  %x = load i32, ptr %first
  %to = getelementptr i32, ptr %out, i32 %id
  %other = atomicrmw add ptr %to, i32 %x monotonic, align 4, !noalias.addrspace !0
  ret void
}

!0 = !{i32 3, i32 4}
!1 = !{}
