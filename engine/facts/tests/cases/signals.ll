; A load from one address gives all waves one value, unless they can take turns.
target triple = "amdgcn-amd-amdhsa"

@a = internal addrspace(3) global i32 poison
@b = internal addrspace(3) global i32 poison

declare void @unknown() nocallback
declare void @quiet() nocallback nosync willreturn

define internal void @lock(ptr addrspace(1) %p) {
  br label %wait
wait:
  %old = cmpxchg ptr addrspace(1) %p, i32 0, i32 1 acquire acquire
  %won = extractvalue { i32, i1 } %old, 1
  br i1 %won, label %done, label %wait
done:
  ret void
}

define internal void @either(i1 %c) {
  br i1 %c, label %yes, label %no
yes:
  store i32 0, ptr addrspace(3) @a
  ret void
no:
  store i32 0, ptr addrspace(3) @b
  ret void
}

;? clash alone => none
define amdgpu_kernel void @alone(ptr addrspace(1) %p, ptr addrspace(1) %ticket) {
  %c = load i1, ptr addrspace(1) %ticket
  call void @either(i1 %c)
  ret void
}

;? clash counting => none
define amdgpu_kernel void @counting(ptr addrspace(1) %p, ptr addrspace(1) %ticket) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  %c = load i1, ptr addrspace(1) %ticket
  call void @either(i1 %c)
  ret void
}

;? clash quiet_call => none
define amdgpu_kernel void @quiet_call(ptr addrspace(1) %p, ptr addrspace(1) %ticket) {
  call void @quiet()
  %c = load i1, ptr addrspace(1) %ticket
  call void @either(i1 %c)
  ret void
}

;? clash waiting => none
define amdgpu_kernel void @waiting(ptr addrspace(1) %p, ptr addrspace(1) %ticket) {
  call void @llvm.amdgcn.s.waitcnt(i32 0)
  %c = load i1, ptr addrspace(1) %ticket
  call void @either(i1 %c)
  ret void
}

;? clash acquiring => a store in either
define amdgpu_kernel void @acquiring(ptr addrspace(1) %p, ptr addrspace(1) %ticket) {
  %turn = load atomic i32, ptr addrspace(1) %p acquire, align 4
  store i32 %turn, ptr addrspace(1) %p
  %c = load i1, ptr addrspace(1) %ticket
  call void @either(i1 %c)
  ret void
}

;? clash polling => a store in either
define amdgpu_kernel void @polling(ptr addrspace(1) %p, ptr addrspace(1) %ticket) {
  %turn = load volatile i32, ptr addrspace(1) %p
  store i32 %turn, ptr addrspace(1) %p
  %c = load i1, ptr addrspace(1) %ticket
  call void @either(i1 %c)
  ret void
}

;? clash locking => a store in either
define amdgpu_kernel void @locking(ptr addrspace(1) %p, ptr addrspace(1) %ticket) {
  call void @lock(ptr addrspace(1) %p)
  %c = load i1, ptr addrspace(1) %ticket
  call void @either(i1 %c)
  ret void
}

;? clash unknown_call => a store in either
define amdgpu_kernel void @unknown_call(ptr addrspace(1) %p, ptr addrspace(1) %ticket) {
  call void @unknown()
  %c = load i1, ptr addrspace(1) %ticket
  call void @either(i1 %c)
  ret void
}

;? clash assembly => a store in either
define amdgpu_kernel void @assembly(ptr addrspace(1) %p, ptr addrspace(1) %ticket) {
  call void asm sideeffect "s_sleep 1", ""()
  %c = load i1, ptr addrspace(1) %ticket
  call void @either(i1 %c)
  ret void
}

;? clash unknown_intrinsic => a store in either
define amdgpu_kernel void @unknown_intrinsic(ptr addrspace(1) %p, ptr addrspace(1) %ticket) {
  %turn = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.add.i32(i32 1, ptr addrspace(8) poison, i32 0, i32 0, i32 0)
  %c = load i1, ptr addrspace(1) %ticket
  call void @either(i1 %c)
  ret void
}

;? clash constant_memory => none
define amdgpu_kernel void @constant_memory(ptr addrspace(1) %p, ptr addrspace(4) %ticket) {
  call void @lock(ptr addrspace(1) %p)
  %c = load i1, ptr addrspace(4) %ticket
  call void @either(i1 %c)
  ret void
}

;? clash frozen => a store in either
define amdgpu_kernel void @frozen() {
  %c = freeze i1 poison
  call void @either(i1 %c)
  ret void
}
