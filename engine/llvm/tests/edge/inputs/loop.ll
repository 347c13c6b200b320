target triple = "amdgcn-amd-amdhsa"

@v = internal addrspace(3) global i32 poison

define amdgpu_kernel void @k(ptr addrspace(1) readonly %out, ptr addrspace(1) readonly %in, i32 %n) nosync {
entry:
  %first = alloca i32, addrspace(5)
  store i32 0, ptr addrspace(5) %first
  %late = alloca i32, addrspace(5)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr addrspace(1) %in, i32 %i
  %x = load i32, ptr addrspace(1) %p, !tbaa !0, !alias.scope !3
  store i32 %x, ptr addrspace(3) @v, !tbaa !0, !alias.scope !3
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %last = phi i32 [ %i, %loop ]
  store volatile i32 %last, ptr addrspace(5) %late
  ret void
}

!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2}
!2 = !{!"root"}
!3 = !{!4}
!4 = !{!"old scope", !5}
!5 = !{!"old domain"}
