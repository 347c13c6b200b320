; Accesses just outside a variable, and just inside.
; RUN: exits 1 lds-opt races %s --format json | %S/inputs/findings.py | FileCheck %s --match-full-lines
; RUN: exits 1 lds-opt races %s --dynamic-lds 508 --format json | %S/inputs/findings.py | FileCheck %s --check-prefix SHORT --match-full-lines
; RUN: exits 1 lds-opt races %s --dynamic-lds 512 --format json | %S/inputs/findings.py | FileCheck %s --check-prefix EXACT --match-full-lines
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [128 x i32] poison
@spare = external addrspace(3) global [0 x i32]

; CHECK: past_the_end faulty out-of-bounds/write-outside:tile
define amdgpu_kernel void @past_the_end(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %next = getelementptr i32, ptr addrspace(3) %own, i32 1
  store i32 %id, ptr addrspace(3) %next
  ret void
}

; CHECK: to_the_end clean
define amdgpu_kernel void @to_the_end(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  store i32 %id, ptr addrspace(3) %own
  ret void
}

; CHECK: before_the_start faulty out-of-bounds/read-outside:tile
define amdgpu_kernel void @before_the_start(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %last = getelementptr i32, ptr addrspace(3) %own, i32 -1
  %got = load i32, ptr addrspace(3) %last
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: too_wide faulty out-of-bounds/read-outside:tile
define amdgpu_kernel void @too_wide(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %pair = load i64, ptr addrspace(3) %own, align 4
  %high = lshr i64 %pair, 32
  %got = trunc i64 %high to i32
  store i32 %got, ptr addrspace(1) %result
  ret void
}

; CHECK: far_away faulty out-of-bounds/write-outside:tile
define amdgpu_kernel void @far_away(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %wild = getelementptr i32, ptr addrspace(3) %own, i32 100000000
  store i32 %id, ptr addrspace(3) %wild
  ret void
}

; CHECK: dynamic clean
; SHORT: dynamic faulty out-of-bounds/write-outside:spare
; EXACT: dynamic clean
define amdgpu_kernel void @dynamic(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(3) @spare, i32 %id
  store i32 %id, ptr addrspace(3) %mine
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="128,128" }
