; Offsets through phis, selects, stack slots and calls. Each variable is one case.
target triple = "amdgcn-amd-amdhsa"

@walked = internal addrspace(3) global [1024 x i32] poison
@counted = internal addrspace(3) global [1024 x i32] poison
@uncounted = internal addrspace(3) global [1024 x i32] poison
@uneven = internal addrspace(3) global [1024 x i32] poison
@lagging = internal addrspace(3) global [1024 x i32] poison
@agreed = internal addrspace(3) global [1024 x i32] poison
@picked = internal addrspace(3) global [1024 x i32] poison
@one_arm = internal addrspace(3) global [1024 x i32] poison
@slotted = internal addrspace(3) global [1024 x i32] poison
@passed = internal addrspace(3) global [1024 x i32] poison
@indexed = internal addrspace(3) global [1024 x i32] poison
@open = internal addrspace(3) global [1024 x i32] poison
@returned = internal addrspace(3) global [1024 x i32] poison
@named_inside = internal addrspace(3) global [1024 x i32] poison
@recomputed = internal addrspace(3) global [1024 x i32] poison
@unsteady = internal addrspace(3) global [1024 x i32] poison
@recursive = internal addrspace(3) global [1024 x i32] poison

; The pointer and the counter start at the same place, and so stay there.
; ? addresses walked => 0 + 4*[0,1023]!
; The counter only numbers the trips.
; ? addresses counted => 0 + 1024*[0,3]! + 4*[0,255]!
; ? addresses uneven => inexact
; ? last uneven => 12
define amdgpu_kernel void @loops() #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p0 = getelementptr i32, ptr addrspace(3) @walked, i32 %id
  %q0 = getelementptr i32, ptr addrspace(3) @counted, i32 %id
  br label %first
first:
  %i = phi i32 [ %id, %entry ], [ %i1, %first ]
  %p = phi ptr addrspace(3) [ %p0, %entry ], [ %p1, %first ]
  %r = phi ptr addrspace(3) [ @uneven, %entry ], [ %r1, %first ]
  store i32 0, ptr addrspace(3) %p
  store i32 0, ptr addrspace(3) %r
  %i1 = add i32 %i, 256
  %p1 = getelementptr i32, ptr addrspace(3) %p, i32 256
  %r1 = getelementptr i32, ptr addrspace(3) %r, i32 1
  %more = icmp ult i32 %i1, 1024
  br i1 %more, label %first, label %second
second:
  %j = phi i32 [ 0, %first ], [ %j1, %second ]
  %q = phi ptr addrspace(3) [ %q0, %first ], [ %q1, %second ]
  store i32 0, ptr addrspace(3) %q
  %j1 = add i32 %j, 1
  %q1 = getelementptr i32, ptr addrspace(3) %q, i32 256
  %done = icmp eq i32 %j1, 4
  br i1 %done, label %exit, label %second
exit:
  ret void
}

; ? addresses uncounted => inexact
; ? last uncounted => 60
define amdgpu_kernel void @pointers_only() #0 {
entry:
  br label %loop
loop:
  %p = phi ptr addrspace(3) [ @uncounted, %entry ], [ %next, %loop ]
  store i32 0, ptr addrspace(3) %p
  %next = getelementptr i32, ptr addrspace(3) %p, i32 1
  %done = icmp eq ptr addrspace(3) %next, getelementptr (i8, ptr addrspace(3) @uncounted, i32 64)
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The pointer has the index of the trip before, which the comparison does not bound.
; ? addresses lagging => inexact
; ? last lagging => 4092
define amdgpu_kernel void @earlier_trip(ptr addrspace(1) %in) #0 {
entry:
  br label %loop
loop:
  %p = phi ptr addrspace(3) [ poison, %entry ], [ %next, %latch ]
  %loaded = load volatile i32, ptr addrspace(1) %in
  %i = and i32 %loaded, 1023
  %next = getelementptr i32, ptr addrspace(3) @lagging, i32 %i
  %small = icmp ult i32 %i, 4
  br i1 %small, label %use, label %latch
use:
  store i32 0, ptr addrspace(3) %p
  br label %latch
latch:
  br label %loop
}

; ? addresses agreed => 8 + 4*[0,255]!
; ? addresses picked => inexact
; ? last picked => 2044
; The index is computed on one arm only, so no code after them can name it.
; ? addresses one_arm => inexact
; ? last one_arm => 28
define amdgpu_kernel void @choices(i1 %c, i32 %n) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %low = getelementptr i32, ptr addrspace(3) @picked, i32 %id
  %high = getelementptr i32, ptr addrspace(3) %low, i32 256
  %either = select i1 %c, ptr addrspace(3) %low, ptr addrspace(3) %high
  store i32 0, ptr addrspace(3) %either
  br i1 %c, label %yes, label %no
yes:
  %sum = add i32 %id, 2
  %a = getelementptr i32, ptr addrspace(3) @agreed, i32 %sum
  %masked = and i32 %n, 7
  %only = getelementptr i32, ptr addrspace(3) @one_arm, i32 %masked
  br label %join
