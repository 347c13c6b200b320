target triple = "amdgcn-amd-amdhsa"
declare void @show(i32)

; ? loops nest => depth 1 step 1 bounded trips 8; depth 2 step 256 bounded trips 4
; ? known nest => 1n+0 to 7; 1n+0 to 1023; 4n+1 to 1021
define amdgpu_kernel void @nest() "amdgpu-flat-work-group-size"="1,256" {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  call void @show(i32 %i)
  br label %inner
inner:
  %j = phi i32 [ %id, %outer ], [ %j.next, %inner ]
  call void @show(i32 %j)
  %j.next = add nuw nsw i32 %j, 256
  %more = icmp ult i32 %j.next, 1024
  br i1 %more, label %inner, label %latch
latch:
  %i.next = add i32 %i, 1
  %done = icmp eq i32 %i.next, 8
  br i1 %done, label %exit, label %outer
exit:
  %scaled = shl i32 %id, 2
  %odd = or i32 %scaled, 1
  call void @show(i32 %odd)
  ret void
}

; A counter that is halved has trips, but no step.
; ? loops halves => depth 1 trips 8
define amdgpu_kernel void @halves() {
entry:
  br label %loop
loop:
  %s = phi i32 [ 128, %entry ], [ %next, %loop ]
  %next = lshr i32 %s, 1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; This counter steps over its end, and wraps.
; ? loops misses => depth 1 step 2 bounded trips ?
; ? known misses => 2n+0 to ?
define amdgpu_kernel void @misses() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @show(i32 %i)
  %next = add i32 %i, 2
  %more = icmp ne i32 %next, 7
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A cycle with two entries is no loop.
; ? loops tangled => none
define amdgpu_kernel void @tangled(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  br i1 %c, label %a, label %exit
exit:
  ret void
}
