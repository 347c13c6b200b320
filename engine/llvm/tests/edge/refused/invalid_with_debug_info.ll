define i32 @f() {
  ret i32 %x
later:
  %x = add i32 1, 1
  ret i32 0
}

!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
