; A barrier orders LDS only between fences of the work-group, or after a wait.
; RUN: exits 1 lds-opt races %s --format json | %S/inputs/findings.py | FileCheck %s --match-full-lines
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [128 x i32] poison

; CHECK: bare faulty race/no-release:tile
define amdgpu_kernel void @bare(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(3) %own
  call void @llvm.amdgcn.s.barrier()
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: no_release faulty race/no-release:tile
define amdgpu_kernel void @no_release(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(3) %own
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: no_acquire faulty race/no-acquire:tile
define amdgpu_kernel void @no_acquire(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: both clean
define amdgpu_kernel void @both(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: wave_scope faulty race/no-release:tile
define amdgpu_kernel void @wave_scope(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(3) %own
  fence syncscope("wavefront") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("wavefront") acquire
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: agent_scope clean
define amdgpu_kernel void @agent_scope(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(3) %own
  fence syncscope("agent") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("agent") acquire
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: only_global faulty race/no-release:tile
define amdgpu_kernel void @only_global(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(3) %own
  fence syncscope("workgroup") release, !mmra !0
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire, !mmra !0
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: only_local clean
define amdgpu_kernel void @only_local(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(3) %own
  fence syncscope("workgroup") release, !mmra !1
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire, !mmra !1
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: waits_by_hand clean
define amdgpu_kernel void @waits_by_hand(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(3) %own
  call void asm sideeffect "s_waitcnt lgkmcnt(0)", "~{memory}"()
  call void @llvm.amdgcn.s.barrier()
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: fences_alone faulty race/read-write:tile
define amdgpu_kernel void @fences_alone(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  fence syncscope("workgroup") acquire
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="128,128" }

!0 = !{!"amdgpu-synchronize-as", !"global"}
!1 = !{!"amdgpu-synchronize-as", !"local"}
