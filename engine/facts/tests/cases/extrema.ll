; Minima and maxima of known integers.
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

;? reach smin => b
define amdgpu_kernel void @smin() {
  %n = call i32 @llvm.smin.i32(i32 -1, i32 0)
  call void @pick(i32 %n)
  ret void
}

;? reach smax => a
define amdgpu_kernel void @smax() {
  %n = call i32 @llvm.smax.i32(i32 -1, i32 0)
  call void @pick(i32 %n)
  ret void
}

;? reach umin => a
define amdgpu_kernel void @umin() {
  %n = call i32 @llvm.umin.i32(i32 -1, i32 0)
  call void @pick(i32 %n)
  ret void
}

;? reach umax => b
define amdgpu_kernel void @umax() {
  %n = call i32 @llvm.umax.i32(i32 -1, i32 0)
  call void @pick(i32 %n)
  ret void
}

;? reach unknown => a b
define amdgpu_kernel void @unknown(i32 %any) {
  %n = call i32 @llvm.smax.i32(i32 %any, i32 0)
  call void @pick(i32 %n)
  ret void
}
