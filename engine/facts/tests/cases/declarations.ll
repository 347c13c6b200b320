; Declarations that can hold no barrier, and those that can.
target triple = "amdgcn-amd-amdhsa"

@a = internal addrspace(3) global [256 x i32] poison
@b = internal addrspace(3) global [256 x i32] poison

define internal void @sync() {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

declare void @pure() convergent memory(none)
declare void @lone() nosync willreturn nocallback
declare void @reader() convergent memory(read) nocallback
declare void @ending() nosync nocallback
declare void @caller() nosync willreturn

@hook = addrspace(1) global ptr @callback

define internal void @callback() {
  store i32 0, ptr addrspace(3) @a
  ret void
}

;? clash calls_pure => none
define amdgpu_kernel void @calls_pure() {
  call void @pure()
  store i32 0, ptr addrspace(3) @a
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  ret void
}

;? clash calls_lone => none
define amdgpu_kernel void @calls_lone() {
  call void @lone()
  store i32 0, ptr addrspace(3) @a
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  ret void
}

;? clash calls_reader => a store in calls_reader
define amdgpu_kernel void @calls_reader() {
  call void @reader()
  store i32 0, ptr addrspace(3) @a
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  ret void
}

;? clash calls_ending => a store in calls_ending
define amdgpu_kernel void @calls_ending() {
  call void @ending()
  store i32 0, ptr addrspace(3) @a
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  ret void
}

;? clash calls_caller => a store in callback
define amdgpu_kernel void @calls_caller() {
  call void @caller()
  store i32 0, ptr addrspace(3) @a
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  ret void
}
