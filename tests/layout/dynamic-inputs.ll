; A callee that maps dynamic LDS reads the dispatch packet, which its kernels have said they do not need. Each kernel
; has a frame of its own size before the dynamic bytes.
; RUN: env LAUNCH='--dynamic-lds 256' lays-out %s %t swizzle --dynamic-lds 256
; RUN: not grep amdgpu-no-dispatch-ptr %t.swizzle.ll
; RUN: lds-opt verify %s %t.swizzle.ll --mcpu gfx942 --strict --dynamic-lds 260
target triple = "amdgcn-amd-amdhsa"
@small = internal addrspace(3) global i32 poison, align 4
@rest = external addrspace(3) global [0 x i32], align 16

define internal i32 @swap(i32 %id) noinline convergent "amdgpu-no-dispatch-ptr" {
  %p = getelementptr i32, ptr addrspace(3) @rest, i32 %id
  store i32 %id, ptr addrspace(3) %p
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %other = xor i32 %id, 33
  %q = getelementptr i32, ptr addrspace(3) @rest, i32 %other
  %x = load i32, ptr addrspace(3) %q
  ret i32 %x
}

define amdgpu_kernel void @bare(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-dispatch-ptr" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = call i32 @swap(i32 %id)
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %x, ptr addrspace(1) %mine
  ret void
}

define amdgpu_kernel void @framed(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-dispatch-ptr" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 1, ptr addrspace(3) @small
  %x = call i32 @swap(i32 %id)
  %y = load i32, ptr addrspace(3) @small
  %sum = add i32 %x, %y
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %mine
  ret void
}
