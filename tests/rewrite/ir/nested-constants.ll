; Constant expressions and aggregates hold variables at any depth, also in phis with a repeated predecessor.
; RUN: for rules in default table hybrid pointer; do lowers %s %t.$rules.ll --rules $rules || exit; done
; RUN: FileCheck %s --implicit-check-not=@rows < %t.default.ll
; RUN: FileCheck %s --check-prefix=TABLE --implicit-check-not=@rows < %t.table.ll

; CHECK: %p = phi ptr [ addrspacecast (ptr addrspace(3) getelementptr
; TABLE: %p = phi ptr [ [[SAME:%[0-9]+]], %entry ], [ [[SAME]], %entry ]
target triple = "amdgcn-amd-amdhsa"

@rows = internal addrspace(3) global [4 x [4 x i32]] poison

define internal void @f(ptr addrspace(1) %out, i32 %i) noinline {
entry:
  %low = and i32 %i, 3
  switch i32 %low, label %other [ i32 0, label %join
                                  i32 1, label %join ]
other:
  %inner = extractvalue { i8, [1 x ptr] } { i8 0, [1 x ptr] [ptr addrspacecast (ptr addrspace(3) @rows to ptr)] }, 1, 0
  br label %join
join:
  %p = phi ptr [ addrspacecast (ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @rows, i32 5) to ptr), %entry ],
               [ addrspacecast (ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @rows, i32 5) to ptr), %entry ],
               [ %inner, %other ]
  store i32 1, ptr addrspace(3) inttoptr (i32 add (i32 ptrtoint (ptr addrspace(3) @rows to i32), i32 20) to ptr addrspace(3))
  store i32 %i, ptr %p
  %x = load i32, ptr getelementptr (i8, ptr addrspacecast (ptr addrspace(3) @rows to ptr), i64 20)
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
