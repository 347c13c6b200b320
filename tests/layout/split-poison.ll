; A vector with a poison element. Splitting its load or its store must not spread that to the other elements.
; RUN: lays-out %s %t swap-words
; A cast of the whole vector to one integer is poison if any element is.
; RUN: not grep -E 'bitcast <4 x i32> %v to i128' %t.swap-words.ll
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [64 x <4 x i32>] poison, align 16

define amdgpu_kernel void @stored(ptr addrspace(1) %out, i32 %n) "amdgpu-flat-work-group-size"="64,64" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr <4 x i32>, ptr addrspace(3) @tile, i32 %id
  %v = insertelement <4 x i32> poison, i32 %id, i32 1
  store <4 x i32> %v, ptr addrspace(3) %p
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %other = xor i32 %id, 1
  %q = getelementptr <4 x i32>, ptr addrspace(3) @tile, i32 %other, i32 1
  %x = load i32, ptr addrspace(3) %q
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %x, ptr addrspace(1) %mine
  ret void
}

define amdgpu_kernel void @loaded(ptr addrspace(1) %out, i32 %n) "amdgpu-flat-work-group-size"="64,64" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr <4 x i32>, ptr addrspace(3) @tile, i32 %id
  %second = getelementptr i32, ptr addrspace(3) %p, i32 1
  %shifted = shl i32 %id, 32
  store i32 %id, ptr addrspace(3) %p
  store i32 %shifted, ptr addrspace(3) %second
  %v = load <2 x i32>, ptr addrspace(3) %p
  %x = extractelement <2 x i32> %v, i32 0
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %x, ptr addrspace(1) %mine
  ret void
}
