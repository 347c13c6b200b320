; Half of the tile is written. Reading the rest is a finding only if the value has an effect.
; RUN: exits 1 lds-opt races %s --format json | %S/inputs/findings.py | FileCheck %s --match-full-lines
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [128 x i32] poison
@other = internal addrspace(3) global [128 x i32] poison

; CHECK: to_memory faulty uninitialised/reaches-memory:tile
define amdgpu_kernel void @to_memory(ptr addrspace(1) %out) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %first.wave = icmp ult i32 %id, 64
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  br i1 %first.wave, label %write, label %read
write:
  store i32 %id, ptr addrspace(3) %own
  br label %read
read:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %got = load i32, ptr addrspace(3) %own
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: to_branch faulty uninitialised/reaches-branch:tile
define amdgpu_kernel void @to_branch(ptr addrspace(1) %out) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %first.wave = icmp ult i32 %id, 64
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  br i1 %first.wave, label %write, label %read
write:
  store i32 %id, ptr addrspace(3) %own
  br label %read
read:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %got = load i32, ptr addrspace(3) %own
  %is.zero = icmp eq i32 %got, 0
  br i1 %is.zero, label %tell, label %done
tell:
  store i32 1, ptr addrspace(1) %result
  br label %done
done:
  ret void
}

; CHECK: to_address faulty uninitialised/reaches-address:tile
define amdgpu_kernel void @to_address(ptr addrspace(1) %out) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %first.wave = icmp ult i32 %id, 64
  br i1 %first.wave, label %write, label %read
write:
  store i32 %id, ptr addrspace(3) %own
  br label %read
read:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %got = load i32, ptr addrspace(3) %own
  %where = getelementptr i32, ptr addrspace(1) %out, i32 %got
  store i32 1, ptr addrspace(1) %where
  ret void
}

; CHECK: selected_away clean
define amdgpu_kernel void @selected_away(ptr addrspace(1) %out) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %first.wave = icmp ult i32 %id, 64
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  br i1 %first.wave, label %write, label %read
write:
  store i32 %id, ptr addrspace(3) %own
  br label %read
read:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %got = load i32, ptr addrspace(3) %own
  %kept = select i1 %first.wave, i32 %got, i32 0
  store i32 %kept, ptr addrspace(1) %result
  ret void
}

; CHECK: masked_away clean
define amdgpu_kernel void @masked_away(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i8 1, ptr addrspace(3) %own
  %word = load i32, ptr addrspace(3) %own
  %got = and i32 %word, 255
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: masked_too_little faulty uninitialised/reaches-memory:tile
define amdgpu_kernel void @masked_too_little(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i8 1, ptr addrspace(3) %own
  %word = load i32, ptr addrspace(3) %own
  %got = and i32 %word, 511
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: only_copied clean
define amdgpu_kernel void @only_copied(ptr addrspace(1) %out) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %first.wave = icmp ult i32 %id, 64
  br i1 %first.wave, label %write, label %read
write:
  store i32 %id, ptr addrspace(3) %own
  br label %read
read:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %got = load i32, ptr addrspace(3) %own
  %copy = getelementptr i32, ptr addrspace(3) @other, i32 %id
  store i32 %got, ptr addrspace(3) %copy
  ret void
}

; CHECK: through_a_copy faulty uninitialised/reaches-memory:tile
define amdgpu_kernel void @through_a_copy(ptr addrspace(1) %out) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %first.wave = icmp ult i32 %id, 64
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  br i1 %first.wave, label %write, label %read
write:
  store i32 %id, ptr addrspace(3) %own
  br label %read
read:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %got = load i32, ptr addrspace(3) %own
  %copy = getelementptr i32, ptr addrspace(3) @other, i32 %id
  store i32 %got, ptr addrspace(3) %copy
  %again = load i32, ptr addrspace(3) %copy
  store i32 %again, ptr addrspace(1) %result
  ret void
}

; CHECK: counts_from_nothing faulty uninitialised/reaches-memory:tile
define amdgpu_kernel void @counts_from_nothing(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %old = atomicrmw add ptr addrspace(3) %own, i32 1 monotonic
  %got = load i32, ptr addrspace(3) %own
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: poison_is_not_unwritten clean
define amdgpu_kernel void @poison_is_not_unwritten(ptr addrspace(1) %out) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %first.wave = icmp ult i32 %id, 64
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  br i1 %first.wave, label %write, label %read
write:
  store i32 %id, ptr addrspace(3) %own
  br label %read
read:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %got = load i32, ptr addrspace(3) %own
  %kept = select i1 %first.wave, i32 %got, i32 poison
  store i32 %kept, ptr addrspace(1) %result
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="128,128" }
