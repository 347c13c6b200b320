; Pointers that go into callees and come out of them, from two kernels.
; RUN: lays-out %s %t swizzle,pad,rotate
; RUN: lays-out %s %t.table pad --rules table
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [128 x i32] poison, align 16
@spare = internal addrspace(3) global [80 x i32] poison, align 16

define internal void @put(ptr %p, i32 %x) noinline {
  store i32 %x, ptr %p
  ret void
}

define internal i32 @get(ptr addrspace(3) %p, i32 %i) noinline {
  %q = getelementptr inbounds i32, ptr addrspace(3) %p, i32 %i
  %x = load i32, ptr addrspace(3) %q
  ret i32 %x
}

define internal ptr addrspace(3) @slot(i32 %i) noinline {
  %p = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %i
  ret ptr addrspace(3) %p
}

define amdgpu_kernel void @one(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = call ptr addrspace(3) @slot(i32 %id)
  %flat = addrspacecast ptr addrspace(3) %p to ptr
  call void @put(ptr %flat, i32 %id)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %other = xor i32 %id, 33
  %x = call i32 @get(ptr addrspace(3) @tile, i32 %other)
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %x, ptr addrspace(1) %mine
  ret void
}

define amdgpu_kernel void @two(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64,64" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @spare, i32 %id
  store i32 7, ptr addrspace(3) %own
  %flat = getelementptr i32, ptr addrspacecast (ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @tile, i32 40) to ptr), i32 %id
  call void @put(ptr %flat, i32 %id)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %back = sub i32 0, %id
  %x = call i32 @get(ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @tile, i32 103), i32 %back)
  %y = load i32, ptr addrspace(3) %own
  %sum = add i32 %x, %y
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %mine
  ret void
}
