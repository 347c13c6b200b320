; In each kernel, the marked instructions are those that need a barrier before them for @a and @b to share bytes.
target triple = "amdgcn-amd-amdhsa"

@a = internal addrspace(3) global i32 poison
@b = internal addrspace(3) global i32 poison
@flag = internal addrspace(3) global i32 poison

define internal void @sync() {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

define internal void @phase(ptr addrspace(3) %p) {
  store i32 0, ptr addrspace(3) %p
  %x = load i32, ptr addrspace(3) %p
  ret void
}

define internal void @both() {
  store i32 0, ptr addrspace(3) @a
  %x = load i32, ptr addrspace(3) @a
  store i32 0, ptr addrspace(3) @b
  %y = load i32, ptr addrspace(3) @b
  ret void
}

; There is nothing to mend.
define amdgpu_kernel void @ordered(i32 %n) {
  store i32 0, ptr addrspace(3) @a
  %x = load i32, ptr addrspace(3) @a
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  %y = load i32, ptr addrspace(3) @b
  ret void
}

; One phase follows the other.
define amdgpu_kernel void @straight(i32 %n) {
  store i32 0, ptr addrspace(3) @a
  %x = load i32, ptr addrspace(3) @a
  store i32 0, ptr addrspace(3) @b ; separator
  %y = load i32, ptr addrspace(3) @b
  ret void
}

; The barrier that is there has no fences.
define amdgpu_kernel void @unfenced(i32 %n) {
  store i32 0, ptr addrspace(3) @a
  %x = load i32, ptr addrspace(3) @a
  call void @llvm.amdgcn.s.barrier()
  store i32 0, ptr addrspace(3) @b ; separator
  %y = load i32, ptr addrspace(3) @b
  ret void
}

; The phases are in functions.
define amdgpu_kernel void @calls(i32 %n) {
  call void @phase(ptr addrspace(3) @a)
  call void @phase(ptr addrspace(3) @b) ; separator
  ret void
}

; Only a place in the function would do.
define amdgpu_kernel void @inside_call(i32 %n) {
  call void @both()
  ret void
}

; @a is read after @b is written.
define amdgpu_kernel void @overlapping(i32 %n) {
  store i32 0, ptr addrspace(3) @a
  store i32 0, ptr addrspace(3) @b
  %y = load i32, ptr addrspace(3) @b
  %x = load i32, ptr addrspace(3) @a
  ret void
}

; The barrier stays out of the arm.
define amdgpu_kernel void @before_divergent(i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %some = icmp ult i32 %id, %n
  store i32 0, ptr addrspace(3) @a
  %x = load i32, ptr addrspace(3) @a
  br i1 %some, label %then, label %end ; separator
then:
  store i32 0, ptr addrspace(3) @b
  %y = load i32, ptr addrspace(3) @b
  br label %end
end:
  ret void
}

; An arm that all take or skip runs less often.
define amdgpu_kernel void @uniform_arm(i32 %n) {
  %all = icmp eq i32 %n, 0
  store i32 0, ptr addrspace(3) @a
  %x = load i32, ptr addrspace(3) @a
  br i1 %all, label %then, label %end
then:
  store i32 0, ptr addrspace(3) @b ; separator
  %y = load i32, ptr addrspace(3) @b
  br label %end
end:
  ret void
}

; One barrier serves both arms.
define amdgpu_kernel void @two_arms(i32 %n) {
  %all = icmp eq i32 %n, 0
  store i32 0, ptr addrspace(3) @a
  %x = load i32, ptr addrspace(3) @a
  br i1 %all, label %left, label %right ; separator
left:
  store i32 0, ptr addrspace(3) @b
  %y = load i32, ptr addrspace(3) @b
  ret void
right:
  store i32 0, ptr addrspace(3) @b
  %z = load i32, ptr addrspace(3) @b
  ret void
}

; Both phases are behind an early return.
define amdgpu_kernel void @early_return(i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %some = icmp ult i32 %id, %n
  br i1 %some, label %then, label %end
then:
  store i32 0, ptr addrspace(3) @a
  %x = load i32, ptr addrspace(3) @a
  store i32 0, ptr addrspace(3) @b
  %y = load i32, ptr addrspace(3) @b
  ret void
end:
  ret void
}

; The phases run at the same time.
define amdgpu_kernel void @divergent_arms(i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %some = icmp ult i32 %id, %n
  br i1 %some, label %left, label %right
left:
  store i32 0, ptr addrspace(3) @a
  %x = load i32, ptr addrspace(3) @a
  br label %end
right:
  store i32 0, ptr addrspace(3) @b
  %y = load i32, ptr addrspace(3) @b
  br label %end
end:
  ret void
}

; Some work-items have passed one barrier more.
define amdgpu_kernel void @out_of_step(i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %some = icmp ult i32 %id, %n
  br i1 %some, label %then, label %end
then:
  call void @sync()
  br label %end
end:
  store i32 0, ptr addrspace(3) @a
  %x = load i32, ptr addrspace(3) @a
  store i32 0, ptr addrspace(3) @b
  %y = load i32, ptr addrspace(3) @b
  ret void
}

; Some work-items never come back.
define amdgpu_kernel void @stuck(i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %some = icmp ult i32 %id, %n
  br i1 %some, label %then, label %end
then:
  br label %then
end:
  store i32 0, ptr addrspace(3) @a
  %x = load i32, ptr addrspace(3) @a
  store i32 0, ptr addrspace(3) @b
  %y = load i32, ptr addrspace(3) @b
  ret void
}

; The barrier stays out of both loops.
define amdgpu_kernel void @between_loops(i32 %n) {
entry:
  br label %first
first:
  %first.i = phi i32 [ 0, %entry ], [ %first.next, %first ]
  store i32 0, ptr addrspace(3) @a
  %x = load i32, ptr addrspace(3) @a
  %first.next = add i32 %first.i, 1
  %first.more = icmp ult i32 %first.next, %n
  br i1 %first.more, label %first, label %middle
middle:
  br label %second ; separator
second:
  %second.i = phi i32 [ 0, %middle ], [ %second.next, %second ]
  store i32 0, ptr addrspace(3) @b
  %y = load i32, ptr addrspace(3) @b
  %second.next = add i32 %second.i, 1
  %second.more = icmp ult i32 %second.next, %n
  br i1 %second.more, label %second, label %end
end:
  ret void
}

; With no block between the loops, the shorter one gets it.
define amdgpu_kernel void @shorter_loop(i32 %n) {
entry:
  br label %first
first:
  %first.i = phi i32 [ 0, %entry ], [ %first.next, %first ]
  store i32 0, ptr addrspace(3) @a
  %x = load i32, ptr addrspace(3) @a
  %first.next = add i32 %first.i, 1
  %first.more = icmp ult i32 %first.next, 4
  br i1 %first.more, label %first, label %second ; separator
second:
  %second.i = phi i32 [ 0, %first ], [ %second.next, %second ]
  store i32 0, ptr addrspace(3) @b
  %y = load i32, ptr addrspace(3) @b
  %second.next = add i32 %second.i, 1
  %second.more = icmp ult i32 %second.next, 100
  br i1 %second.more, label %second, label %end
end:
  ret void
}

; The way from @b back to @a needs a barrier too.
define amdgpu_kernel void @round(i32 %n) {
entry:
  br label %loop
loop:
  %loop.i = phi i32 [ 0, %entry ], [ %loop.next, %loop ]
  store i32 0, ptr addrspace(3) @a
  %x = load i32, ptr addrspace(3) @a
  store i32 0, ptr addrspace(3) @b ; separator
  %y = load i32, ptr addrspace(3) @b
  %loop.next = add i32 %loop.i, 1
  %loop.more = icmp ult i32 %loop.next, %n
  br i1 %loop.more, label %loop, label %end ; separator
end:
  ret void
}

; Only the way back lacks one.
define amdgpu_kernel void @way_back(i32 %n) {
entry:
  br label %loop
loop:
  %loop.i = phi i32 [ 0, %entry ], [ %loop.next, %loop ]
  store i32 0, ptr addrspace(3) @a
  %x = load i32, ptr addrspace(3) @a
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  %y = load i32, ptr addrspace(3) @b
  %loop.next = add i32 %loop.i, 1
  %loop.more = icmp ult i32 %loop.next, %n
  br i1 %loop.more, label %loop, label %end ; separator
end:
  ret void
}

; @a carries a value into the next trip.
define amdgpu_kernel void @carried(i32 %n) {
entry:
  br label %loop
loop:
  %loop.i = phi i32 [ 0, %entry ], [ %loop.next, %loop ]
  %x = load i32, ptr addrspace(3) @a
  store i32 %x, ptr addrspace(3) @a
  store i32 0, ptr addrspace(3) @b
  %y = load i32, ptr addrspace(3) @b
  %loop.next = add i32 %loop.i, 1
  %loop.more = icmp ult i32 %loop.next, %n
  br i1 %loop.more, label %loop, label %end
end:
  ret void
}

; Work-items make different numbers of trips.
define amdgpu_kernel void @divergent_loop(i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %loop.i = phi i32 [ 0, %entry ], [ %loop.next, %loop ]
  store i32 0, ptr addrspace(3) @a
  %x = load i32, ptr addrspace(3) @a
  store i32 0, ptr addrspace(3) @b
  %y = load i32, ptr addrspace(3) @b
  %loop.next = add i32 %loop.i, 1
  %loop.more = icmp ult i32 %loop.next, %id
  br i1 %loop.more, label %loop, label %end
end:
  ret void
}

; No barrier may go between the halves of another.
define amdgpu_kernel void @split(i32 %n) {
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  store i32 0, ptr addrspace(3) @a
  %x = load i32, ptr addrspace(3) @a
  store i32 0, ptr addrspace(3) @b
  %y = load i32, ptr addrspace(3) @b
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  ret void
}

; After both halves it may.
define amdgpu_kernel void @after_split(i32 %n) {
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  store i32 0, ptr addrspace(3) @a
  %x = load i32, ptr addrspace(3) @a
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  store i32 0, ptr addrspace(3) @b ; separator
  %y = load i32, ptr addrspace(3) @b
  ret void
}

; Some waves wait for a flag that the others set at the end.
define amdgpu_kernel void @spinning(i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %some = icmp ult i32 %id, %n
  br i1 %some, label %spin, label %end
spin:
  %set = load atomic i32, ptr addrspace(3) @flag monotonic, align 4
  %wait = icmp eq i32 %set, 0
  br i1 %wait, label %spin, label %end
end:
  store i32 0, ptr addrspace(3) @a
  %x = load i32, ptr addrspace(3) @a
  store i32 0, ptr addrspace(3) @b
  %y = load i32, ptr addrspace(3) @b
  store atomic i32 1, ptr addrspace(3) @flag monotonic, align 4
  ret void
}
