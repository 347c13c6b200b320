; Work-items that take different ways.
target triple = "amdgcn-amd-amdhsa"

@a = internal addrspace(3) global i32 poison
@b = internal addrspace(3) global i32 poison

define internal void @sync() {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

define internal i1 @odd() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  ret i1 %odd
}

;? clash uniform_arms => none
define amdgpu_kernel void @uniform_arms(i1 %c) {
  br i1 %c, label %yes, label %no
yes:
  store i32 0, ptr addrspace(3) @a
  br label %end
no:
  store i32 0, ptr addrspace(3) @b
  br label %end
end:
  ret void
}

;? clash divergent_arms => a store in divergent_arms
define amdgpu_kernel void @divergent_arms() {
  %odd = call i1 @odd()
  br i1 %odd, label %yes, label %no
yes:
  store i32 0, ptr addrspace(3) @a
  br label %end
no:
  store i32 0, ptr addrspace(3) @b
  br label %end
end:
  ret void
}

define internal void @choose(i1 %c) {
  br i1 %c, label %yes, label %no
yes:
  store i32 0, ptr addrspace(3) @a
  br label %end
no:
  store i32 0, ptr addrspace(3) @b
  br label %end
end:
  ret void
}

;? clash uniform_argument => none
define amdgpu_kernel void @uniform_argument(i1 %c) {
  call void @choose(i1 %c)
  ret void
}

;? clash divergent_argument => a store in choose
define amdgpu_kernel void @divergent_argument() {
  %odd = call i1 @odd()
  call void @choose(i1 %odd)
  ret void
}

;? clash merged => a store in choose
define amdgpu_kernel void @merged() {
  %odd = call i1 @odd()
  br i1 %odd, label %yes, label %no
yes:
  fence acquire
  br label %end
no:
  fence release
  br label %end
end:
  %same = phi i1 [ true, %yes ], [ false, %no ]
  call void @choose(i1 %same)
  ret void
}

;? clash rejoined => none
define amdgpu_kernel void @rejoined() {
  %odd = call i1 @odd()
  br i1 %odd, label %yes, label %no
yes:
  store i32 0, ptr addrspace(3) @a
  br label %end
no:
  load i32, ptr addrspace(3) @a
  br label %end
end:
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  ret void
}

;? clash early_exit => none
define amdgpu_kernel void @early_exit() {
  %odd = call i1 @odd()
  br i1 %odd, label %end, label %work
work:
  store i32 0, ptr addrspace(3) @a
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  br label %end
end:
  ret void
}

; The hardware counts waves at any barrier, so both arms run their middle part at once.
;? clash own_barriers => a store in own_barriers
define amdgpu_kernel void @own_barriers() {
  %odd = call i1 @odd()
  br i1 %odd, label %yes, label %no
yes:
  call void @sync()
  store i32 0, ptr addrspace(3) @a
  call void @sync()
  br label %end
no:
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  br label %end
end:
  ret void
}

;? clash skipped_barrier => a store in skipped_barrier
define amdgpu_kernel void @skipped_barrier() {
  %odd = call i1 @odd()
  br i1 %odd, label %extra, label %end
extra:
  call void @sync()
  br label %end
end:
  store i32 0, ptr addrspace(3) @a
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  ret void
}

;? clash uneven_loop => a store in uneven_loop
define amdgpu_kernel void @uneven_loop() {
  %odd = call i1 @odd()
  br label %loop
loop:
  store i32 0, ptr addrspace(3) @a
  call void @sync()
  br i1 %odd, label %loop, label %end
end:
  store i32 0, ptr addrspace(3) @b
  ret void
}

;? clash never_back => a store in never_back
define amdgpu_kernel void @never_back() {
  %odd = call i1 @odd()
  br i1 %odd, label %stop, label %go
stop:
  store i32 0, ptr addrspace(3) @a
  call void @llvm.amdgcn.endpgm()
  unreachable
go:
  store i32 0, ptr addrspace(3) @b
  ret void
}

define internal void @write_a() {
  store i32 0, ptr addrspace(3) @a
  ret void
}

define internal void @write_b() {
  store i32 0, ptr addrspace(3) @b
  ret void
}

;? clash divergent_callee => a store in write_a
define amdgpu_kernel void @divergent_callee() {
  %odd = call i1 @odd()
  %f = select i1 %odd, ptr @write_a, ptr @write_b
  call void %f()
  ret void
}
