; A flat tile, written by rows and read by columns through pointer phis. Both shipped layouts end its conflicts.
; RUN: lds-opt profile %s --mcpu gfx942 --format json | grep -m1 '"bank_conflicts"' | not grep ': 0,'
; RUN: for set in swizzle bank-pad; do \
; RUN:   lowers %s %t.$set.ll --with $set && lds-opt races %t.$set.ll --mcpu gfx942 --strict && \
; RUN:   lds-opt profile %t.$set.ll --mcpu gfx942 --format json > %t.json && \
; RUN:   grep -m1 '"bank_conflicts"' %t.json | grep ': 0,' || exit; \
; RUN: done
; RUN: grep '"amdgpu-lds-size"="4096"' %t.swizzle.ll
; RUN: grep '"amdgpu-lds-size"="4224"' %t.bank-pad.ll

; Without the simplifier the code is longer, and as right.
; RUN: lays-out %s %t.plain swizzle,pad --effort 0
; RUN: lays-out %s %t wide-swizzle,odd-pad,rotate
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [1024 x float] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) "amdgpu-flat-work-group-size"="32,32" {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %column = getelementptr inbounds float, ptr addrspace(3) @tile, i32 %id
  %first = shl i32 %id, 5
  %row = getelementptr inbounds float, ptr addrspace(3) @tile, i32 %first
  %end = getelementptr inbounds float, ptr addrspace(3) %row, i32 32
  br label %write
write:
  %p = phi ptr addrspace(3) [ %column, %entry ], [ %p.next, %write ]
  %i = phi i32 [ %id, %entry ], [ %i.next, %write ]
  %from = getelementptr float, ptr addrspace(1) %in, i32 %i
  %x = load float, ptr addrspace(1) %from
  store float %x, ptr addrspace(3) %p
  %p.next = getelementptr float, ptr addrspace(3) %p, i32 32
  %i.next = add i32 %i, 32
  %more = icmp ult i32 %i.next, 1024
  br i1 %more, label %write, label %middle
middle:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %read
read:
  %q = phi ptr addrspace(3) [ %row, %middle ], [ %q.next, %read ]
  %j = phi i32 [ %id, %middle ], [ %j.next, %read ]
  %y = load float, ptr addrspace(3) %q
  %to = getelementptr float, ptr addrspace(1) %out, i32 %j
  store float %y, ptr addrspace(1) %to
  %q.next = getelementptr inbounds float, ptr addrspace(3) %q, i32 1
  %j.next = add i32 %j, 32
  %again = icmp ne ptr addrspace(3) %q.next, %end
  br i1 %again, label %read, label %done
done:
  ret void
}
