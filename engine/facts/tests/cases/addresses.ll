; Addresses as sums of indices, and the ranges of those.
target triple = "amdgcn-amd-amdhsa"

@bytes = internal addrspace(3) global [1024 x i32] poison
@shaped = internal addrspace(3) global [1024 x i32] poison
@wrapping = internal addrspace(3) global [1024 x i32] poison
@unwrapping = internal addrspace(3) global [1024 x i32] poison
@unbounded = internal addrspace(3) global [1024 x i32] poison
@remainder = internal addrspace(3) global [1024 x i32] poison
@guarded = internal addrspace(3) global [1024 x i32] poison
@unguarded = internal addrspace(3) global [1024 x i32] poison
@counted = internal addrspace(3) global [1024 x i32] poison
@missed = internal addrspace(3) global [1024 x i32] poison
@below = internal addrspace(3) global [1024 x i32] poison
@falling = internal addrspace(3) global [1024 x i32] poison
@wraps_round = internal addrspace(3) global [1024 x i32] poison

;? addresses bytes => 8 + 128*[0,31]! + 4*[0,7]!
define amdgpu_kernel void @k_bytes(i32 %n, i32 %m) "amdgpu-flat-work-group-size"="1,256" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = and i32 %id, 31
  %y = lshr i32 %id, 5
  %row = shl i32 %x, 7
  %column = shl i32 %y, 2
  %sum = or disjoint i32 %row, %column
  %all = add i32 %sum, 8
  %p = getelementptr i8, ptr addrspace(3) @bytes, i32 %all
  store i8 0, ptr addrspace(3) %p
  ret void
}

;? addresses shaped => 0 + 4*[0,31]!
define amdgpu_kernel void @k_shaped(i32 %n, i32 %m) !reqd_work_group_size !{i32 32, i32 8, i32 1} {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr inbounds i32, ptr addrspace(3) @shaped, i32 %id
  store i8 0, ptr addrspace(3) %p
  ret void
}

;? addresses wrapping => 0 + 1*[?]
define amdgpu_kernel void @k_wrapping(i32 %n, i32 %m) {
  %row = mul i32 %n, 128
  %p = getelementptr inbounds i8, ptr addrspace(3) @wrapping, i32 %row
  store i8 0, ptr addrspace(3) %p
  ret void
}

;? addresses unwrapping => 0 + 128*[?]
define amdgpu_kernel void @k_unwrapping(i32 %n, i32 %m) {
  %row = mul nsw i32 %n, 128
  %p = getelementptr inbounds i8, ptr addrspace(3) @unwrapping, i32 %row
  store i8 0, ptr addrspace(3) %p
  ret void
}

;? addresses unbounded => inexact
define amdgpu_kernel void @k_unbounded(i32 %n, i32 %m) {
  %p = getelementptr i32, ptr addrspace(3) @unbounded, i32 %n
  store i8 0, ptr addrspace(3) %p
  ret void
}

;? addresses remainder => 0 + 4*[-7,7]
define amdgpu_kernel void @k_remainder(i32 %n, i32 %m) {
  %r = srem i32 %n, 8
  %p = getelementptr inbounds i32, ptr addrspace(3) @remainder, i32 %r
  store i8 0, ptr addrspace(3) %p
  ret void
}

;? addresses guarded => 0 + 4*[0,31]
define amdgpu_kernel void @k_guarded(i32 %n, i32 %m) {
  %s = add nsw i32 %n, %m
  %in = icmp ult i32 %s, 32
  br i1 %in, label %yes, label %no
yes:
  %p = getelementptr inbounds i32, ptr addrspace(3) @guarded, i32 %s
  store i8 0, ptr addrspace(3) %p
  ret void
no:
  ret void
}

;? addresses unguarded => 0 + 4*[?]
define amdgpu_kernel void @k_unguarded(i32 %n, i32 %m) {
  %in = icmp ult i32 %n, 32
  br i1 %in, label %yes, label %end
yes:
  br label %end
end:
  %p = getelementptr inbounds i32, ptr addrspace(3) @unguarded, i32 %n
  store i8 0, ptr addrspace(3) %p
  ret void
}

;? addresses counted => 0 + 4*[0,28]
define amdgpu_kernel void @k_counted(i32 %n, i32 %m) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr addrspace(3) @counted, i32 %i
  store i8 0, ptr addrspace(3) %p
  %next = add i32 %i, 4
  %more = icmp ne i32 %next, 32
  br i1 %more, label %loop, label %end
end:
  ret void
}

;? addresses missed => 0 + 4*[?]
define amdgpu_kernel void @k_missed(i32 %n, i32 %m) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr addrspace(3) @missed, i32 %i
  store i8 0, ptr addrspace(3) %p
  %next = add i32 %i, 3
  %more = icmp ne i32 %next, 32
  br i1 %more, label %loop, label %end
end:
  ret void
}

;? addresses below => 0 + 4*[0,24]
define amdgpu_kernel void @k_below(i32 %n, i32 %m) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr addrspace(3) @below, i32 %i
  store i8 0, ptr addrspace(3) %p
  %next = add i32 %i, 8
  %more = icmp ult i32 %i, 24
  br i1 %more, label %loop, label %end
end:
  ret void
}

;? addresses falling => 0 + 4*[-4,0]
define amdgpu_kernel void @k_falling(i32 %n, i32 %m) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr addrspace(3) @falling, i32 %i
  store i8 0, ptr addrspace(3) %p
  %next = add i32 %i, -1
  %more = icmp sgt i32 %next, -5
  br i1 %more, label %loop, label %end
end:
  ret void
}

;? addresses wraps_round => 0 + 4*[?]
define amdgpu_kernel void @k_wraps_round(i32 %n, i32 %m) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr addrspace(3) @wraps_round, i32 %i
  store i8 0, ptr addrspace(3) %p
  %next = add i32 %i, %n
  %more = icmp slt i32 %next, 32
  br i1 %more, label %loop, label %end
end:
  ret void
}
