; When one variable holds a value while the other is accessed.
target triple = "amdgcn-amd-amdhsa"

@a = internal addrspace(3) global i32 poison
@b = internal addrspace(3) global i32 poison

define internal void @sync() {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

;? clash interleaved => b store in interleaved
define amdgpu_kernel void @interleaved() {
  store i32 0, ptr addrspace(3) @a
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  load i32, ptr addrspace(3) @a
  ret void
}

;? clash carried => b store in carried
define amdgpu_kernel void @carried(i1 %c) {
  br label %loop
loop:
  load i32, ptr addrspace(3) @a
  store i32 0, ptr addrspace(3) @a
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  br i1 %c, label %loop, label %end
end:
  ret void
}

;? clash loop_each => none
define amdgpu_kernel void @loop_each(i1 %c) {
  br label %first
first:
  store i32 0, ptr addrspace(3) @a
  call void @sync()
  load i32, ptr addrspace(3) @a
  call void @sync()
  br i1 %c, label %first, label %second
second:
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  load i32, ptr addrspace(3) @b
  call void @sync()
  br i1 %c, label %second, label %end
end:
  ret void
}

define internal void @phase_a() {
  store i32 0, ptr addrspace(3) @a
  call void @sync()
  load i32, ptr addrspace(3) @a
  call void @sync()
  ret void
}

define internal void @phase_b() {
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  load i32, ptr addrspace(3) @b
  call void @sync()
  ret void
}

;? clash calls => none
define amdgpu_kernel void @calls() {
  call void @phase_a()
  call void @phase_b()
  ret void
}

;? clash called_again => none
define amdgpu_kernel void @called_again() {
  call void @phase_a()
  call void @phase_b()
  call void @phase_a()
  ret void
}

define internal void @recurse(i1 %c) {
  br i1 %c, label %again, label %end
again:
  store i32 0, ptr addrspace(3) @a
  call void @sync()
  call void @recurse(i1 %c)
  load i32, ptr addrspace(3) @a
  call void @sync()
  ret void
end:
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  ret void
}

;? clash recursion => b store in recurse
define amdgpu_kernel void @recursion(i1 %c) {
  call void @recurse(i1 %c)
  ret void
}

;? clash one_copy => b call in one_copy
define amdgpu_kernel void @one_copy() {
  call void @llvm.memcpy.p3.p3.i32(ptr addrspace(3) @a, ptr addrspace(3) @b, i32 4, i1 false)
  ret void
}

;? clash dma => a call in dma
define amdgpu_kernel void @dma() {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) null, ptr addrspace(3) @a, i32 4, i32 0, i32 0)
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  ret void
}

;? clash either => a store in either
define amdgpu_kernel void @either(i1 %c) {
  %p = select i1 %c, ptr addrspace(3) @a, ptr addrspace(3) null
  store i32 0, ptr addrspace(3) %p
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  ret void
}
