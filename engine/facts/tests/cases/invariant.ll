; A promise that bytes never change ties them to their variable.
target triple = "amdgcn-amd-amdhsa"

@promised = internal addrspace(3) global i32 poison
@laundered = internal addrspace(3) global i32 poison

;? escape promised => call in k, leaves k
;? escape laundered => none
define amdgpu_kernel void @k() {
  call ptr @llvm.invariant.start.p3(i64 4, ptr addrspace(3) @promised)
  call ptr addrspace(3) @llvm.launder.invariant.group.p3(ptr addrspace(3) @laundered)
  ret void
}
