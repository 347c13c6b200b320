; The barrier belongs between the two loops, and not at the read inside the second.
; RUN: exits 1 lds-opt races %s --format json | %root/tests/profile/inputs/show.py findings.0.places.2.{role,instruction} | FileCheck %s
; CHECK: cure br label %drain
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [256 x i32] poison

define amdgpu_kernel void @two_loops(ptr addrspace(1) %out) "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="128,128" {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %fill
fill:
  %i = phi i32 [ %id, %entry ], [ %i.next, %fill ]
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %i
  store i32 %i, ptr addrspace(3) %own
  %i.next = add i32 %i, 128
  %i.more = icmp ult i32 %i.next, 256
  br i1 %i.more, label %fill, label %between
between:
  br label %drain
drain:
  %j = phi i32 [ %id, %between ], [ %j.next, %drain ]
  %mirror = xor i32 %j, 255
  %far = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %got = load i32, ptr addrspace(3) %far
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %j
  store i32 %got, ptr addrspace(1) %result
  %j.next = add i32 %j, 128
  %j.more = icmp ult i32 %j.next, 256
  br i1 %j.more, label %drain, label %done
done:
  ret void
}
