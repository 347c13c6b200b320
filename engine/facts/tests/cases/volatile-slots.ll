target triple = "amdgcn-amd-amdhsa"

; The id is found again in a volatile slot.
; ? samples k 64 tile => 1 of 64 lanes 16 apart
@tile = internal addrspace(3) global [256 x i32] poison

define amdgpu_kernel void @k() {
  %slot = alloca i32, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  store volatile i32 %id, ptr addrspace(5) %slot
  %again = load volatile i32, ptr addrspace(5) %slot
  %p = getelementptr [4 x i32], ptr addrspace(3) @tile, i32 %again
  store i32 0, ptr addrspace(3) %p
  ret void
}
