; A placed variable takes its aliases, its list entries and OpenMP's unread references with it.
; RUN: for rules in default table hybrid pointer; do lowers %s %t.$rules.ll --rules $rules || exit; done
; RUN: FileCheck %s --implicit-check-not=@v --implicit-check-not=@tail --implicit-check-not=@llvm.used < %t.table.ll

; CHECK: @llvm.compiler.used = appending addrspace(1) global [1 x ptr] [{{.*}}@stays
target triple = "amdgcn-amd-amdhsa"

@v = internal addrspace(3) global [4 x i32] poison
@tail = internal alias i32, getelementptr (i32, ptr addrspace(3) @v, i32 3)
@"v$ref" = internal addrspace(1) constant ptr addrspacecast (ptr addrspace(3) @v to ptr)
@stays = internal addrspace(1) global i32 0
@llvm.used = appending addrspace(1) global [1 x ptr] [ptr addrspacecast (ptr addrspace(3) @v to ptr)], section "llvm.metadata"
@llvm.compiler.used = appending addrspace(1) global [3 x ptr] [
  ptr addrspacecast (ptr addrspace(1) @"v$ref" to ptr),
  ptr addrspacecast (ptr addrspace(3) @tail to ptr),
  ptr addrspacecast (ptr addrspace(1) @stays to ptr)], section "llvm.metadata"

@f = internal alias void (ptr addrspace(1), i32), ptr @body

define internal void @body(ptr addrspace(1) %out, i32 %i) noinline {
  store i32 %i, ptr addrspace(3) @tail
  %x = load volatile i32, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @v, i32 3)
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
