target triple = "amdgcn-amd-amdhsa"

; A pointer that walks by a phi, and one that goes into a function and comes back.
; ? traced walked => w 4 at 8
; ? offsets walked => 8n+0 to 56
; ? traced passed => w 4 at 4; r 4 at 4
@walked = internal addrspace(3) global [16 x i32] poison
@passed = internal addrspace(3) global [16 x i32] poison

define internal ptr @fill(ptr %p) {
  store i32 0, ptr %p
  %next = getelementptr i32, ptr %p, i32 1
  ret ptr %next
}

define amdgpu_kernel void @walk(i32 %n) {
entry:
  %at = getelementptr i32, ptr addrspacecast (ptr addrspace(3) @passed to ptr), i32 %n
  %back = call ptr @fill(ptr %at)
  %v = load i32, ptr %back
  br label %loop
loop:
  %p = phi ptr addrspace(3) [ @walked, %entry ], [ %q, %loop ]
  store i32 0, ptr addrspace(3) %p
  %q = getelementptr i32, ptr addrspace(3) %p, i32 2
  %done = icmp eq ptr addrspace(3) %q, getelementptr (i32, ptr addrspace(3) @walked, i32 16)
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; Another module could call this function with any pointer.
; ? traced exported => escapes at call in open
@exported = internal addrspace(3) global i32 poison

define void @visible(ptr addrspace(3) %p) {
  store i32 0, ptr addrspace(3) %p
  ret void
}

define amdgpu_kernel void @open() {
  call void @visible(ptr addrspace(3) @exported)
  ret void
}

; A select makes partners, unless its other pointer could be anything.
; ? traced left => w 4 at 1024 shared; with right
; ? traced lost => w 4 at 1 shared; escapes at select in pick
@left = internal addrspace(3) global i32 poison
@right = internal addrspace(3) global i32 poison
@lost = internal addrspace(3) global i32 poison

define amdgpu_kernel void @pick(i1 %c, ptr addrspace(1) %table) {
  %p = select i1 %c, ptr addrspace(3) @left, ptr addrspace(3) @right
  store i32 0, ptr addrspace(3) %p
  %any = load ptr addrspace(3), ptr addrspace(1) %table
  %q = select i1 %c, ptr addrspace(3) @lost, ptr addrspace(3) %any
  store i32 0, ptr addrspace(3) %q
  ret void
}

; A stack slot is followed, unless its own address gets out.
; ? traced slotted => w 4 at 1024
; ? traced leaked => escapes at store in slots
@slotted = internal addrspace(3) global i32 poison
@leaked = internal addrspace(3) global i32 poison
declare void @unknown(ptr addrspace(5))

define amdgpu_kernel void @slots() {
  %slot = alloca ptr addrspace(3), addrspace(5)
  %open = alloca ptr addrspace(3), addrspace(5)
  store ptr addrspace(3) @slotted, ptr addrspace(5) %slot
  store ptr addrspace(3) @leaked, ptr addrspace(5) %open
  %p = load ptr addrspace(3), ptr addrspace(5) %slot
  store i32 0, ptr addrspace(3) %p
  call void @unknown(ptr addrspace(5) %open)
  ret void
}

; A distance within one object shows nothing of where it is. One between two does.
; ? traced measured => none
; ? escape measured => none
; ? traced apart => escapes at ptrtoint in distances
; ? escape apart => ptrtoint in distances, leaves distances
@measured = internal addrspace(3) global [8 x i32] poison
@apart = internal addrspace(3) global i32 poison

define amdgpu_kernel void @distances(i32 %n, ptr addrspace(3) %other) {
  %p = getelementptr i32, ptr addrspace(3) @measured, i32 %n
  %a = ptrtoint ptr addrspace(3) %p to i32
  %within = sub i32 %a, ptrtoint (ptr addrspace(3) @measured to i32)
  %b = ptrtoint ptr addrspace(3) @apart to i32
  %c = ptrtoint ptr addrspace(3) %other to i32
  %between = sub i32 %b, %c
  ret void
}

; Dynamic variables all start at one address, and pointer parameters each have their own.
; ? traced ints => w 4 at 1024 shared; r 1 at 1024 shared; with bytes
; ? traced parameters.0 => w 4 at 1024
@ints = external addrspace(3) global [0 x i32]
@bytes = external addrspace(3) global [0 x i8]

define amdgpu_kernel void @dynamic() {
  store i32 0, ptr addrspace(3) @ints
  %v = load i8, ptr addrspace(3) @bytes
  ret void
}

define amdgpu_kernel void @parameters(ptr addrspace(3) %a, ptr addrspace(3) %b) {
  store i32 0, ptr addrspace(3) %a
  store i16 0, ptr addrspace(3) %b
  ret void
}