no:
  %b = getelementptr i32, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @agreed, i32 8), i32 %id
  br label %join
join:
  %p = phi ptr addrspace(3) [ %a, %yes ], [ %b, %no ]
  %q = phi ptr addrspace(3) [ %only, %yes ], [ poison, %no ]
  store i32 0, ptr addrspace(3) %p
  store i32 0, ptr addrspace(3) %q
  ret void
}

define internal void @put(ptr addrspace(3) %base, i32 %i) {
  %p = getelementptr i32, ptr addrspace(3) %base, i32 %i
  store i32 0, ptr addrspace(3) %p
  ret void
}

define internal void @put_at(i32 %i) {
  %p = getelementptr i32, ptr addrspace(3) @indexed, i32 %i
  store i32 0, ptr addrspace(3) %p
  ret void
}

define void @exported_put_at(i32 %i) {
  %p = getelementptr inbounds i32, ptr addrspace(3) @open, i32 %i
  store i32 0, ptr addrspace(3) %p
  ret void
}

define internal ptr addrspace(3) @row(ptr addrspace(3) %base, i32 %i) {
  %p = getelementptr inbounds [4 x i32], ptr addrspace(3) %base, i32 %i
  ret ptr addrspace(3) %p
}

define internal ptr addrspace(3) @element(i32 %i) {
  %p = getelementptr inbounds i32, ptr addrspace(3) @named_inside, i32 %i
  ret ptr addrspace(3) %p
}

; ? traced-addresses slotted => 0 + 4*[0,255]!
; A function that does not name the variable cannot make its address anew, but the offsets are known.
; ? traced-addresses passed => inexact
; ? last passed => 1420
; ? traced-addresses named_inside => inexact
; ? last named_inside => 1020
; ? traced-addresses returned => 4 + 16*[0,255]!
; ? addresses indexed => 0 + 4*[0,300]!
; ? addresses open => 0 + 4*[?]!
define amdgpu_kernel void @calls() #0 {
  %slot = alloca ptr addrspace(3), addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %kept = getelementptr i32, ptr addrspace(3) @slotted, i32 %id
  store ptr addrspace(3) %kept, ptr addrspace(5) %slot
  %again = load ptr addrspace(3), ptr addrspace(5) %slot
  store i32 0, ptr addrspace(3) %again
  call void @put(ptr addrspace(3) @passed, i32 %id)
  call void @put(ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @passed, i32 400), i32 7)
  call void @put_at(i32 %id)
  call void @put_at(i32 300)
  call void @exported_put_at(i32 %id)
  %row = call ptr addrspace(3) @row(ptr addrspace(3) @returned, i32 %id)
  %second = getelementptr i32, ptr addrspace(3) %row, i32 1
  store i32 0, ptr addrspace(3) %second
  %element = call ptr addrspace(3) @element(i32 %id)
  store i32 0, ptr addrspace(3) %element
  ret void
}

define internal i32 @mixed_id(i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mixed = xor i32 %id, %n
  ret i32 %mixed
}

define internal i32 @fetch(ptr addrspace(1) %in) {
  %value = load i32, ptr addrspace(1) %in
  ret i32 %value
}

; A comparison bounds the same computation made again, but not a second load.
; ? addresses recomputed => 0 + 4*[0,9]!
; ? addresses unsteady => 0 + 4*[?]
define amdgpu_kernel void @twice(i32 %n, ptr addrspace(1) %in) #0 {
entry:
  %a = call i32 @mixed_id(i32 %n)
  %b = call i32 @fetch(ptr addrspace(1) %in)
  %both = or i32 %a, %b
  %small = icmp ult i32 %both, 10
  br i1 %small, label %use, label %exit
use:
  store i32 1000, ptr addrspace(1) %in
  %c = call i32 @mixed_id(i32 %n)
  %d = call i32 @fetch(ptr addrspace(1) %in)
  %p = getelementptr inbounds i32, ptr addrspace(3) @recomputed, i32 %c
  %q = getelementptr inbounds i32, ptr addrspace(3) @unsteady, i32 %d
  store i32 0, ptr addrspace(3) %p
  store i32 0, ptr addrspace(3) %q
  br label %exit
exit:
  ret void
}

define internal void @descend(ptr addrspace(3) %p, i32 %left) {
entry:
  store i32 0, ptr addrspace(3) %p
  %done = icmp eq i32 %left, 0
  br i1 %done, label %exit, label %deeper
deeper:
  %next = getelementptr i32, ptr addrspace(3) %p, i32 1
  %fewer = sub i32 %left, 1
  call void @descend(ptr addrspace(3) %next, i32 %fewer)
  br label %exit
exit:
  ret void
}

; ? last recursive => 4294967292
define amdgpu_kernel void @recursion(i32 %n) #0 {
  call void @descend(ptr addrspace(3) @recursive, i32 %n)
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="1,256" }
