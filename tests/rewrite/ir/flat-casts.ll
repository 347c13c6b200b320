; A flat pointer to the variable at address 0 is not null.
; RUN: for rules in default table hybrid pointer; do lowers %s %t.$rules.ll --rules $rules || exit; done
target triple = "amdgcn-amd-amdhsa"

@v = internal addrspace(3) global [4 x i32] poison

define internal i32 @bump(ptr %p) noinline {
  %none = icmp eq ptr %p, null
  br i1 %none, label %skip, label %add
add:
  %old = atomicrmw add ptr %p, i32 1 monotonic
  ret i32 %old
skip:
  ret i32 -1
}

define internal void @f(ptr addrspace(1) %out, i32 %i) noinline {
  store i32 %i, ptr addrspace(3) @v
  %x = call i32 @bump(ptr noundef nonnull dereferenceable(4) addrspacecast (ptr addrspace(3) @v to ptr))
  store i32 %x, ptr addrspace(1) %out
  ret void
}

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
