; Lane `l` of the first `lanes` reads at `l * stride`, `count` times.
target triple = "amdgcn-amd-amdhsa"

@lds = internal addrspace(3) global [32768 x i8] poison, align 16

define amdgpu_kernel void @b32(i32 %stride, i32 %lanes, i32 %count) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %offset = mul i32 %lane, %stride
  %address = getelementptr i8, ptr addrspace(3) @lds, i32 %offset
  %is.active = icmp ult i32 %lane, %lanes
  br i1 %is.active, label %loop, label %end
loop:
  %done = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = load volatile i32, ptr addrspace(3) %address, align 4
  %next = add i32 %done, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %end
end:
  ret void
}

define amdgpu_kernel void @b64(i32 %stride, i32 %lanes, i32 %count) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %offset = mul i32 %lane, %stride
  %address = getelementptr i8, ptr addrspace(3) @lds, i32 %offset
  %is.active = icmp ult i32 %lane, %lanes
  br i1 %is.active, label %loop, label %end
loop:
  %done = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = load volatile <2 x i32>, ptr addrspace(3) %address, align 8
  %next = add i32 %done, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %end
end:
  ret void
}

define amdgpu_kernel void @b128(i32 %stride, i32 %lanes, i32 %count) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %offset = mul i32 %lane, %stride
  %address = getelementptr i8, ptr addrspace(3) @lds, i32 %offset
  %is.active = icmp ult i32 %lane, %lanes
  br i1 %is.active, label %loop, label %end
loop:
  %done = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = load volatile <4 x i32>, ptr addrspace(3) %address, align 16
  %next = add i32 %done, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %end
end:
  ret void
}
