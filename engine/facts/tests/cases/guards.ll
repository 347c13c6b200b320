; Bounds from merged comparisons, assumptions and the steps of counters.
target triple = "amdgcn-amd-amdhsa"

@or_below = internal addrspace(3) global [1024 x i32] poison
@or_signed = internal addrspace(3) global [1024 x i32] poison
@or_above = internal addrspace(3) global [1024 x i32] poison
@and_below = internal addrspace(3) global [1024 x i32] poison
@assumed = internal addrspace(3) global [1024 x i32] poison
@assumed_aside = internal addrspace(3) global [1024 x i32] poison
@id_again = internal addrspace(3) global [1024 x i32] poison
@other_axis = internal addrspace(3) global [1024 x i32] poison
@strided = internal addrspace(3) global [1024 x i32] poison
@odd_start = internal addrspace(3) global [1024 x i32] poison
@odd_step = internal addrspace(3) global [1024 x i32] poison

;? addresses or_below => 0 + 4*[0,31]
define amdgpu_kernel void @k_or_below(i32 %x, i32 %y, i1 %c) {
  %both = or i32 %x, %y
  %in = icmp ult i32 %both, 32
  br i1 %in, label %then, label %join
then:
  %p = getelementptr inbounds i32, ptr addrspace(3) @or_below, i32 %x
  store i32 0, ptr addrspace(3) %p
  br label %join
join:
  ret void
}

;? addresses or_signed => 0 + 4*[?]
define amdgpu_kernel void @k_or_signed(i32 %x, i32 %y, i1 %c) {
  %both = or i32 %x, %y
  %in = icmp slt i32 %both, 32
  br i1 %in, label %then, label %join
then:
  %p = getelementptr inbounds i32, ptr addrspace(3) @or_signed, i32 %x
  store i32 0, ptr addrspace(3) %p
  br label %join
join:
  ret void
}

;? addresses or_above => 0 + 4*[?]
define amdgpu_kernel void @k_or_above(i32 %x, i32 %y, i1 %c) {
  %both = or i32 %x, %y
  %in = icmp ugt i32 %both, 32
  br i1 %in, label %then, label %join
then:
  %p = getelementptr inbounds i32, ptr addrspace(3) @or_above, i32 %x
  store i32 0, ptr addrspace(3) %p
  br label %join
join:
  ret void
}

;? addresses and_below => 0 + 4*[?]
define amdgpu_kernel void @k_and_below(i32 %x, i32 %y, i1 %c) {
  %both = and i32 %x, %y
  %in = icmp ult i32 %both, 32
  br i1 %in, label %then, label %join
then:
  %p = getelementptr inbounds i32, ptr addrspace(3) @and_below, i32 %x
  store i32 0, ptr addrspace(3) %p
  br label %join
join:
  ret void
}

;? addresses assumed => 0 + 4*[0,31]
define amdgpu_kernel void @k_assumed(i32 %x, i32 %y, i1 %c) {
  %in = icmp ult i32 %x, 32
  call void @llvm.assume(i1 %in)
  %p = getelementptr inbounds i32, ptr addrspace(3) @assumed, i32 %x
  store i32 0, ptr addrspace(3) %p
  ret void
}

;? addresses assumed_aside => 0 + 4*[?]
define amdgpu_kernel void @k_assumed_aside(i32 %x, i32 %y, i1 %c) {
  br i1 %c, label %then, label %join
then:
  %in = icmp ult i32 %x, 32
  call void @llvm.assume(i1 %in)
  br label %join
join:
  %p = getelementptr inbounds i32, ptr addrspace(3) @assumed_aside, i32 %x
  store i32 0, ptr addrspace(3) %p
  ret void
}

;? addresses id_again => 0 + 4*[0,31]!
define amdgpu_kernel void @k_id_again(i32 %x, i32 %y, i1 %c) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %in = icmp ult i32 %id, 32
  call void @llvm.assume(i1 %in)
  %again = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr inbounds i32, ptr addrspace(3) @id_again, i32 %again
  store i32 0, ptr addrspace(3) %p
  ret void
}

;? addresses other_axis => 0 + 4*[0,1023]!
define amdgpu_kernel void @k_other_axis(i32 %x, i32 %y, i1 %c) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %in = icmp ult i32 %id, 32
  call void @llvm.assume(i1 %in)
  %again = call i32 @llvm.amdgcn.workitem.id.y()
  %p = getelementptr inbounds i32, ptr addrspace(3) @other_axis, i32 %again
  store i32 0, ptr addrspace(3) %p
  ret void
}

;? addresses strided => 0 + 4*[0,24]
define amdgpu_kernel void @k_strided(i32 %x, i32 %y, i1 %c) {
  %j = alloca i32, addrspace(5)
  store i32 0, ptr addrspace(5) %j
  br label %head
head:
  %now = load i32, ptr addrspace(5) %j
  %in = icmp slt i32 %now, 32
  br i1 %in, label %body, label %end
body:
  %p = getelementptr inbounds i32, ptr addrspace(3) @strided, i32 %now
  store i32 0, ptr addrspace(3) %p
  %next = add nsw i32 %now, 8
  store i32 %next, ptr addrspace(5) %j
  br label %head
end:
  ret void
}

;? addresses odd_start => 0 + 4*[1,31]
define amdgpu_kernel void @k_odd_start(i32 %x, i32 %y, i1 %c) {
  %j = alloca i32, addrspace(5)
  store i32 1, ptr addrspace(5) %j
  br label %head
head:
  %now = load i32, ptr addrspace(5) %j
  %in = icmp slt i32 %now, 32
  br i1 %in, label %body, label %end
body:
  %p = getelementptr inbounds i32, ptr addrspace(3) @odd_start, i32 %now
  store i32 0, ptr addrspace(3) %p
  %next = add nsw i32 %now, 8
  store i32 %next, ptr addrspace(5) %j
  br label %head
end:
  ret void
}

;? addresses odd_step => 0 + 4*[0,31]
define amdgpu_kernel void @k_odd_step(i32 %x, i32 %y, i1 %c) {
  %j = alloca i32, addrspace(5)
  store i32 0, ptr addrspace(5) %j
  br label %head
head:
  %now = load i32, ptr addrspace(5) %j
  %in = icmp slt i32 %now, 32
  br i1 %in, label %body, label %end
body:
  %p = getelementptr inbounds i32, ptr addrspace(3) @odd_step, i32 %now
  store i32 0, ptr addrspace(3) %p
  %next = add nsw i32 %now, 7
  store i32 %next, ptr addrspace(5) %j
  br label %head
end:
  ret void
}
