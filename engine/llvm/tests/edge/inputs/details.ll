target triple = "amdgcn-amd-amdhsa"

%pair = type { i8, [3 x i64] }

@"odd\22name" = internal addrspace(3) global [4 x %pair] poison
@huge = external addrspace(3) global [4294967296 x [4294967296 x i32]]

define amdgpu_kernel void @k(i32 %i, i1 %c) !reqd_work_group_size !0 {
  %p = getelementptr inbounds [4 x %pair], ptr addrspace(3) @"odd\22name", i32 0, i32 %i, i32 1, i32 2
  %1 = load i64, ptr addrspace(3) %p
  fence syncscope("workgroup") release, !mmra !1
  br i1 %c, label %then, label %else
then: switch i32 %i, label %else [ i32 -3, label %then ]
else:
  ret void
}

!0 = !{i32 64, i32 2, i32 1}
!1 = !{!"amdgpu-synchronize-as", !"global"}
