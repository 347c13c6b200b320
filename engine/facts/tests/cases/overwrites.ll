; Writes that end the life of the last round's values, and writes that do not.
target triple = "amdgcn-amd-amdhsa"

@a = internal addrspace(3) global [256 x i32] poison
@b = internal addrspace(3) global [256 x i32] poison

define internal void @sync() {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

;? clash same_pointer => none
define amdgpu_kernel void @same_pointer(i1 %c) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %latch ]
  %p = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %i
  store i32 0, ptr addrspace(3) %p
  load i32, ptr addrspace(3) %p
  br label %latch
latch:
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %end
end:
  ret void
}

;? clash same_address => none
define amdgpu_kernel void @same_address(i1 %c) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %latch ]
  %p = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %i
  store i32 0, ptr addrspace(3) %p
  %q = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %i
  load i16, ptr addrspace(3) %q
  br label %latch
latch:
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %end
end:
  ret void
}

;? clash wider_read => b store in wider_read
define amdgpu_kernel void @wider_read(i1 %c) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %latch ]
  %p = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %i
  store i32 0, ptr addrspace(3) %p
  load i64, ptr addrspace(3) %p
  br label %latch
latch:
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %end
end:
  ret void
}

;? clash other_element => b store in other_element
define amdgpu_kernel void @other_element(i1 %c) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %latch ]
  %p = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %i
  store i32 0, ptr addrspace(3) %p
  %q = getelementptr i32, ptr addrspace(3) %p, i32 -1
  load i32, ptr addrspace(3) %q
  br label %latch
latch:
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %end
end:
  ret void
}

;? clash read_first => b store in read_first
define amdgpu_kernel void @read_first(i1 %c) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %id
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %latch ]
  load i32, ptr addrspace(3) %own
  store i32 0, ptr addrspace(3) %own
  br label %latch
latch:
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %end
end:
  ret void
}

;? clash accumulated => b store in accumulated
define amdgpu_kernel void @accumulated(i1 %c) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %id
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %latch ]
  atomicrmw add ptr addrspace(3) %own, i32 1 monotonic
  call void @sync()
  load i32, ptr addrspace(3) @a
  br label %latch
latch:
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %end
end:
  ret void
}

;? clash conditional => b store in conditional
define amdgpu_kernel void @conditional(i1 %c) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %id
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %latch ]
  br i1 %c, label %then, label %join
then:
  store i32 0, ptr addrspace(3) %own
  br label %join
join:
  call void @sync()
  load i32, ptr addrspace(3) %own
  br label %latch
latch:
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %end
end:
  ret void
}

;? clash open_back_edge => a store in open_back_edge
define amdgpu_kernel void @open_back_edge(i1 %c) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %id
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %latch ]
  store i32 0, ptr addrspace(3) %own
  load i32, ptr addrspace(3) %own
  br label %latch
latch:
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %end
end:
  ret void
}

;? clash filled => none
define amdgpu_kernel void @filled(i1 %c) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %latch ]
  call void @llvm.memset.p3.i32(ptr addrspace(3) @a, i8 0, i32 1024, i1 false)
  call void @sync()
  %p = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %i
  load i32, ptr addrspace(3) %p
  store i32 0, ptr addrspace(3) %p
  br label %latch
latch:
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %end
end:
  ret void
}

;? clash partly_filled => b store in partly_filled
define amdgpu_kernel void @partly_filled(i1 %c) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %latch ]
  call void @llvm.memset.p3.i32(ptr addrspace(3) @a, i8 0, i32 1020, i1 false)
  call void @sync()
  %p = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %i
  load i32, ptr addrspace(3) %p
  store i32 0, ptr addrspace(3) %p
  br label %latch
latch:
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %end
end:
  ret void
}

;? clash by_all => none
define amdgpu_kernel void @by_all(i1 %c) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %id
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %latch ]
  store i32 0, ptr addrspace(3) %own
  call void @sync()
  load i32, ptr addrspace(3) @a
  br label %latch
latch:
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %end
end:
  ret void
}

;? clash by_all_then_some => none
define amdgpu_kernel void @by_all_then_some(i1 %c) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %id
  %few = icmp ult i32 %id, 64
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %latch ]
  store i32 0, ptr addrspace(3) %own
  call void @sync()
  br i1 %few, label %then, label %join
then:
  store i32 0, ptr addrspace(3) %own
  br label %join
join:
  call void @sync()
  load i32, ptr addrspace(3) @a
  br label %latch
latch:
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %end
end:
  ret void
}

;? clash overtaken => b store in overtaken
define amdgpu_kernel void @overtaken(i1 %c) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %id
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %latch ]
  store i32 0, ptr addrspace(3) %own
  load atomic i32, ptr addrspace(3) @a monotonic, align 4
  br label %latch
latch:
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %end
end:
  ret void
}

;? clash by_some => b store in by_some
define amdgpu_kernel void @by_some(i1 %c) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %id
  %few = icmp ult i32 %id, 64
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %latch ]
  br i1 %few, label %then, label %join
then:
  store i32 0, ptr addrspace(3) %own
  br label %join
join:
  call void @sync()
  load i32, ptr addrspace(3) @a
  br label %latch
latch:
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %end
end:
  ret void
}

;? clash moving => b store in moving
define amdgpu_kernel void @moving(i1 %c) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %latch ]
  %j = add i32 %id, %i
  %p = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %j
  store i32 0, ptr addrspace(3) %p
  call void @sync()
  load i32, ptr addrspace(3) @a
  br label %latch
latch:
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %end
end:
  ret void
}

;? clash second_write_stays => b store in second_write_stays
define amdgpu_kernel void @second_write_stays(i1 %c) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %id
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %latch ]
  store i32 0, ptr addrspace(3) %own
  call void @sync()
  load i32, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @a, i32 255)
  call void @sync()
  store i32 0, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @a, i32 255)
  br label %latch
latch:
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %end
end:
  ret void
}

;? clash writers_leave => b store in writers_leave
define amdgpu_kernel void @writers_leave(i1 %c) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %id
  %few = icmp ult i32 %id, 64
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %latch ]
  store i32 0, ptr addrspace(3) %own
  call void @sync()
  load i32, ptr addrspace(3) @a
  br i1 %few, label %end, label %stay
stay:
  br label %latch
latch:
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %end
end:
  ret void
}

;? clash writers_stop => b store in writers_stop
define amdgpu_kernel void @writers_stop(i1 %c) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %id
  %few = icmp ult i32 %id, 64
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %latch ]
  store i32 0, ptr addrspace(3) %own
  call void @sync()
  load i32, ptr addrspace(3) @a
  br i1 %few, label %then, label %join
then:
  br i1 %c, label %stop, label %stay
stop:
  call void @llvm.amdgcn.endpgm()
  unreachable
stay:
  br label %join
join:
  br label %latch
latch:
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %end
end:
  ret void
}

; The inner run's store is to another element, and does not supply the outer run's load.
define internal void @nest(i32 %i, i1 %outer) {
  %p = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %i
  store i32 0, ptr addrspace(3) %p
  br i1 %outer, label %more, label %end
more:
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  call void @nest(i32 1, i1 false)
  load i32, ptr addrspace(3) %p
  ret void
end:
  ret void
}

;? clash nested => b store in nest
define amdgpu_kernel void @nested() {
  call void @nest(i32 0, i1 true)
  ret void
}
