; Four waves pass ever new values through LDS, with a race in each trip, and never end.
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [256 x i32] poison

define amdgpu_kernel void @endless(ptr addrspace(1) %out) "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="256,256" {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mirror = xor i32 %id, 255
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  br label %loop
loop:
  %value = phi i32 [ %id, %entry ], [ %next, %loop ]
  store i32 %value, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %got = load i32, ptr addrspace(3) %far
  store volatile i32 %got, ptr addrspace(1) %result
  %next = add i32 %value, 1
  br label %loop
}
