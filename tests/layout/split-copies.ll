; Copies and fills that a map tears, with LDS on either side or on both.
; RUN: lays-out %s %t swizzle,wide-pad,odd-pad,swap-bytes
target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [64 x [24 x i8]] poison, align 8
@b = internal addrspace(3) global [64 x [48 x i8]] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) "amdgpu-flat-work-group-size"="64,64" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr [24 x i8], ptr addrspace(1) %in, i32 %id
  %pa = getelementptr [24 x i8], ptr addrspace(3) @a, i32 %id
  %pb = getelementptr [48 x i8], ptr addrspace(3) @b, i32 %id
  %byte = trunc i32 %id to i8
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) align 8 %pa, ptr addrspace(1) align 8 %from, i32 24, i1 false)
  call void @llvm.memset.p3.i32(ptr addrspace(3) align 16 %pb, i8 %byte, i32 48, i1 false)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %other = xor i32 %id, 42
  %qa = getelementptr [24 x i8], ptr addrspace(3) @a, i32 %other
  %inner = getelementptr i8, ptr addrspace(3) %pb, i32 4
  %tail = getelementptr i8, ptr addrspace(3) %pb, i32 36
  call void @llvm.memcpy.p3.p3.i32(ptr addrspace(3) align 4 %inner, ptr addrspace(3) align 8 %qa, i32 22, i1 false)
  call void @llvm.memcpy.p3.p3.i32(ptr addrspace(3) align 4 %tail, ptr addrspace(3) align 4 %inner, i32 12, i1 false)
  %to = getelementptr [48 x i8], ptr addrspace(1) %out, i32 %id
  %flat = addrspacecast ptr addrspace(3) %pb to ptr
  call void @llvm.memcpy.p1.p0.i64(ptr addrspace(1) align 16 %to, ptr align 16 %flat, i64 48, i1 false)
  ret void
}
