target triple = "amdgcn-amd-amdhsa"

declare void @escape(ptr)

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n, i1 %c) {
entry:
  %array = alloca [8 x i32], addrspace(5)
  %copy = alloca [8 x i32], addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %array)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %copy)
  call void @llvm.memcpy.p5.p1.i64(ptr addrspace(5) align 4 %array, ptr addrspace(1) align 4 %out, i64 32, i1 false)
  call void @llvm.memset.p5.i32(ptr addrspace(5) %copy, i8 0, i32 32, i1 false)
  %end = getelementptr inbounds i32, ptr addrspace(5) %array, i32 %n
  br label %loop
loop:
  %p = phi ptr addrspace(5) [ %array, %entry ], [ %next, %loop ]
  %either = select i1 %c, ptr addrspace(5) %p, ptr addrspace(5) addrspacecast (ptr null to ptr addrspace(5))
  %old = atomicrmw add ptr addrspace(5) %either, i32 1 monotonic
  %flat = addrspacecast ptr addrspace(5) %p to ptr
  store i32 %old, ptr %flat
  call void @escape(ptr %flat)
  %next = getelementptr i8, ptr addrspace(5) %p, i32 4
  %more = icmp ne ptr addrspace(5) %next, %end
  br i1 %more, label %loop, label %exit
exit:
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %array)
  ret void
}
