; Two waves run each kernel. Its name says whether they race.
@a = internal addrspace(3) global [256 x i32] poison, align 16

define ptr addrspace(3) @slot(i32 %flip) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %i = xor i32 %t, %flip
  %p = getelementptr i32, ptr addrspace(3) @a, i32 %i
  ret ptr addrspace(3) %p
}

define void @write_own() {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %p = call ptr addrspace(3) @slot(i32 0)
  store i32 %t, ptr addrspace(3) %p
  ret void
}

define void @read_far() {
  %p = call ptr addrspace(3) @slot(i32 64)
  %x = load i32, ptr addrspace(3) %p
  ret void
}

define void @sync() {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

define amdgpu_kernel void @clean_fenced_barrier(ptr addrspace(1) %g) {
  call void @write_own()
  call void @sync()
  call void @read_far()
  ret void
}

define amdgpu_kernel void @racy_no_barrier(ptr addrspace(1) %g) {
  call void @write_own()
  call void @read_far()
  ret void
}

define amdgpu_kernel void @racy_bare_barrier(ptr addrspace(1) %g) {
  call void @write_own()
  call void @llvm.amdgcn.s.barrier()
  call void @read_far()
  ret void
}

define amdgpu_kernel void @racy_no_release(ptr addrspace(1) %g) {
  call void @write_own()
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  call void @read_far()
  ret void
}

define amdgpu_kernel void @racy_no_acquire(ptr addrspace(1) %g) {
  call void @write_own()
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  call void @read_far()
  ret void
}

define amdgpu_kernel void @racy_write_after_the_release(ptr addrspace(1) %g) {
  fence syncscope("workgroup") release
  call void @write_own()
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  call void @read_far()
  ret void
}

define amdgpu_kernel void @racy_fences_alone(ptr addrspace(1) %g) {
  call void @write_own()
  fence syncscope("workgroup") release
  fence syncscope("workgroup") acquire
  call void @read_far()
  ret void
}

define amdgpu_kernel void @racy_wave_scope(ptr addrspace(1) %g) {
  call void @write_own()
  fence syncscope("wavefront") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  call void @read_far()
  ret void
}

define amdgpu_kernel void @racy_global_fences(ptr addrspace(1) %g) {
  call void @write_own()
  fence syncscope("workgroup") release, !mmra !0
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire, !mmra !0
  call void @read_far()
  ret void
}

define amdgpu_kernel void @clean_local_fences(ptr addrspace(1) %g) {
  call void @write_own()
  fence syncscope("workgroup") release, !mmra !{!0, !1}
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire, !mmra !1
  call void @read_far()
  ret void
}

define amdgpu_kernel void @clean_wait_in_assembly(ptr addrspace(1) %g) {
  call void @write_own()
  call void asm sideeffect "s_waitcnt lgkmcnt(0)\0A s_barrier", "~{memory}"()
  call void @read_far()
  ret void
}

define amdgpu_kernel void @racy_wrong_counter(ptr addrspace(1) %g) {
  call void @write_own()
  call void asm sideeffect "s_waitcnt vmcnt(0)\0A s_barrier", "~{memory}"()
  call void @read_far()
  ret void
}

define amdgpu_kernel void @clean_packed_wait(ptr addrspace(1) %g) {
  call void @write_own()
  call void @llvm.amdgcn.s.waitcnt(i32 49279)
  call void @llvm.amdgcn.s.barrier()
  call void @read_far()
  ret void
}

define amdgpu_kernel void @racy_packed_wait_of_another_processor(ptr addrspace(1) %g) "target-cpu"="gfx1100" {
  call void @write_own()
  call void @llvm.amdgcn.s.waitcnt(i32 49279)
  call void @llvm.amdgcn.s.barrier()
  call void @read_far()
  ret void
}

define amdgpu_kernel void @clean_split_barrier(ptr addrspace(1) %g) {
  call void @write_own()
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  fence syncscope("workgroup") acquire
  call void @read_far()
  ret void
}

define amdgpu_kernel void @racy_write_after_the_signal(ptr addrspace(1) %g) {
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  call void @write_own()
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  fence syncscope("workgroup") acquire
  call void @read_far()
  ret void
}

define amdgpu_kernel void @racy_overwrite_after_read(ptr addrspace(1) %g) {
  call void @write_own()
  call void @sync()
  call void @read_far()
  %p = call ptr addrspace(3) @slot(i32 0)
  store i32 -1, ptr addrspace(3) %p
  ret void
}

define amdgpu_kernel void @clean_rewrite_of_the_same_value(ptr addrspace(1) %g) {
  call void @write_own()
  call void @sync()
  call void @read_far()
  call void @write_own()
  ret void
}

define amdgpu_kernel void @clean_every_wave_writes_one_value(ptr addrspace(1) %g) {
  store i32 7, ptr addrspace(3) @a
  %x = load i32, ptr addrspace(3) @a
  ret void
}

define amdgpu_kernel void @racy_read_before_every_wave_writes_one_value(ptr addrspace(1) %g) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 6, ptr addrspace(3) @a
  call void @sync()
  %first = icmp eq i32 %t, 0
  br i1 %first, label %read, label %write
read:
  %x = load i32, ptr addrspace(3) @a
  br label %write
write:
  store i32 7, ptr addrspace(3) @a
  ret void
}

define amdgpu_kernel void @clean_lanes_of_one_wave(ptr addrspace(1) %g) {
  call void @write_own()
  %p = call ptr addrspace(3) @slot(i32 1)
  %x = load i32, ptr addrspace(3) %p
  ret void
}

define amdgpu_kernel void @clean_bytes_of_one_word(ptr addrspace(1) %g) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %t, 6
  %p = getelementptr i8, ptr addrspace(3) @a, i32 %wave
  %v = trunc i32 %t to i8
  store i8 %v, ptr addrspace(3) %p
  ret void
}

define amdgpu_kernel void @clean_atomics(ptr addrspace(1) %g) {
  %x = atomicrmw add ptr addrspace(3) @a, i32 1 monotonic
  ret void
}

define amdgpu_kernel void @racy_atomic_and_load(ptr addrspace(1) %g) {
  store i32 0, ptr addrspace(3) @a
  call void @sync()
  %x = atomicrmw add ptr addrspace(3) @a, i32 1 monotonic
  %y = load i32, ptr addrspace(3) @a
  ret void
}

define amdgpu_kernel void @clean_release_and_acquire(ptr addrspace(1) %g) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %flag = getelementptr i32, ptr addrspace(3) @a, i32 255
  store i32 0, ptr addrspace(3) %flag
  call void @sync()
  %first = icmp ult i32 %t, 64
  br i1 %first, label %give, label %take
give:
  call void @write_own()
  store atomic i32 1, ptr addrspace(3) %flag release, align 4
  ret void
take:
  %seen = load atomic i32, ptr addrspace(3) %flag acquire, align 4
  %again = icmp eq i32 %seen, 0
  br i1 %again, label %take, label %use
use:
  call void @read_far()
  ret void
}

define amdgpu_kernel void @racy_relaxed_flag(ptr addrspace(1) %g) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %flag = getelementptr i32, ptr addrspace(3) @a, i32 255
  store i32 0, ptr addrspace(3) %flag
  call void @sync()
  %first = icmp ult i32 %t, 64
  br i1 %first, label %give, label %take
give:
  call void @write_own()
  store atomic i32 1, ptr addrspace(3) %flag monotonic, align 4
  ret void
take:
  %seen = load atomic i32, ptr addrspace(3) %flag acquire, align 4
  %again = icmp eq i32 %seen, 0
  br i1 %again, label %take, label %use
use:
  call void @read_far()
  ret void
}

define amdgpu_kernel void @clean_relaxed_flag_with_fences(ptr addrspace(1) %g) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %flag = getelementptr i32, ptr addrspace(3) @a, i32 255
  store i32 0, ptr addrspace(3) %flag
  call void @sync()
  %first = icmp ult i32 %t, 64
  br i1 %first, label %give, label %take
give:
  call void @write_own()
  fence syncscope("workgroup") release
  store atomic i32 1, ptr addrspace(3) %flag monotonic, align 4
  ret void
take:
  %seen = load atomic i32, ptr addrspace(3) %flag monotonic, align 4
  %again = icmp eq i32 %seen, 0
  br i1 %again, label %take, label %use
use:
  fence syncscope("workgroup") acquire
  call void @read_far()
  ret void
}

define amdgpu_kernel void @racy_global_memory(ptr addrspace(1) %g) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 %t, ptr addrspace(1) %g
  ret void
}

define amdgpu_kernel void @racy_global_memory_behind_local_fences(ptr addrspace(1) %g) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %g, i32 %t
  store i32 %t, ptr addrspace(1) %p
  fence syncscope("workgroup") release, !mmra !1
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire, !mmra !1
  %x = load i32, ptr addrspace(1) %g
  ret void
}

define void @fetch(ptr addrspace(1) %g, i32 %half) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %g, i32 %t
  %to = call ptr addrspace(3) @slot(i32 %half)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) %to, i32 4, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @clean_direct_load_and_fence(ptr addrspace(1) %g) {
  call void @fetch(ptr addrspace(1) %g, i32 0)
  call void @sync()
  call void @read_far()
  ret void
}

define amdgpu_kernel void @racy_direct_load_in_flight(ptr addrspace(1) %g) {
  call void @fetch(ptr addrspace(1) %g, i32 0)
  call void asm sideeffect "s_waitcnt lgkmcnt(0)", "~{memory}"()
  call void @llvm.amdgcn.s.barrier()
  call void @read_far()
  ret void
}

define amdgpu_kernel void @clean_older_direct_load(ptr addrspace(1) %g) {
  call void @fetch(ptr addrspace(1) %g, i32 0)
  call void @fetch(ptr addrspace(1) %g, i32 128)
  call void asm sideeffect "s_waitcnt vmcnt(1)", "~{memory}"()
  call void @llvm.amdgcn.s.barrier()
  call void @read_far()
  ret void
}

define amdgpu_kernel void @racy_newer_direct_load(ptr addrspace(1) %g) {
  call void @fetch(ptr addrspace(1) %g, i32 128)
  call void @fetch(ptr addrspace(1) %g, i32 0)
  call void asm sideeffect "s_waitcnt vmcnt(1)", "~{memory}"()
  call void @llvm.amdgcn.s.barrier()
  call void @read_far()
  ret void
}

define amdgpu_kernel void @clean_own_direct_load(ptr addrspace(1) %g) {
  %p = call ptr addrspace(3) @slot(i32 0)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %g, ptr addrspace(3) %p, i32 4, i32 0, i32 0)
  %x = load i32, ptr addrspace(3) %p
  ret void
}

define amdgpu_kernel void @racy_scope_on_the_read_alone(ptr addrspace(1) %g) {
  %p = call ptr addrspace(3) @slot(i32 0)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %g, ptr addrspace(3) %p, i32 4, i32 0, i32 0)
  %x = load i32, ptr addrspace(3) %p, !alias.scope !{!3}
  ret void
}

define amdgpu_kernel void @clean_one_scope(ptr addrspace(1) %g) {
  %p = call ptr addrspace(3) @slot(i32 0)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %g, ptr addrspace(3) %p, i32 4, i32 0, i32 0), !alias.scope !{!3}, !noalias !{!4}
  %x = load i32, ptr addrspace(3) %p, !alias.scope !{!3}, !noalias !{!4}
  ret void
}

define amdgpu_kernel void @racy_false_scopes(ptr addrspace(1) %g) {
  %p = call ptr addrspace(3) @slot(i32 0)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %g, ptr addrspace(3) %p, i32 4, i32 0, i32 0), !alias.scope !{!3}
  %x = load i32, ptr addrspace(3) %p, !alias.scope !{!4}, !noalias !{!3}
  ret void
}

!0 = !{!"amdgpu-synchronize-as", !"global"}
!1 = !{!"amdgpu-synchronize-as", !"local"}
!2 = !{!"domain"}
!3 = !{!"one", !2}
!4 = !{!"other", !2}
