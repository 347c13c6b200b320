; All dynamic variables name the same bytes, so a map on one is a map on all.
; RUN: lowers %s %t.ll --with swizzle --dynamic-lds 4096
; RUN: lds-opt explain %s --mcpu gfx942 --with swizzle --dynamic-lds 4096 --rule swizzle --outcome applied | grep swizzle
target triple = "amdgcn-amd-amdhsa"
@written = external addrspace(3) global [0 x i32], align 16
@read = external addrspace(3) global [0 x i32], align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="32,32" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr [32 x i32], ptr addrspace(3) @written, i32 %id
  store i32 %id, ptr addrspace(3) %p
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %x = load i32, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @read, i32 96)
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %x, ptr addrspace(1) %mine
  ret void
}
