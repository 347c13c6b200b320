; Code as -O0 leaves it: flat pointers, and indices and pointers that live on the stack.
; RUN: lays-out %s %t swizzle,pad
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [64 x i32] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out) noinline optnone "amdgpu-flat-work-group-size"="64,64" {
  %i.slot = alloca i32, addrspace(5)
  %p.slot = alloca ptr, addrspace(5)
  %i.flat = addrspacecast ptr addrspace(5) %i.slot to ptr
  %p.flat = addrspacecast ptr addrspace(5) %p.slot to ptr
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 %id, ptr %i.flat
  %i = load i32, ptr %i.flat
  %wide = sext i32 %i to i64
  %p = getelementptr inbounds [64 x i32], ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 0, i64 %wide
  store ptr %p, ptr %p.flat
  %kept = load ptr, ptr %p.flat
  store i32 %i, ptr %kept
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %j = load i32, ptr %i.flat
  %other = sub nsw i32 63, %j
  %other.wide = sext i32 %other to i64
  %q = getelementptr inbounds [64 x i32], ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 0, i64 %other.wide
  %x = load i32, ptr %q
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %x, ptr addrspace(1) %mine
  ret void
}
