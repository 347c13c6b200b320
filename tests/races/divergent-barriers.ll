; Every wave must come to the same barriers.
; RUN: exits 1 lds-opt races %s --format json | %S/inputs/findings.py | FileCheck %s --match-full-lines
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [128 x i32] poison

; CHECK: one_wave faulty divergent-barrier/wave-ends:-
define amdgpu_kernel void @one_wave(ptr addrspace(1) %out) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first.wave = icmp ult i32 %id, 64
  br i1 %first.wave, label %wait, label %done
wait:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %done
done:
  ret void
}

; CHECK: all_or_none clean
define amdgpu_kernel void @all_or_none(ptr addrspace(1) %out) #0 {
entry:
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %is.first = icmp eq i32 %group, 0
  br i1 %is.first, label %wait, label %done
wait:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %done
done:
  ret void
}

; CHECK: one_each faulty divergent-barrier/other-barrier:-
define amdgpu_kernel void @one_each(ptr addrspace(1) %out) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first.wave = icmp ult i32 %id, 64
  br i1 %first.wave, label %left, label %right
left:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
right:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

; CHECK: uneven_trips faulty divergent-barrier/wave-ends:-
define amdgpu_kernel void @uneven_trips(ptr addrspace(1) %out) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %trip = phi i32 [ %id, %entry ], [ %next, %loop ]
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %next = add i32 %trip, 128
  %more = icmp ult i32 %next, 192
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: even_trips clean
define amdgpu_kernel void @even_trips(ptr addrspace(1) %out) #0 {
entry:
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %next = add i32 %trip, 128
  %more = icmp ult i32 %next, 192
  br i1 %more, label %loop, label %done
done:
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="128,128" }
