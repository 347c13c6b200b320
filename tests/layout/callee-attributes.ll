; What a callee promises of its pointer is untrue of the mapped address, and a later -O2 would act on it.
; RUN: lays-out %s %t swizzle,pad,swap-words
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [128 x i32] poison, align 16

define internal void @put(ptr addrspace(3) noalias writeonly captures(none) dereferenceable(4) initializes((0, 4)) %p, i32 %x) noinline nounwind willreturn memory(argmem: write) {
  store i32 %x, ptr addrspace(3) %p
  ret void
}

define internal i32 @get(ptr addrspace(3) noalias readonly captures(none) dereferenceable(4) %p) noinline nounwind willreturn memory(argmem: read) {
  %x = load i32, ptr addrspace(3) %p
  ret i32 %x
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="1,1" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr i32, ptr addrspace(3) @tile, i32 32
  %second = getelementptr i32, ptr addrspace(3) @tile, i32 33
  store i32 1, ptr addrspace(3) %first
  store i32 2, ptr addrspace(3) %second
  call void @put(ptr addrspace(3) writeonly initializes((0, 4)) %first, i32 3) memory(argmem: write)
  %a = load i32, ptr addrspace(3) %first
  %b = load i32, ptr addrspace(3) %second
  store i32 4, ptr addrspace(3) %second
  %c = call i32 @get(ptr addrspace(3) %second)
  store i32 5, ptr addrspace(3) %second
  %d = call i32 @get(ptr addrspace(3) %second)
  %v0 = insertelement <4 x i32> poison, i32 %a, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %b, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %c, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %d, i32 3
  %mine = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %id
  store <4 x i32> %v3, ptr addrspace(1) %mine
  ret void
}
