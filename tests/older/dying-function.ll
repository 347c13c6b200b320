; llc 19 crashes when its own passes delete the last call of an internal function.
; RUN: OPTIMISED_ONLY=1 older %s
; RUN: lds-opt rewrite %s --mcpu gfx942 --emit-for 19 | grep 'llvm.compiler.used = .*\[ptr @nothing\]'
target triple = "amdgcn-amd-amdhsa"

@flag = internal addrspace(3) global i32 poison

define internal void @nothing() nounwind willreturn memory(none) {
  ret void
}

; The back end removes this one itself, so it may not be kept.
define internal void @foreign() nounwind willreturn memory(none) "target-features"="+gfx10-insts" {
  ret void
}

define internal void @0() {
  store i32 1, ptr addrspace(3) @flag
  ret void
}

define amdgpu_kernel void @k() {
  call void @nothing()
  call void @foreign()
  call void @0()
  ret void
}
