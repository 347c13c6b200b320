; Functions that call each other share one copy of their variable.
; RUN: for rules in default table hybrid pointer; do lowers %s %t.$rules.ll --rules $rules || exit; done
target triple = "amdgcn-amd-amdhsa"

@sums = internal addrspace(3) global [2 x i32] poison

define internal void @down(i32 %n) noinline {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %exit, label %more
more:
  call void @add(i32 %n)
  br label %exit
exit:
  ret void
}

define internal void @add(i32 %n) noinline {
  %less = sub i32 %n, 1
  call void @down(i32 %less)
  %old = atomicrmw add ptr addrspace(3) @sums, i32 %n monotonic
  ret void
}

define internal void @f(ptr addrspace(1) %out, i32 %i) noinline {
  store i32 %i, ptr addrspace(3) @sums
  call void @down(i32 5)
  %x = load i32, ptr addrspace(3) @sums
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
