; A run that ends early says so wherever its counts are shown.
; RUN: lds-opt profile %s --steps 5000 --format json 2> %t.err | %S/inputs/show.py name complete stop.cause | FileCheck %s
; RUN: FileCheck %s --check-prefix WARNING < %t.err
; RUN: exits 1 lds-opt profile %s --kernel endless --steps 5000 --strict | FileCheck %s --check-prefix TEXT
; RUN: lds-opt profile %s --kernel endless --steps 5000 --html - | grep 'Incomplete: </b>work-item 0 reaches the step limit'
; WARNING-COUNT-4: are incomplete: work-item
; TEXT: INCOMPLETE: work-item 0 reaches the step limit
; TEXT: Totals up to the stop
target triple = "amdgcn-amd-amdhsa"

@lds = internal addrspace(3) global [64 x i32] poison

; CHECK: endless false step-limit
define amdgpu_kernel void @endless() #0 {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @lds, i32 %lane
  br label %loop
loop:
  store volatile i32 1, ptr addrspace(3) %own
  br label %loop
}

; CHECK: traps false crash
define amdgpu_kernel void @traps() #0 {
  store i32 1, ptr addrspace(3) @lds
  call void @llvm.trap()
  unreachable
}

; CHECK: strays false out-of-bounds
define amdgpu_kernel void @strays() #0 {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %far = getelementptr [2 x i32], ptr addrspace(3) @lds, i32 %lane
  store i32 1, ptr addrspace(3) %far
  ret void
}

; CHECK: unknown false unsupported
define amdgpu_kernel void @unknown() #0 {
  call void @elsewhere()
  ret void
}

declare void @elsewhere()

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
