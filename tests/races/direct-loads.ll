; A direct-to-LDS load is in flight until its wave waits for it.
; RUN: exits 1 lds-opt races %s --format json | %S/inputs/findings.py | FileCheck %s --match-full-lines
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [128 x i32] poison

; CHECK: fenced clean
define amdgpu_kernel void @fenced(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %start = and i32 %id, 64
  %base = getelementptr i32, ptr addrspace(3) @tile, i32 %start
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %result, ptr addrspace(3) %base, i32 4, i32 0, i32 0)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: waited_for clean
define amdgpu_kernel void @waited_for(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %start = and i32 %id, 64
  %base = getelementptr i32, ptr addrspace(3) @tile, i32 %start
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %result, ptr addrspace(3) %base, i32 4, i32 0, i32 0)
  call void asm sideeffect "s_waitcnt vmcnt(0) lgkmcnt(0)", "~{memory}"()
  call void @llvm.amdgcn.s.barrier()
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: bare_barrier faulty race/no-wait:tile
define amdgpu_kernel void @bare_barrier(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %start = and i32 %id, 64
  %base = getelementptr i32, ptr addrspace(3) @tile, i32 %start
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %result, ptr addrspace(3) %base, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.s.barrier()
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: wrong_counter faulty race/no-wait:tile
define amdgpu_kernel void @wrong_counter(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %start = and i32 %id, 64
  %base = getelementptr i32, ptr addrspace(3) @tile, i32 %start
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %result, ptr addrspace(3) %base, i32 4, i32 0, i32 0)
  call void asm sideeffect "s_waitcnt lgkmcnt(0)", "~{memory}"()
  call void @llvm.amdgcn.s.barrier()
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: one_left faulty race/no-wait:tile
define amdgpu_kernel void @one_left(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %start = and i32 %id, 64
  %base = getelementptr i32, ptr addrspace(3) @tile, i32 %start
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %result, ptr addrspace(3) %base, i32 4, i32 0, i32 0)
  call void asm sideeffect "s_waitcnt vmcnt(1) lgkmcnt(0)", "~{memory}"()
  call void @llvm.amdgcn.s.barrier()
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: no_barrier faulty race/read-write:tile
define amdgpu_kernel void @no_barrier(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %start = and i32 %id, 64
  %base = getelementptr i32, ptr addrspace(3) @tile, i32 %start
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %result, ptr addrspace(3) %base, i32 4, i32 0, i32 0)
  fence syncscope("workgroup") release
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: own_read clean
define amdgpu_kernel void @own_read(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %start = and i32 %id, 64
  %base = getelementptr i32, ptr addrspace(3) @tile, i32 %start
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %result, ptr addrspace(3) %base, i32 4, i32 0, i32 0)
  %got = load i32, ptr addrspace(3) %own
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; llc lets a read with a scope pass a load that has none.
; CHECK: own_read_with_scope faulty race/no-wait:tile
define amdgpu_kernel void @own_read_with_scope(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %start = and i32 %id, 64
  %base = getelementptr i32, ptr addrspace(3) @tile, i32 %start
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %result, ptr addrspace(3) %base, i32 4, i32 0, i32 0)
  %got = load i32, ptr addrspace(3) %own, !alias.scope !0
  store i32 %got, ptr addrspace(1) %result
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="128,128" }

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
