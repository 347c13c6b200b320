; A pointer that may be in either of two variables. They take one map, though their sizes differ.
; RUN: lays-out %s %t swizzle,pad,odd-pad,swap-bytes
target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [64 x i32] poison, align 16
@b = internal addrspace(3) global [128 x i32] poison, align 16

define amdgpu_kernel void @selects(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %far = add i32 %id, 64
  %pa = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %id
  %pb = getelementptr inbounds i32, ptr addrspace(3) @b, i32 %far
  store i32 %id, ptr addrspace(3) %pa
  store i32 %far, ptr addrspace(3) %pb
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %odd = trunc i32 %id to i1
  ; One past the end of a variable may be the start of the other.
  %end = select i1 %odd, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @a, i32 64), ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @b, i32 128)
  %back = xor i32 %id, -1
  %p = getelementptr inbounds i32, ptr addrspace(3) %end, i32 %back
  %x = load i32, ptr addrspace(3) %p
  %either = select i1 %odd, ptr addrspace(3) %pb, ptr addrspace(3) %pa
  %y = load i32, ptr addrspace(3) %either
  %high = shl i32 %y, 8
  %both = or i32 %x, %high
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %both, ptr addrspace(1) %mine
  ret void
}

define amdgpu_kernel void @double_buffer(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %start = getelementptr i32, ptr addrspace(3) @a, i32 %id
  store i32 %id, ptr addrspace(3) %start
  %other = xor i32 %id, 37
  br label %step
step:
  %from = phi ptr addrspace(3) [ @a, %entry ], [ %to, %step ]
  %to = phi ptr addrspace(3) [ @b, %entry ], [ %from, %step ]
  %i = phi i32 [ 0, %entry ], [ %next, %step ]
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %p = getelementptr inbounds i32, ptr addrspace(3) %from, i32 %other
  %x = load i32, ptr addrspace(3) %p
  %y = mul i32 %x, 3
  %q = getelementptr inbounds i32, ptr addrspace(3) %to, i32 %id
  store i32 %y, ptr addrspace(3) %q
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %step, label %done
done:
  %last = getelementptr i32, ptr addrspace(3) @b, i32 %id
  %z = load i32, ptr addrspace(3) %last
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %z, ptr addrspace(1) %mine
  ret void
}
