; RUN: lds-opt profile %s --arg given:stride=8 --format json --strict \
; RUN:   | %S/inputs/show.py name depends_on_data depends_on_arguments launch.data launch.missing_arguments \
; RUN:     accesses.0.varies | FileCheck %s --match-full-lines
; RUN: lds-opt profile %s --kernel gather | FileCheck %s --check-prefix TEXT
; TEXT: note: the counts depend on the data
; TEXT: ~ bins
; TEXT: {{^}}  steady
target triple = "amdgcn-amd-amdhsa"

@bins = internal addrspace(3) global [16 x [16 x i32]] poison
@steady = internal addrspace(3) global [1024 x i32] poison

; Floats are no indices, so it gets integers.
; CHECK: gather true false ints [] true
define amdgpu_kernel void @gather(ptr addrspace(1) %in) #0 {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %lane
  %index = load i32, ptr addrspace(1) %from
  %is.low = icmp ult i32 %index, 7
  br i1 %is.low, label %end, label %count
count:
  %bin = getelementptr [16 x i32], ptr addrspace(3) @bins, i32 %index
  store i32 1, ptr addrspace(3) %bin
  br label %end
end:
  store i32 1, ptr addrspace(3) @steady
  ret void
}

; Data that only passes through changes no count.
; CHECK-NEXT: copy false false floats [] false
define amdgpu_kernel void @copy(ptr addrspace(1) %in) #0 {
  %value = load i32, ptr addrspace(1) %in
  store i32 %value, ptr addrspace(3) @steady
  ret void
}

; CHECK-NEXT: seeded false true floats ["lanes"] true
define amdgpu_kernel void @seeded(i32 %lanes) #0 {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %row = urem i32 %lane, %lanes
  %element = getelementptr [32 x i32], ptr addrspace(3) @steady, i32 %row
  store i32 1, ptr addrspace(3) %element
  ret void
}

; CHECK-NEXT: given false false floats [] false
define amdgpu_kernel void @given(i32 %stride) #0 {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %index = mul i32 %lane, %stride
  %element = getelementptr i32, ptr addrspace(3) @steady, i32 %index
  store i32 1, ptr addrspace(3) %element
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
