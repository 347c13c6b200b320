; Where no layout is better than LLVM's, the machine code is LLVM's: the order of the variables, the scalar
; load, and the arithmetic on addresses.
; RUN: lds-opt rewrite %s | llc | sed -n '/^k:/,/s_endpgm/p' > %t.ours
; RUN: opt -passes=amdgpu-lower-module-lds %s | llc | sed -n '/^k:/,/s_endpgm/p' | diff - %t.ours
; RUN: FileCheck %s < %t.ours

; CHECK-NOT: global_load
; CHECK: ds_write
target triple = "amdgcn-amd-amdhsa"

@z = internal addrspace(3) global [257 x float] poison, align 4
@y = internal addrspace(3) global [257 x float] poison, align 4
@x = internal addrspace(3) global [300 x float] poison, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n) "target-cpu"="gfx942" {
  %uniform = load float, ptr addrspace(1) %in
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at.x = getelementptr inbounds float, ptr addrspace(3) @x, i32 %id
  %at.y = getelementptr inbounds float, ptr addrspace(3) @y, i32 %id
  %at.z = getelementptr inbounds float, ptr addrspace(3) @z, i32 %id
  store float %uniform, ptr addrspace(3) %at.x
  store float %uniform, ptr addrspace(3) %at.y
  store float %uniform, ptr addrspace(3) %at.z
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %a = load float, ptr addrspace(3) @z
  %b = load float, ptr addrspace(3) getelementptr inbounds (i8, ptr addrspace(3) @z, i32 4)
  %far = getelementptr inbounds float, ptr addrspace(3) getelementptr inbounds (i8, ptr addrspace(3) @y, i32 68), i32 %n
  %c = load float, ptr addrspace(3) %far
  %ab = fadd float %a, %b
  %sum = fadd float %ab, %c
  store float %sum, ptr addrspace(1) %out
  ret void
}
