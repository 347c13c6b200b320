; What is no finding by default, and the flag that makes it one.
; RUN: exits 1 lds-opt races %s --format json | %S/inputs/findings.py | FileCheck %s --match-full-lines
; RUN: exits 1 lds-opt races %s --lanes --format json | %S/inputs/findings.py | FileCheck %s --check-prefix LANES --match-full-lines
; RUN: exits 1 lds-opt races %s --same-value --format json | %S/inputs/findings.py | FileCheck %s --check-prefix SAME --match-full-lines
; RUN: exits 1 lds-opt races %s --unused-reads --format json | %S/inputs/findings.py | FileCheck %s --check-prefix UNUSED --match-full-lines
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [128 x i32] poison

; CHECK: lanes clean
; LANES: lanes faulty race/lanes:tile
; SAME: lanes clean
; UNUSED: lanes clean
define amdgpu_kernel void @lanes(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %partner = xor i32 %id, 1
  %near = getelementptr i32, ptr addrspace(3) @tile, i32 %partner
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(3) %own
  %got = load i32, ptr addrspace(3) %near
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: lanes_wait clean
; LANES: lanes_wait clean
define amdgpu_kernel void @lanes_wait(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %partner = xor i32 %id, 1
  %near = getelementptr i32, ptr addrspace(3) @tile, i32 %partner
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(3) %own
  fence syncscope("wavefront") release
  call void @llvm.amdgcn.wave.barrier()
  fence syncscope("wavefront") acquire
  %got = load i32, ptr addrspace(3) %near
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: some_lanes clean
; LANES: some_lanes faulty divergent-barrier/some-lanes:-
define amdgpu_kernel void @some_lanes(ptr addrspace(1) %out) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %partner = xor i32 %id, 1
  %is.even = icmp ult i32 %id, %partner
  br i1 %is.even, label %wait, label %done
wait:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %done
done:
  ret void
}

; CHECK: same_value clean
; LANES: same_value clean
; SAME: same_value faulty race/write-write:tile
; UNUSED: same_value clean
define amdgpu_kernel void @same_value(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 7, ptr addrspace(3) @tile
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %got = load i32, ptr addrspace(3) @tile
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: discarded clean
; LANES: discarded clean
; SAME: discarded clean
; UNUSED: discarded faulty race/read-write:tile
define amdgpu_kernel void @discarded(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(3) %own
  %got = load i32, ptr addrspace(3) %far
  %never = icmp ugt i32 %id, 200
  %kept = select i1 %never, i32 %got, i32 0
  store i32 %kept, ptr addrspace(1) %result
  ret void
}

; Two undefined values are not the same value.
; CHECK: undefined_value faulty race/read-write:tile
define amdgpu_kernel void @undefined_value(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %unknown = freeze i32 poison
  store i32 %unknown, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %next = add i32 %unknown, 1
  store i32 %next, ptr addrspace(3) %own
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: kept faulty race/read-write:tile
define amdgpu_kernel void @kept(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(3) %own
  %got = load i32, ptr addrspace(3) %far
  %once = icmp eq i32 %id, 100
  %kept = select i1 %once, i32 %got, i32 0
  store i32 %kept, ptr addrspace(1) %result
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="128,128" }
