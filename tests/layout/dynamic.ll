; Dynamic LDS cannot grow. Without a promise the map is switched off in a launch whose bytes it would leave.
; RUN: env LAUNCH='--dynamic-lds 1024' lays-out %s %t.promise swizzle --dynamic-lds 1024 --promise-launch
; RUN: env LAUNCH='--dynamic-lds 1024' lays-out %s %t.hint swizzle,swap-words --dynamic-lds 1024
; RUN: for bytes in 260 264 300 384; do for out in %t.hint.swizzle.ll %t.hint.swap-words.ll %t.hint.swizzle.O2.ll; do \
; RUN:   lds-opt verify %s $out --mcpu gfx942 --strict --dynamic-lds $bytes && \
; RUN:   lds-opt races $out --mcpu gfx942 --strict --dynamic-lds $bytes || exit; \
; RUN: done; done
; DEFINE: %{refused} = exits 1 lds-opt rewrite %s --mcpu gfx942 --with %S/inputs/maps.ldsr --param
; RUN: %{refused} map=pad --dynamic-lds 1024 --promise-launch | grep 'cannot grow'
; RUN: %{refused} map=pad | grep 'cannot grow'
; RUN: %{refused} map=swizzle --dynamic-lds 260 | grep 'blocks of 128'
target triple = "amdgcn-amd-amdhsa"
@before = internal addrspace(3) global [32 x i32] poison, align 4
@words = external addrspace(3) global [0 x i32], align 16
; It names the same bytes.
@floats = external addrspace(3) global [0 x float], align 4

define internal float @get(i32 %i) noinline {
  %p = getelementptr float, ptr addrspace(3) @floats, i32 %i
  %x = load float, ptr addrspace(3) %p
  ret float %x
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %low = and i32 %id, 31
  %own = getelementptr i32, ptr addrspace(3) @before, i32 %low
  store i32 5, ptr addrspace(3) %own
  %next = add i32 %id, 1
  %p = getelementptr i32, ptr addrspace(3) @words, i32 %next
  store i32 %id, ptr addrspace(3) %p
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %other = sub i32 64, %id
  %x = call float @get(i32 %other)
  %bits = bitcast float %x to i32
  %y = load i32, ptr addrspace(3) %own
  %sum = add i32 %bits, %y
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %mine
  ret void
}
