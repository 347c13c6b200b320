; Each kernel is held to its own processor's limit. Features and generic processors are understood.
; RUN: for cpu in gfx90a:xnack+ gfx942:sramecc+:xnack- gfx9-4-generic gfx10-3-generic gfx12-generic; do \
; RUN:   lds-opt rewrite %s --mcpu $cpu | FileCheck %s || exit; done
; RUN: sed 's/"gfx950"/"gfx942"/' %s | exits 1 lds-opt rewrite - --mcpu gfx950 | FileCheck %s --check-prefix=OVER

; CHECK-DAG: "amdgpu-lds-size"="100016" "target-cpu"="gfx950"
; CHECK-DAG: "amdgpu-lds-size"="16" "target-cpu"="gfx1100"
; CHECK-DAG: "amdgpu-lds-size"="16" }
; OVER: `large`
target triple = "amdgcn-amd-amdhsa"

@common = internal addrspace(3) global [4 x i32] poison
@big = internal addrspace(3) global [25000 x i32] poison

define internal void @f() {
  store i32 1, ptr addrspace(3) @common
  ret void
}

define amdgpu_kernel void @large() "target-cpu"="gfx950" "target-features"="+xnack" {
  store i32 1, ptr addrspace(3) @big
  call void @f()
  ret void
}

define amdgpu_kernel void @small() "target-cpu"="gfx1100" "target-features"="+cumode,+wavefrontsize64" {
  call void @f()
  ret void
}

define amdgpu_kernel void @any() {
  call void @f()
  ret void
}
