; A value that may be poison, or was never set, is any value once it is frozen.
target triple = "amdgcn-amd-amdhsa"

@a = internal addrspace(3) global i32 poison

define internal void @unless_two(i32 %given) {
  %mode = freeze i32 %given
  %is_two = icmp eq i32 %mode, 2
  br i1 %is_two, label %end, label %use
use:
  store i32 0, ptr addrspace(3) @a
  br label %end
end:
  ret void
}

;? reach inexact => a
define amdgpu_kernel void @inexact() {
  %mode = lshr exact i32 5, 1
  call void @unless_two(i32 %mode)
  ret void
}

define internal i32 @maybe_set(i1 %c) {
  %slots = alloca [2 x i32], addrspace(5)
  %slot = getelementptr i32, ptr addrspace(5) %slots, i32 1
  br i1 %c, label %set, label %end
set:
  store i32 2, ptr addrspace(5) %slot
  br label %end
end:
  %mode = load i32, ptr addrspace(5) %slot
  ret i32 %mode
}

;? reach unset => a
define amdgpu_kernel void @unset(i1 %c) {
  %mode = call i32 @maybe_set(i1 %c)
  call void @unless_two(i32 %mode)
  ret void
}

define internal void @user() {
  store i32 0, ptr addrspace(3) @a
  ret void
}

; The frozen pointer is still followed.
;? reach pointer => a
define amdgpu_kernel void @pointer() {
  %callee = freeze ptr @user
  call void %callee()
  ret void
}
