; Each kernel has one reason why its variables cannot share, its barrier stays or its layout is refused.
target triple = "amdgcn-amd-amdhsa"

@held = internal addrspace(3) global [256 x i32] poison
@during = internal addrspace(3) global [256 x i32] poison
@early = internal addrspace(3) global [256 x i32] poison
@late = internal addrspace(3) global [256 x i32] poison
@left = internal addrspace(3) global [256 x i32] poison
@right = internal addrspace(3) global [256 x i32] poison
@passed = internal addrspace(3) global [256 x i32] poison
@tile = internal addrspace(3) global [1024 x i32] poison

define amdgpu_kernel void @live(ptr addrspace(1) %out, i1 %flag) #0 {
  store i32 1, ptr addrspace(3) @held
  br i1 %flag, label %then, label %end
then:
  store i32 2, ptr addrspace(3) @during
  br label %end
end:
  %x = load i32, ptr addrspace(3) @held
  store i32 %x, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @bare(ptr addrspace(1) %out) #0 {
  store i32 1, ptr addrspace(3) @early
  %x = load i32, ptr addrspace(3) @early
  call void @llvm.amdgcn.s.barrier()
  store i32 %x, ptr addrspace(3) @late
  ret void
}

define amdgpu_kernel void @parted() #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %id, 64
  br i1 %low, label %one, label %other
one:
  store i32 1, ptr addrspace(3) @left
  ret void
other:
  store i32 2, ptr addrspace(3) @right
  ret void
}

define amdgpu_kernel void @exchange(ptr addrspace(1) %out, i32 %n) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(3) @passed, i32 %id
  %partner = xor i32 %id, 64
  %theirs = getelementptr i32, ptr addrspace(3) @passed, i32 %partner
  br label %trip
trip:
  %i = phi i32 [ 0, %entry ], [ %next, %trip ]
  %x = load i32, ptr addrspace(3) %theirs
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %x, ptr addrspace(3) %mine
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %trip, label %done
done:
  ret void
}

define amdgpu_kernel void @arrays(ptr addrspace(1) %in, ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %x = load i32, ptr addrspace(1) %from
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 %x, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @copy(ptr addrspace(1) %in, i32 %bytes) #0 {
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @tile, ptr addrspace(1) %in, i32 %bytes, i1 false)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = and i32 %id, 31
  %column = getelementptr [32 x i32], ptr addrspace(3) @tile, i32 %row
  %x = load i32, ptr addrspace(3) %column
  store i32 %x, ptr addrspace(1) %in
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="128,128" }
