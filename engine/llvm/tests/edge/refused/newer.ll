define void @f() futuristic {
  ret void
}

!llvm.ident = !{!0}
!0 = !{!"clang version 99.0.0git"}
