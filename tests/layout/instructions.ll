; What a map leaves whole stays wide, and a constant that it keeps goes into the `offset:` field.
; RUN: lays-out %s %t wide-swizzle,wide-pad
; RUN: FileCheck %s --check-prefixes CHECK,SWIZZLE < %t.wide-swizzle.s
; RUN: FileCheck %s --check-prefixes CHECK,PAD < %t.wide-pad.s
; CHECK: ds_write_b128 [[TO:v[0-9]+]],
; SWIZZLE: ds_write_b128 [[TO]], {{.*}} offset:1024
; PAD: ds_write_b128 [[TO]], {{.*}} offset:1152
; CHECK: ds_read_b128 {{.*}}, [[FROM:v[0-9]+]]
; SWIZZLE: ds_read_b128 {{.*}}, [[FROM]] offset:1024
; PAD: ds_read_b128 {{.*}}, [[FROM]] offset:1152
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [128 x <4 x i32>] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) "amdgpu-flat-work-group-size"="64,64" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %id
  %v = load <4 x i32>, ptr addrspace(1) %from
  %w = mul <4 x i32> %v, %v
  %p = getelementptr inbounds <4 x i32>, ptr addrspace(3) @tile, i32 %id
  %p.far = getelementptr inbounds <4 x i32>, ptr addrspace(3) %p, i32 64
  store <4 x i32> %v, ptr addrspace(3) %p
  store <4 x i32> %w, ptr addrspace(3) %p.far
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %other = xor i32 %id, 9
  %far = add i32 %other, 64
  %q = getelementptr inbounds <4 x i32>, ptr addrspace(3) @tile, i32 %other
  %q.far = getelementptr inbounds <4 x i32>, ptr addrspace(3) @tile, i32 %far
  %x = load <4 x i32>, ptr addrspace(3) %q
  %y = load <4 x i32>, ptr addrspace(3) %q.far
  %sum = add <4 x i32> %x, %y
  %mine = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %id
  store <4 x i32> %sum, ptr addrspace(1) %mine
  ret void
}
