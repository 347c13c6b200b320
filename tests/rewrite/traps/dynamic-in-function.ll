; A function that names a variable without a size gets address 0, also once a table has been folded.
; RUN: for rules in default table hybrid pointer; do lowers %s %t.$rules.ll --rules $rules || exit; done
; RUN: FileCheck %s --implicit-check-not=ptrtoint --implicit-check-not=@v < %t.default.ll
; RUN: llc -mcpu=gfx942 < %t.default.ll | grep -c hidden_dynamic_lds_size | grep -x 2

; CHECK-DAG: "amdgpu-lds-size"="0,0"
; CHECK-DAG: "amdgpu-lds-size"="256,256"
target triple = "amdgcn-amd-amdhsa"

@v = external addrspace(3) global [0 x i32]

define internal void @f(ptr addrspace(1) %out, i32 %i) noinline {
  store i32 3, ptr addrspace(3) @v
  %x = load volatile i32, ptr addrspace(3) @v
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
