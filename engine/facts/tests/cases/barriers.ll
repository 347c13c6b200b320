; What orders the accesses of @a before those of @b, and what nearly does.
target triple = "amdgcn-amd-amdhsa"

@a = internal addrspace(3) global i32 poison
@b = internal addrspace(3) global i32 poison

define internal void @sync() {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

;? clash phases => none
define amdgpu_kernel void @phases() {
  store i32 0, ptr addrspace(3) @a
  call void @sync()
  load i32, ptr addrspace(3) @a
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  load i32, ptr addrspace(3) @b
  ret void
}

;? clash split => none
define amdgpu_kernel void @split() {
  store i32 0, ptr addrspace(3) @a
  fence acq_rel
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  fence syncscope("agent") seq_cst
  store i32 0, ptr addrspace(3) @b
  ret void
}

;? clash no_barrier => b store in no_barrier
define amdgpu_kernel void @no_barrier() {
  store i32 0, ptr addrspace(3) @a
  fence syncscope("workgroup") release
  fence syncscope("workgroup") acquire
  store i32 0, ptr addrspace(3) @b
  ret void
}

;? clash no_release => b store in no_release
define amdgpu_kernel void @no_release() {
  store i32 0, ptr addrspace(3) @a
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 0, ptr addrspace(3) @b
  ret void
}

;? clash no_acquire => b store in no_acquire
define amdgpu_kernel void @no_acquire() {
  store i32 0, ptr addrspace(3) @a
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  store i32 0, ptr addrspace(3) @b
  ret void
}

;? clash swapped => b store in swapped
define amdgpu_kernel void @swapped() {
  store i32 0, ptr addrspace(3) @a
  fence syncscope("workgroup") acquire
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") release
  store i32 0, ptr addrspace(3) @b
  ret void
}

;? clash late_access => b store in late_access
define amdgpu_kernel void @late_access() {
  fence syncscope("workgroup") release
  store i32 0, ptr addrspace(3) @a
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 0, ptr addrspace(3) @b
  ret void
}

;? clash no_wait => b store in no_wait
define amdgpu_kernel void @no_wait() {
  store i32 0, ptr addrspace(3) @a
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  fence syncscope("workgroup") acquire
  store i32 0, ptr addrspace(3) @b
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  ret void
}

;? clash early_signal => b store in early_signal
define amdgpu_kernel void @early_signal() {
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  store i32 0, ptr addrspace(3) @a
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  fence syncscope("workgroup") acquire
  store i32 0, ptr addrspace(3) @b
  ret void
}

;? clash wave_only => b store in wave_only
define amdgpu_kernel void @wave_only() {
  store i32 0, ptr addrspace(3) @a
  fence syncscope("wavefront") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 0, ptr addrspace(3) @b
  ret void
}

;? clash one_space => b store in one_space
define amdgpu_kernel void @one_space() {
  store i32 0, ptr addrspace(3) @a
  fence syncscope("workgroup-one-as") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 0, ptr addrspace(3) @b
  ret void
}

;? clash global_only => b store in global_only
define amdgpu_kernel void @global_only() {
  store i32 0, ptr addrspace(3) @a
  fence syncscope("workgroup") release, !mmra !{!"amdgpu-synchronize-as", !"global"}
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 0, ptr addrspace(3) @b
  ret void
}

;? clash one_path => b store in one_path
define amdgpu_kernel void @one_path(i1 %c) {
  store i32 0, ptr addrspace(3) @a
  br i1 %c, label %yes, label %end
yes:
  call void @sync()
  br label %end
end:
  store i32 0, ptr addrspace(3) @b
  ret void
}

;? clash back_edge => a store in back_edge
define amdgpu_kernel void @back_edge(i1 %c) {
  br label %loop
loop:
  store i32 0, ptr addrspace(3) @a
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  br i1 %c, label %loop, label %end
end:
  ret void
}

;? clash synced_back_edge => none
define amdgpu_kernel void @synced_back_edge(i1 %c) {
  br label %loop
loop:
  store i32 0, ptr addrspace(3) @a
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  br i1 %c, label %loop, label %end
end:
  ret void
}

define weak void @weak_sync() {
  call void @sync()
  ret void
}

;? clash replaceable => b store in replaceable
define amdgpu_kernel void @replaceable() {
  store i32 0, ptr addrspace(3) @a
  call void @weak_sync()
  store i32 0, ptr addrspace(3) @b
  ret void
}
