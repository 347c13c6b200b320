; Global traffic is what the lanes move. What describes the launch is none, and a barrier counts once for the group.
; RUN: lds-opt profile %s --group-size 128 --arg rounds=3 --format json --strict \
; RUN:   | %S/inputs/show.py global_bytes_read global_bytes_written lds_bytes_read lds_bytes_written barriers \
; RUN:   | grep -x '3072 1536 1536 1536 6'
target triple = "amdgcn-amd-amdhsa"

@lds = internal addrspace(3) global [128 x i32] poison

define amdgpu_kernel void @rounds(ptr addrspace(1) %data, i32 %rounds) "target-cpu"="gfx1201" {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %field = getelementptr i8, ptr addrspace(4) %packet, i64 4
  %size = load i16, ptr addrspace(4) %field
  %last = add i16 %size, -1
  %wide = zext i16 %last to i32
  %mirror = sub i32 %wide, %lane
  %own = getelementptr i32, ptr addrspace(3) @lds, i32 %lane
  %other = getelementptr i32, ptr addrspace(3) @lds, i32 %mirror
  %slot = getelementptr i64, ptr addrspace(1) %data, i32 %lane
  br label %loop
loop:
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %pair = load volatile i64, ptr addrspace(1) %slot
  %low = trunc i64 %pair to i32
  store i32 %low, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %value = load i32, ptr addrspace(3) %other
  store volatile i32 %value, ptr addrspace(1) %slot
  call void @llvm.amdgcn.s.barrier()
  %next = add i32 %round, 1
  %again = icmp ult i32 %next, %rounds
  br i1 %again, label %loop, label %end
end:
  ret void
}
