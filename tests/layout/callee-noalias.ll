; A callee reaches one element through its `noalias` argument and through a pointer derived from that. If only one of
; the two mapped addresses is derived from the argument, a later -O2 takes them to be apart.
; RUN: lays-out %s %t swizzle,pad
; RUN: not grep "@twice(.*noalias" %t.swizzle.ll
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [128 x i32] poison, align 16

define internal i32 @twice(ptr addrspace(3) noalias %p, i32 %i) noinline {
  %odd = trunc i32 %i to i1
  %next = getelementptr i32, ptr addrspace(3) %p, i32 1
  %q = select i1 %odd, ptr addrspace(3) %next, ptr addrspace(3) %p
  store i32 1, ptr addrspace(3) %p
  store i32 2, ptr addrspace(3) %q
  %x = load i32, ptr addrspace(3) %p
  ret i32 %x
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="1,1" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.y()
  %x = call i32 @twice(ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @tile, i32 32), i32 %group)
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %x, ptr addrspace(1) %mine
  ret void
}
