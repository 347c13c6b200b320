; In LLVM 19's spelling. llvm19.bc is this file from `llvm-as-19 < llvm19.ll`.
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@v = internal addrspace(3) global [4 x i32] undef

declare void @llvm.lifetime.start.p5(i64, ptr addrspace(5) nocapture)
declare i32 @llvm.amdgcn.atomic.inc.i32.p3(ptr addrspace(3) nocapture, i32, i32, i32, i1)

define internal i32 @f() noinline {
  store i32 1, ptr addrspace(3) @v
  %old = call i32 @llvm.amdgcn.atomic.inc.i32.p3(ptr addrspace(3) @v, i32 9, i32 0, i32 0, i1 false)
  ret i32 %old
}

define amdgpu_kernel void @k(ptr addrspace(1) nocapture %out) "amdgpu-flat-work-group-size"="1,1" {
  %local = alloca i32, addrspace(5)
  call void @llvm.lifetime.start.p5(i64 4, ptr addrspace(5) %local)
  %x = call i32 @f()
  store i32 %x, ptr addrspace(1) %out
  ret void
}
