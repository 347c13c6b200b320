; Constants decide which uses a kernel can run.
target triple = "amdgcn-amd-amdhsa"

@a = internal addrspace(3) global i32 poison
@b = internal addrspace(3) global i32 poison
@c = internal addrspace(3) global i32 poison
@mode = internal addrspace(4) constant i32 1
@host_mode = addrspace(4) externally_initialized constant i32 1
@weak_mode = weak addrspace(4) constant i32 1
@unwritten = internal addrspace(1) global i32 1
@written = internal addrspace(1) global i32 1

declare void @fill(ptr addrspace(5)) nocallback

define internal void @use_c() {
  store i32 0, ptr addrspace(3) @c
  ret void
}

define void @pick(i32 %n) {
  switch i32 %n, label %c [ i32 0, label %a i32 1, label %b ]
a:
  store i32 0, ptr addrspace(3) @a
  ret void
b:
  store i32 0, ptr addrspace(3) @b
  ret void
c:
  call void @use_c()
  ret void
}

define internal void @pick_next(i32 %n) {
  %next = add nsw i32 %n, 1
  call void @pick(i32 %next)
  ret void
}

;? reach nested => b
;? plain nested => a b c
;? path nested b => nested pick_next pick
;? exclusion nested a => switch in pick
;? exclusion nested c => switch in pick
;? exclusion nested b => none
define amdgpu_kernel void @nested() {
  call void @pick_next(i32 0)
  ret void
}

;? reach either => a b
define amdgpu_kernel void @either(i1 %c) {
  %n = select i1 %c, i32 0, i32 1
  call void @pick(i32 %n)
  ret void
}

;? reach unknown => a b c
define amdgpu_kernel void @unknown(i32 %n) {
  call void @pick(i32 %n)
  ret void
}

;? reach undefined => a b c
define amdgpu_kernel void @undefined() {
  call void @pick(i32 undef)
  ret void
}

;? reach overflow => a b c
define amdgpu_kernel void @overflow() {
  call void @pick_next(i32 2147483647)
  ret void
}

;? reach narrow => b
define amdgpu_kernel void @narrow() {
  %byte = trunc i32 257 to i8
  %n = zext i8 %byte to i32
  call void @pick(i32 %n)
  ret void
}

;? reach counter => a b c
define amdgpu_kernel void @counter(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @pick(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define internal i32 @one() {
  ret i32 1
}

define weak i32 @weak_one() {
  ret i32 1
}

;? reach result => b
define amdgpu_kernel void @result() {
  %n = call i32 @one()
  call void @pick(i32 %n)
  ret void
}

;? reach weak_result => a b c
define amdgpu_kernel void @weak_result() {
  %n = call i32 @weak_one()
  call void @pick(i32 %n)
  ret void
}

;? reach from_mode => b
define amdgpu_kernel void @from_mode() {
  %n = load i32, ptr addrspace(4) @mode
  call void @pick(i32 %n)
  ret void
}

;? reach from_host_mode => a b c
define amdgpu_kernel void @from_host_mode() {
  %n = load i32, ptr addrspace(4) @host_mode
  call void @pick(i32 %n)
  ret void
}

;? reach from_weak_mode => a b c
define amdgpu_kernel void @from_weak_mode() {
  %n = load i32, ptr addrspace(4) @weak_mode
  call void @pick(i32 %n)
  ret void
}

;? reach from_unwritten => b
define amdgpu_kernel void @from_unwritten() {
  %n = load i32, ptr addrspace(1) @unwritten
  call void @pick(i32 %n)
  ret void
}

;? reach from_written => a b c
define amdgpu_kernel void @from_written() {
  %n = load i32, ptr addrspace(1) @written
  call void @pick(i32 %n)
  ret void
}

define amdgpu_kernel void @writer() {
  store i32 0, ptr addrspace(1) @written
  ret void
}

;? reach stack => b
define amdgpu_kernel void @stack(i32 %i) {
  %slot = alloca [2 x i32], addrspace(5)
  store i32 1, ptr addrspace(5) %slot
  %second = getelementptr i32, ptr addrspace(5) %slot, i32 1
  store i32 0, ptr addrspace(5) %second
  %n = load i32, ptr addrspace(5) %slot
  call void @pick(i32 %n)
  ret void
}

;? reach stack_unset => a b c
define amdgpu_kernel void @stack_unset(i32 %i) {
  %slot = alloca [2 x i32], addrspace(5)
  %second = getelementptr i32, ptr addrspace(5) %slot, i32 1
  store i32 0, ptr addrspace(5) %second
  %n = load i32, ptr addrspace(5) %slot
  call void @pick(i32 %n)
  ret void
}

;? reach stack_escaped => a b c
define amdgpu_kernel void @stack_escaped(i32 %i) {
  %slot = alloca [2 x i32], addrspace(5)
  store i32 1, ptr addrspace(5) %slot
  call void @fill(ptr addrspace(5) %slot)
  %n = load i32, ptr addrspace(5) %slot
  call void @pick(i32 %n)
  ret void
}

;? reach stack_patched => a b c
define amdgpu_kernel void @stack_patched(i32 %i) {
  %slot = alloca [2 x i32], addrspace(5)
  store i32 1, ptr addrspace(5) %slot
  store i8 0, ptr addrspace(5) %slot
  %n = load i32, ptr addrspace(5) %slot
  call void @pick(i32 %n)
  ret void
}

;? reach stack_indexed => a b c
define amdgpu_kernel void @stack_indexed(i32 %i) {
  %slot = alloca [2 x i32], addrspace(5)
  store i32 1, ptr addrspace(5) %slot
  %any = getelementptr i32, ptr addrspace(5) %slot, i32 %i
  store i32 0, ptr addrspace(5) %any
  %n = load i32, ptr addrspace(5) %slot
  call void @pick(i32 %n)
  ret void
}

define internal void @descend(i32 %depth, i32 %n) {
  call void @pick(i32 %n)
  %done = icmp eq i32 %depth, 100000
  br i1 %done, label %end, label %again
again:
  %next = add i32 %depth, 1
  call void @descend(i32 %next, i32 %n)
  ret void
end:
  call void @use_c()
  ret void
}

;? reach recursion => b c
define amdgpu_kernel void @recursion() {
  call void @descend(i32 0, i32 1)
  ret void
}

define internal void @merge(i1 %c) {
  br i1 %c, label %yes, label %no
yes:
  br label %end
no:
  br label %end
end:
  %p = phi ptr addrspace(3) [ @a, %yes ], [ @b, %no ]
  store i32 0, ptr addrspace(3) %p
  ret void
}

;? reach phi => a
;? exclusion phi b => br in merge
define amdgpu_kernel void @phi() {
  call void @merge(i1 true)
  ret void
}

; The load may come before any store, and `freeze` then gives any number.
;? reach frozen => a b c
define amdgpu_kernel void @frozen() {
  %slot = alloca [2 x i32], addrspace(5)
  %second = getelementptr i32, ptr addrspace(5) %slot, i32 1
  %early = load i32, ptr addrspace(5) %second
  store i32 1, ptr addrspace(5) %second
  %n = freeze i32 %early
  call void @pick(i32 %n)
  ret void
}
