; A fault that only an assumed launch has is a note. It is a finding if the user gives that launch.
; RUN: exits 1 lds-opt races %s --format json | %S/inputs/findings.py | FileCheck %s --match-full-lines
; RUN: lds-opt races %s --kernel guarded | grep 'note: it writes `tile\[128\]` out of bounds on an assumed launch'
; RUN: exits 1 lds-opt races %s --kernel guarded --group-size 256 --arg mode=1000 | grep lds::out-of-bounds
; RUN: exits 1 lds-opt races %s --kernel second_trip | grep 'may depend on argument 1, for which no value was given'
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [128 x i32] poison

; CHECK: guarded clean
define amdgpu_kernel void @guarded(i32 %mode) #0 {
entry:
  %is.on = icmp eq i32 %mode, 1000
  br i1 %is.on, label %write, label %done
write:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  store i32 %id, ptr addrspace(3) %own
  br label %done
done:
  ret void
}

; A large argument makes the index poison.
; CHECK: shifted clean
define amdgpu_kernel void @shifted(i32 %bits) #1 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %up = shl i32 %id, %bits
  %index = lshr i32 %up, %bits
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %index
  store i32 %id, ptr addrspace(3) %own
  ret void
}

; Only a large argument shows the race.
; CHECK: second_trip faulty race/read-write:tile
define amdgpu_kernel void @second_trip(ptr addrspace(1) %out, i32 %count) #1 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mirror = xor i32 %id, 127
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  br label %loop
loop:
  %base = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = add i32 %base, %id
  store i32 %at, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %got = load i32, ptr addrspace(3) %far
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %at
  store i32 %got, ptr addrspace(1) %result
  %next = add i32 %base, 128
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,256" }
attributes #1 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="128,128" }
