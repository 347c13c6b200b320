; At -O2, a call through a pointer becomes comparisons and direct calls.
target triple = "amdgcn-amd-amdhsa"

@a = internal addrspace(3) global i32 poison
@b = internal addrspace(3) global i32 poison

define internal void @first() {
  ret void
}

define internal void @second() {
  ret void
}

define internal void @mergeable() unnamed_addr {
  ret void
}

define internal void @launch(ptr %f) {
  %is_first = icmp eq ptr %f, @first
  br i1 %is_first, label %use_a, label %use_b
use_a:
  store i32 0, ptr addrspace(3) @a
  ret void
use_b:
  store i32 0, ptr addrspace(3) @b
  ret void
}

;? reach same => a
define amdgpu_kernel void @same() {
  call void @launch(ptr @first)
  ret void
}

;? reach other => b
define amdgpu_kernel void @other() {
  call void @launch(ptr @second)
  ret void
}

;? reach merged => a b
define amdgpu_kernel void @merged() {
  call void @launch(ptr @mergeable)
  ret void
}

;? reach unknown => a b
define amdgpu_kernel void @unknown(ptr %f) {
  call void @launch(ptr %f)
  ret void
}
