target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [256 x i32] poison

; In this reduction's trips from 64 down, all that is written is read by the first wave alone.
; ? hazards reduction => lds, a wave if Ule 64
define amdgpu_kernel void @reduction() #0 !reqd_work_group_size !0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @a, i32 %id
  br label %loop
loop:
  %s = phi i32 [ 128, %entry ], [ %half, %added ]
  %works = icmp ult i32 %id, %s
  br i1 %works, label %add, label %added
add:
  %other = getelementptr i32, ptr addrspace(3) %own, i32 %s
  %v = load i32, ptr addrspace(3) %other
  store i32 %v, ptr addrspace(3) %own
  br label %added
added:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %half = lshr i32 %s, 1
  %more = icmp ne i32 %half, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; ? hazards restricted => free
define amdgpu_kernel void @restricted(ptr addrspace(1) noalias %in, ptr addrspace(1) %out) #0 {
  %v = load i32, ptr addrspace(1) %in
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %v, ptr addrspace(1) %out
  ret void
}

; The first barrier orders only LDS, so the second cannot rely on it.
; ? hazards narrow => free, needs 1; global
define amdgpu_kernel void @narrow(ptr addrspace(1) %p) #0 {
  store i32 0, ptr addrspace(1) %p
  fence syncscope("workgroup") release, !mmra !1
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire, !mmra !1
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %v = load i32, ptr addrspace(1) %p
  ret void
}

; The fence in the middle is the first barrier's, so the second has no release. Wider fences must stay.
; ? fences shared_fence => 1 1
; ? hazards shared_fence => lds; free, needs 0
define amdgpu_kernel void @shared_fence() #0 {
  store i32 0, ptr addrspace(3) @a
  fence syncscope("agent") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acq_rel
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %v = load i32, ptr addrspace(3) @a
  ret void
}

; A barrier with no fences is not relied on.
; ? hazards bare => free, needs 1; lds
define amdgpu_kernel void @bare() #0 {
  store i32 0, ptr addrspace(3) @a
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %v = load i32, ptr addrspace(3) @a
  ret void
}

; A direct load may be under way past any barrier, so the last one stays.
; ? hazards direct => free, needs 1; lds
define amdgpu_kernel void @direct(ptr addrspace(1) %p) #0 {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %p, ptr addrspace(3) @a, i32 4, i32 0, i32 0)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %v = load i32, ptr addrspace(3) @a
  ret void
}

; Two rows are one wave, unless the group is cut at the edge of the grid.
; ? hazards whole => lds in a wave
; ? hazards cut => lds
define internal void @rows() {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %own = getelementptr [32 x i32], ptr addrspace(3) @a, i32 %y, i32 %x
  store i32 0, ptr addrspace(3) %own
  call void @llvm.amdgcn.s.barrier()
  %row = xor i32 %y, 1
  %other = getelementptr [32 x i32], ptr addrspace(3) @a, i32 %row, i32 %x
  %v = load i32, ptr addrspace(3) %other
  ret void
}

define amdgpu_kernel void @whole() #0 "uniform-work-group-size"="true" !reqd_work_group_size !2 {
  call void @rows()
  ret void
}

define amdgpu_kernel void @cut() #0 !reqd_work_group_size !2 {
  call void @rows()
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }
!0 = !{i32 256, i32 1, i32 1}
!1 = !{!"amdgpu-synchronize-as", !"local"}
!2 = !{i32 32, i32 8, i32 1}
