; Races that a barrier would cure, each beside the kernel that has the barrier.
; RUN: exits 1 lds-opt races %s --format json | %S/inputs/findings.py | FileCheck %s --match-full-lines
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [128 x i32] poison
@spare = external addrspace(3) global [0 x i32]

; CHECK: read_after_write faulty race/read-write:tile
define amdgpu_kernel void @read_after_write(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(3) %own
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: read_after_barrier clean
define amdgpu_kernel void @read_after_barrier(ptr addrspace(1) %out) #0 {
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

; CHECK: next_trip faulty race/read-write:tile
define amdgpu_kernel void @next_trip(ptr addrspace(1) %out) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = add i32 %trip, %id
  store i32 %value, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  %next = add i32 %trip, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: once_for_all_trips faulty race/read-write:tile
define amdgpu_kernel void @once_for_all_trips(ptr addrspace(1) %out) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = add i32 %trip, %id
  store i32 %value, ptr addrspace(3) %own
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %next = add i32 %trip, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: next_trip_waits clean
define amdgpu_kernel void @next_trip_waits(ptr addrspace(1) %out) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = add i32 %trip, %id
  store i32 %value, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %got = load i32, ptr addrspace(3) %far
  store i32 %got, ptr addrspace(1) %result
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %next = add i32 %trip, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: two_writes faulty race/write-write:tile
define amdgpu_kernel void @two_writes(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  store i32 %id, ptr addrspace(3) %own
  store i32 %id, ptr addrspace(3) %far
  ret void
}

; CHECK: two_writes_apart clean
define amdgpu_kernel void @two_writes_apart(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  store i32 %id, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %id, ptr addrspace(3) %far
  ret void
}

; CHECK: one_byte_shared faulty race/write-write:tile
define amdgpu_kernel void @one_byte_shared(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %id, 6
  %byte = getelementptr i8, ptr addrspace(3) @tile, i32 %wave
  %value = trunc i32 %wave to i16
  %odd = or i16 %value, 1536
  store i16 %odd, ptr addrspace(3) %byte, align 1
  ret void
}

; CHECK: one_word_shared clean
define amdgpu_kernel void @one_word_shared(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %id, 6
  %byte = getelementptr i8, ptr addrspace(3) @tile, i32 %wave
  %value = trunc i32 %wave to i8
  store i8 %value, ptr addrspace(3) %byte
  ret void
}

; CHECK: flat faulty race/read-write:tile
define amdgpu_kernel void @flat(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(3) %own
  %flat = addrspacecast ptr addrspace(3) %far to ptr
  %got = load i32, ptr %flat
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: copy faulty race/read-write:tile
define amdgpu_kernel void @copy(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %mirror = xor i32 %id, 127
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(3) %own
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %result, ptr addrspace(3) %far, i32 4, i1 false)
  ret void
}

; CHECK: dynamic faulty race/write-write:spare
define amdgpu_kernel void @dynamic(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 %id, ptr addrspace(3) @spare
  ret void
}

; CHECK: argument faulty race/write-write:argument 1
define amdgpu_kernel void @argument(ptr addrspace(1) %out, ptr addrspace(3) %scratch) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 %id, ptr addrspace(3) %scratch
  ret void
}

; CHECK: wave32 faulty race/read-write:tile
define amdgpu_kernel void @wave32(ptr addrspace(1) %out) #1 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(3) %own
  %across = xor i32 %id, 32
  %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %across
  %got = load i32, ptr addrspace(3) %theirs
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: wave64 clean
define amdgpu_kernel void @wave64(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(3) %own
  %across = xor i32 %id, 32
  %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %across
  %got = load i32, ptr addrspace(3) %theirs
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: no_lds no-lds
define amdgpu_kernel void @no_lds(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(1) %result
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="128,128" }
attributes #1 = { "target-cpu"="gfx1100" "amdgpu-flat-work-group-size"="128,128" }
