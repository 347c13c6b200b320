; Each variable gets a scope beside those that its accesses had, so a read waits only for its own transfer.
; RUN: lds-opt rewrite %s --mcpu gfx942 -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: llc -mcpu=gfx942 < %s | FileCheck %s --check-prefix=ASM
; RUN: llc -mcpu=gfx942 < %t.ll | FileCheck %s --check-prefix=ASM

; CHECK: store i32 {{.*}} !alias.scope [[OUTPUT:![0-9]+]]
; CHECK: %x = load {{.*}} !noalias [[BOTH:![0-9]+]]
; CHECK: [[OUTPUT]] = !{[[OLD:![0-9]+]]}
; CHECK: [[BOTH]] = !{[[OLD]], !{{[0-9]+}}}

; ASM: vmcnt({{[12]}})
; ASM-NEXT: ds_read
; ASM: vmcnt(0)
; ASM-NEXT: ds_read
target triple = "amdgcn-amd-amdhsa"

@front = internal addrspace(3) global [64 x i32] poison
@back = internal addrspace(3) global [64 x i32] poison

define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %i) {
  store i32 0, ptr addrspace(1) %out, !alias.scope !0
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %in, ptr addrspace(3) @front, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %in, ptr addrspace(3) @back, i32 4, i32 0, i32 0)
  %p = getelementptr inbounds i32, ptr addrspace(3) @front, i32 %i
  %q = getelementptr inbounds i32, ptr addrspace(3) @back, i32 %i
  %x = load i32, ptr addrspace(3) %p, !noalias !0
  call void @llvm.amdgcn.wave.barrier()
  %y = load i32, ptr addrspace(3) %q
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

!0 = !{!1}
!1 = !{!"output", !2}
!2 = !{!"the program's"}
