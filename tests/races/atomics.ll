; Atomics do not race with each other, and order other accesses if they release and acquire.
; RUN: exits 1 lds-opt races %s --format json | %S/inputs/findings.py | FileCheck %s --match-full-lines
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [128 x i32] poison
@flag = internal addrspace(3) global i32 poison

; CHECK: hands_over clean
define amdgpu_kernel void @hands_over(ptr addrspace(1) %out) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %first.wave = icmp ult i32 %id, 64
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store atomic i32 0, ptr addrspace(3) @flag syncscope("workgroup") monotonic, align 4
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br i1 %first.wave, label %give, label %spin
give:
  store i32 %id, ptr addrspace(3) %own
  store atomic i32 1, ptr addrspace(3) @flag syncscope("workgroup") release, align 4
  ret void
spin:
  %seen = load atomic i32, ptr addrspace(3) @flag syncscope("workgroup") acquire, align 4
  %is.set = icmp ne i32 %seen, 0
  br i1 %is.set, label %take, label %spin
take:
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: by_fences clean
define amdgpu_kernel void @by_fences(ptr addrspace(1) %out) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %first.wave = icmp ult i32 %id, 64
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store atomic i32 0, ptr addrspace(3) @flag syncscope("workgroup") monotonic, align 4
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br i1 %first.wave, label %give, label %spin
give:
  store i32 %id, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  store atomic i32 1, ptr addrspace(3) @flag syncscope("workgroup") monotonic, align 4
  ret void
spin:
  %seen = load atomic i32, ptr addrspace(3) @flag syncscope("workgroup") monotonic, align 4
  %is.set = icmp ne i32 %seen, 0
  br i1 %is.set, label %take, label %spin
take:
  fence syncscope("workgroup") acquire
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: relaxed_store faulty race/read-write:tile
define amdgpu_kernel void @relaxed_store(ptr addrspace(1) %out) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %first.wave = icmp ult i32 %id, 64
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store atomic i32 0, ptr addrspace(3) @flag syncscope("workgroup") monotonic, align 4
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br i1 %first.wave, label %give, label %spin
give:
  store i32 %id, ptr addrspace(3) %own
  store atomic i32 1, ptr addrspace(3) @flag syncscope("workgroup") monotonic, align 4
  ret void
spin:
  %seen = load atomic i32, ptr addrspace(3) @flag syncscope("workgroup") acquire, align 4
  %is.set = icmp ne i32 %seen, 0
  br i1 %is.set, label %take, label %spin
take:
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: relaxed_load faulty race/read-write:tile
define amdgpu_kernel void @relaxed_load(ptr addrspace(1) %out) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %first.wave = icmp ult i32 %id, 64
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store atomic i32 0, ptr addrspace(3) @flag syncscope("workgroup") monotonic, align 4
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br i1 %first.wave, label %give, label %spin
give:
  store i32 %id, ptr addrspace(3) %own
  store atomic i32 1, ptr addrspace(3) @flag syncscope("workgroup") release, align 4
  ret void
spin:
  %seen = load atomic i32, ptr addrspace(3) @flag syncscope("workgroup") monotonic, align 4
  %is.set = icmp ne i32 %seen, 0
  br i1 %is.set, label %take, label %spin
take:
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: counts clean
define amdgpu_kernel void @counts(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 0, ptr addrspace(3) @flag
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %old = atomicrmw add ptr addrspace(3) @flag, i32 %id syncscope("workgroup") monotonic
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %got = load i32, ptr addrspace(3) @flag
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: reads_count_early faulty race/read-write:flag
define amdgpu_kernel void @reads_count_early(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 0, ptr addrspace(3) @flag
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %old = atomicrmw add ptr addrspace(3) @flag, i32 %id syncscope("workgroup") monotonic
  %got = load i32, ptr addrspace(3) @flag
  store i32 %got, ptr addrspace(1) %result
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="128,128" }
