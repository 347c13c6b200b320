; Atomic and volatile accesses move whole. A map that would tear or misalign one is refused.
; RUN: lays-out %s %t wide-swizzle,wide-pad,rotate
; RUN: grep 'load volatile i64' %t.wide-pad.ll
; DEFINE: %{refused} = exits 1 lds-opt rewrite %s --mcpu gfx942 --with %S/inputs/maps.ldsr --param
; RUN: %{refused} map=swap-words | grep 'tears an access of 8 bytes'
; RUN: %{refused} map=pad | grep 'offset 128 goes to 132'
target triple = "amdgcn-amd-amdhsa"
@bins = internal addrspace(3) global [64 x i64] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i64, ptr addrspace(3) @bins, i32 %id
  %wide = zext i32 %id to i64
  store atomic i64 %wide, ptr addrspace(3) %p syncscope("workgroup") monotonic, align 8
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %bin = and i32 %id, 51
  %q = getelementptr i64, ptr addrspace(3) @bins, i32 %bin
  %old = atomicrmw add ptr addrspace(3) %q, i64 %wide syncscope("workgroup") monotonic
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %swapped = cmpxchg ptr addrspace(3) %p, i64 %wide, i64 99 syncscope("workgroup") monotonic monotonic
  %x = load volatile i64, ptr addrspace(3) %p
  %mine = getelementptr i64, ptr addrspace(1) %out, i32 %id
  store i64 %x, ptr addrspace(1) %mine
  ret void
}
