; Near misses for a rule with two clauses, and an address that escapes.
target triple = "amdgcn-amd-amdhsa"

declare void @look(ptr addrspace(5))

define amdgpu_kernel void @paired(ptr addrspace(1) %p) #0 {
  %copy = alloca [16 x i8], align 16, addrspace(5)
  call void @llvm.memcpy.p5.p1.i64(ptr addrspace(5) align 16 %copy, ptr addrspace(1) align 16 %p, i64 16, i1 false)
  call void @llvm.memcpy.p1.p5.i64(ptr addrspace(1) align 16 %p, ptr addrspace(5) align 16 %copy, i64 16, i1 false)
  ret void
}

define amdgpu_kernel void @shorter(ptr addrspace(1) %p) #0 {
  %copy = alloca [16 x i8], align 16, addrspace(5)
  call void @llvm.memcpy.p5.p1.i64(ptr addrspace(5) align 16 %copy, ptr addrspace(1) align 16 %p, i64 16, i1 false)
  call void @llvm.memcpy.p1.p5.i64(ptr addrspace(1) align 16 %p, ptr addrspace(5) align 16 %copy, i64 8, i1 false)
  ret void
}

define amdgpu_kernel void @seen(ptr addrspace(1) %p) #0 {
  %copy = alloca [16 x i8], align 16, addrspace(5)
  call void @llvm.memcpy.p5.p1.i64(ptr addrspace(5) align 16 %copy, ptr addrspace(1) align 16 %p, i64 16, i1 false)
  call void @look(ptr addrspace(5) %copy)
  call void @llvm.memcpy.p1.p5.i64(ptr addrspace(1) align 16 %p, ptr addrspace(5) align 16 %copy, i64 16, i1 false)
  ret void
}

define void @callable(ptr addrspace(1) %p, ptr addrspace(1) %q) #0 {
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) %p, ptr addrspace(1) %q, i64 16, i1 false)
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,256" }
