; Elements that no work-item writes must stay zero in every round.
target triple = "amdgcn-amd-amdhsa"

@a = internal addrspace(3) global [256 x i32] zeroinitializer
@b = internal addrspace(3) global [256 x i32] poison

define internal void @sync() {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

;? clash by_all => b store in by_all
define amdgpu_kernel void @by_all(i1 %c) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds i32, ptr addrspace(3) @a, i32 %id
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %latch ]
  store i32 0, ptr addrspace(3) %own
  call void @sync()
  load i32, ptr addrspace(3) @a
  br label %latch
latch:
  call void @sync()
  store i32 0, ptr addrspace(3) @b
  call void @sync()
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %end
end:
  ret void
}
