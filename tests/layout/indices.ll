; Indices that wrap, are narrow, are negative or leave their row, and a loop that may make no trip.
; RUN: lays-out %s %t swizzle,pad,odd-pad,rotate
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [16 x [32 x i32]] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) "amdgpu-flat-work-group-size"="64,64" {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %fill
fill:
  %i = phi i32 [ %id, %entry ], [ %i.next, %fill ]
  %p = getelementptr [32 x i32], ptr addrspace(3) @tile, i32 0, i32 %i
  store i32 %i, ptr addrspace(3) %p
  %i.next = add nuw nsw i32 %i, 64
  %more = icmp ult i32 %i.next, 512
  br i1 %more, label %fill, label %read
read:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %byte = trunc i32 %id to i8
  %wrapped = add i8 %byte, 100
  %pa = getelementptr i32, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @tile, i32 200), i8 %wrapped
  %a = load i32, ptr addrspace(3) %pa
  %unsigned = zext i8 %wrapped to i64
  %pb = getelementptr i32, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 %unsigned
  %b = load i32, ptr %pb
  %below = getelementptr i32, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 -100
  %pc = getelementptr i32, ptr %below, i64 %unsigned
  %c = load i32, ptr %pc
  %huge = add i32 %id, 1073741824
  %pd = getelementptr i32, ptr addrspace(3) @tile, i32 %huge
  %d = load i32, ptr addrspace(3) %pd
  %back = mul i32 %id, -7
  %pe = getelementptr i32, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @tile, i32 511), i32 %back
  %e = load i32, ptr addrspace(3) %pe
  %ab = mul i32 %a, %b
  %cd = mul i32 %c, %d
  %abcd = add i32 %ab, %cd
  %start = xor i32 %abcd, %e
  %trips = and i32 %id, 7
  br label %head
head:
  %j = phi i32 [ 0, %read ], [ %j.next, %body ]
  %sum = phi i32 [ %start, %read ], [ %sum.next, %body ]
  %goes = icmp ult i32 %j, %trips
  br i1 %goes, label %body, label %done
body:
  %last = add i32 %trips, -1
  %row = sub nuw i32 %last, %j
  %q = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %row, i32 %id
  %x = load i32, ptr addrspace(3) %q
  %sum.next = add i32 %sum, %x
  %j.next = add nuw i32 %j, 1
  br label %head
done:
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %mine
  ret void
}
