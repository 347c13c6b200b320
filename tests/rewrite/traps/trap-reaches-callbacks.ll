; For LLVM, `llvm.trap` may call any function whose address is taken. Such a function cannot keep an unplaced variable.
; RUN: lds-opt rewrite %s --mcpu gfx942 -o %t.ll 2>&1 | FileCheck %s
; RUN: llc -mcpu=gfx942 -O0 %t.ll -o /dev/null && llc -mcpu=gfx942 %t.ll -o /dev/null
; CHECK: exported function `callback` uses LDS
target triple = "amdgcn-amd-amdhsa"

@own = internal addrspace(3) global i32 poison
@other = internal addrspace(3) global i32 poison
@hook = addrspace(1) global ptr @callback

define void @callback() {
  store volatile i32 1, ptr addrspace(3) @other
  ret void
}

define amdgpu_kernel void @k(i1 %fails) {
  store volatile i32 2, ptr addrspace(3) @own
  br i1 %fails, label %stop, label %end
stop:
  call void @llvm.trap()
  unreachable
end:
  ret void
}
