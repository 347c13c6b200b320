; RUN: lds-opt profile %s --group-size 64 --dynamic-lds 512 --format json --strict > %t.json
; RUN: %S/inputs/show.py name variables.0.name variables.0.bank_conflicts variables.1.name variables.1.bank_conflicts \
; RUN:   < %t.json | FileCheck %s --match-full-lines

; Every way to find a variable gives it its name.
; RUN: for rules in table module pointer; do lds-opt profile %s --rules $rules --group-size 64 --format json --strict \
; RUN:   | %S/inputs/show.py name variables.0.name variables.0.bank_conflicts variables.1.name variables.1.bank_conflicts \
; RUN:   | FileCheck %s --match-full-lines || exit; done
target triple = "amdgcn-amd-amdhsa"

@own = internal addrspace(3) global [256 x i32] poison
@common = internal addrspace(3) global [256 x i32] poison
@dynamic = external addrspace(3) global [0 x i32]

define internal void @leaf(i32 %lane) noinline #0 {
  %element = getelementptr [4 x i32], ptr addrspace(3) @common, i32 %lane
  store i32 1, ptr addrspace(3) %element
  ret void
}

; CHECK: static common 6 own 2
define amdgpu_kernel void @static() #0 {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %element = getelementptr [2 x i32], ptr addrspace(3) @own, i32 %lane
  store i32 1, ptr addrspace(3) %element
  call void @leaf(i32 %lane)
  ret void
}

; CHECK-NEXT: launched common 6 dynamic 2
define amdgpu_kernel void @launched() #0 {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %element = getelementptr [2 x i32], ptr addrspace(3) @dynamic, i32 %lane
  store i32 1, ptr addrspace(3) %element
  call void @leaf(i32 %lane)
  ret void
}

; CHECK-NEXT: passed common 6 argument 0 2
define amdgpu_kernel void @passed(ptr addrspace(3) %local) #0 {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %element = getelementptr [2 x i32], ptr addrspace(3) %local, i32 %lane
  store i32 1, ptr addrspace(3) %element
  call void @leaf(i32 %lane)
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }
