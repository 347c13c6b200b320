; A callee may write its copy of a constant.
target triple = "amdgcn-amd-amdhsa"

@a = internal addrspace(3) global i32 poison
@b = internal addrspace(3) global i32 poison
@zero = internal constant i32 0
@table = internal constant ptr @uses_b

define internal void @pick(i32 %n) {
  %zero = icmp eq i32 %n, 0
  br i1 %zero, label %a, label %b
a:
  store i32 0, ptr addrspace(3) @a
  ret void
b:
  store i32 0, ptr addrspace(3) @b
  ret void
}

define internal void @by_value(ptr byval(i32) %p) {
  store i32 1, ptr %p
  %n = load i32, ptr %p
  call void @pick(i32 %n)
  ret void
}

define internal void @in_alloca(ptr inalloca(i32) %p) {
  store i32 1, ptr %p
  %n = load i32, ptr %p
  call void @pick(i32 %n)
  ret void
}

define internal void @unmarked(ptr %p) {
  store i32 1, ptr %p
  %n = load i32, ptr %p
  call void @pick(i32 %n)
  ret void
}

define internal void @reads_second(ptr byval(i32) %p, ptr %q) {
  %n = load i32, ptr %q
  call void @pick(i32 %n)
  ret void
}

define internal void @uses_b() {
  store i32 0, ptr addrspace(3) @b
  ret void
}

define internal void @calls_copy(ptr byval(ptr) %p) {
  %f = load ptr, ptr %p
  call void %f()
  ret void
}

define internal void @through(ptr %f) {
  call void %f(ptr byval(i32) @zero)
  ret void
}

;? reach both => a b
define amdgpu_kernel void @both() {
  call void @by_value(ptr byval(i32) @zero)
  ret void
}

;? reach on_callee => a b
define amdgpu_kernel void @on_callee() {
  call void @by_value(ptr @zero)
  ret void
}

;? reach on_call => a b
define amdgpu_kernel void @on_call() {
  call void @unmarked(ptr byval(i32) @zero)
  ret void
}

;? reach indirect => a b
define amdgpu_kernel void @indirect() {
  call void @through(ptr @by_value)
  ret void
}

;? reach inalloca => a b
define amdgpu_kernel void @inalloca() {
  call void @in_alloca(ptr @zero)
  ret void
}

;? reach held_function => b
define amdgpu_kernel void @held_function() {
  call void @calls_copy(ptr byval(ptr) @table)
  ret void
}

;? reach other_argument => a
define amdgpu_kernel void @other_argument() {
  call void @reads_second(ptr byval(i32) @zero, ptr @zero)
  ret void
}
