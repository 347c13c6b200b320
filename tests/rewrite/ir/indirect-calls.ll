; Each target of an indirect call finds its variable, and the kernel id passes through the call.
; RUN: for rules in default table hybrid pointer; do lowers %s %t.$rules.ll --rules $rules || exit; done
; RUN: not grep amdgpu-no-lds-kernel-id %t.table.ll
target triple = "amdgcn-amd-amdhsa"

@a = internal addrspace(3) global [4 x i32] poison
@b = internal addrspace(3) global [8 x i32] poison
@handlers = internal addrspace(4) constant [2 x ptr] [ptr @first, ptr @second]

define internal i32 @first(i32 %x) #0 {
  store i32 %x, ptr addrspace(3) @a
  %y = load volatile i32, ptr addrspace(3) @a
  ret i32 %y
}

define internal i32 @second(i32 %x) #0 {
  store i32 2, ptr addrspace(3) @b
  %y = load volatile i32, ptr addrspace(3) @b
  ret i32 %y
}

define internal void @f(ptr addrspace(1) %out, i32 %i) #0 {
  %bit = and i32 %i, 1
  %slot = getelementptr ptr, ptr addrspace(4) @handlers, i32 %bit
  %handler = load ptr, ptr addrspace(4) %slot
  %x = call i32 %handler(i32 %i) #0
  store i32 %x, ptr addrspace(1) %out
  ret void
}

attributes #0 = { noinline "amdgpu-no-lds-kernel-id" }

@own = internal addrspace(3) global [64 x i32] poison, align 256

define amdgpu_kernel void @plain(ptr addrspace(1) %out, i32 %i) #9 {
  call void @f(ptr addrspace(1) %out, i32 %i)
  ret void
}

define amdgpu_kernel void @padded(ptr addrspace(1) %out, i32 %i) #9 {
  store i32 %i, ptr addrspace(3) @own
  call void @f(ptr addrspace(1) %out, i32 %i)
  %kept = load i32, ptr addrspace(3) @own
  %next = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %kept, ptr addrspace(1) %next
  ret void
}

attributes #9 = { "amdgpu-flat-work-group-size"="1,1" }
