; What LLVM 19 wrote goes back to it as it was, although LLVM 22 reads it otherwise.
; RUN: lds-opt rewrite %s --emit-for 19 -o %t.ll && FileCheck %s < %t.ll
; RUN: llc-19 < %t.ll | FileCheck %s --check-prefix=CODE --implicit-check-not=cmpswap
; CHECK: call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc{{.*}} i16 0, i32 %
; CHECK: call float @llvm.amdgcn.global.atomic.fadd.f32
; CHECK: "target-cpu"="gfx940"
; CODE: buffer_store_dword
; CODE: global_atomic_add_f32

; For LLVM 22, the processor is gfx942, and the size of the buffer has 64 bits.
; RUN: lds-opt rewrite %s -o %t.ll && FileCheck %s --check-prefix=OWN < %t.ll
; RUN: llc < %t.ll 2>&1 | not grep 'not a recognized'
; OWN: @llvm.amdgcn.make.buffer.rsrc.p8.p1({{.*}} i16 0, i64 %
; OWN: "target-cpu"="gfx942"

; A reader after LLVM 21 may have either form of the intrinsic, so it gets the descriptor's bits.
; RUN: lds-opt rewrite %t.ll --emit-for 21 -o %t.21.ll && not grep make.buffer %t.21.ll
; RUN: lds-opt verify %s %t.21.ll --strict
; RUN: older %t.ll

; The reader of bitcode turns the attribute into notes, which LLVM 19 does not look at.
; RUN: llvm-as-19 %s -o %t.bc && lds-opt rewrite %t.bc --emit-for 19 | grep '"amdgpu-unsafe-fp-atomics"="true"'
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [64 x i32] poison

declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p1(ptr addrspace(1), i16, i32, i32)
declare float @llvm.amdgcn.global.atomic.fadd.f32.p1.f32(ptr addrspace(1), float)

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %sum, i32 %n) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  store volatile i32 %id, ptr addrspace(3) %mine
  %value = load volatile i32, ptr addrspace(3) %mine
  %size = or i32 %n, 128
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p1(ptr addrspace(1) %out, i16 0, i32 %size, i32 159744)
  %offset = shl i32 %id, 2
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %value, ptr addrspace(8) %buffer, i32 %offset, i32 0, i32 0)
  %at = getelementptr float, ptr addrspace(1) %sum, i32 %id
  %old = call float @llvm.amdgcn.global.atomic.fadd.f32.p1.f32(ptr addrspace(1) %at, float 1.0)
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" "amdgpu-unsafe-fp-atomics"="true" "target-cpu"="gfx940" }
