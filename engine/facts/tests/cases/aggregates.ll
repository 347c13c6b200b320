; Integers are followed through struct and array values.
target triple = "amdgcn-amd-amdhsa"

@a = internal addrspace(3) global i32 poison
@b = internal addrspace(3) global i32 poison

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

define internal void @first([2 x i32] %pair) {
  %n = extractvalue [2 x i32] %pair, 0
  call void @pick(i32 %n)
  ret void
}

define internal void @nested({ float, [2 x i32] } %all) {
  %pair = extractvalue { float, [2 x i32] } %all, 1
  call void @first([2 x i32] %pair)
  ret void
}

define internal void @uses_b() {
  store i32 0, ptr addrspace(3) @b
  ret void
}

define internal void @calls({ i32, ptr } %all) {
  %f = extractvalue { i32, ptr } %all, 1
  call void %f()
  ret void
}

;? reach zeros => a
define amdgpu_kernel void @zeros() {
  call void @first([2 x i32] zeroinitializer)
  ret void
}

;? reach integers => b
define amdgpu_kernel void @integers() {
  call void @first([2 x i32] [i32 1, i32 0])
  ret void
}

;? reach undefined => a b
define amdgpu_kernel void @undefined() {
  call void @first([2 x i32] [i32 undef, i32 0])
  ret void
}

;? reach beside => a
define amdgpu_kernel void @beside(i32 %n) {
  %pair = insertvalue [2 x i32] [i32 0, i32 poison], i32 %n, 1
  call void @first([2 x i32] %pair)
  ret void
}

;? reach over => a b
define amdgpu_kernel void @over(i32 %n) {
  %pair = insertvalue [2 x i32] zeroinitializer, i32 %n, 0
  call void @first([2 x i32] %pair)
  ret void
}

;? reach inner => b
define amdgpu_kernel void @inner() {
  call void @nested({ float, [2 x i32] } { float 0.0, [2 x i32] [i32 1, i32 0] })
  ret void
}

;? reach selected => a b
define amdgpu_kernel void @selected(i1 %c) {
  %pair = select i1 %c, [2 x i32] zeroinitializer, [2 x i32] [i32 1, i32 0]
  call void @first([2 x i32] %pair)
  ret void
}

;? reach unknown_arm => a b
define amdgpu_kernel void @unknown_arm(i1 %c, [2 x i32] %any) {
  %pair = select i1 %c, [2 x i32] zeroinitializer, [2 x i32] %any
  call void @first([2 x i32] %pair)
  ret void
}

;? reach uninitialised => a b
define amdgpu_kernel void @uninitialised() {
  %s = alloca [2 x i32], addrspace(5)
  %second = getelementptr i32, ptr addrspace(5) %s, i32 1
  store i32 0, ptr addrspace(5) %second
  %pair = load [2 x i32], ptr addrspace(5) %s
  call void @first([2 x i32] %pair)
  ret void
}

;? reach overwritten => a b
define amdgpu_kernel void @overwritten(i8 %byte) {
  %s = alloca [2 x i32], addrspace(5)
  store [2 x i32] zeroinitializer, ptr addrspace(5) %s
  store i8 %byte, ptr addrspace(5) %s
  %pair = load [2 x i32], ptr addrspace(5) %s
  call void @first([2 x i32] %pair)
  ret void
}

;? reach holds_function => b
define amdgpu_kernel void @holds_function() {
  call void @calls({ i32, ptr } { i32 0, ptr @uses_b })
  ret void
}
