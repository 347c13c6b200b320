target triple = "amdgcn-amd-amdhsa"

$v = comdat any
@v = linkonce_odr addrspace(3) global i32 poison, comdat, !dbg !7

define amdgpu_kernel void @k(ptr addrspace(1) %out) !dbg !3 {
    #dbg_value(ptr addrspace(3) @v, !9, !DIExpression(), !10)
  store i32 1, ptr addrspace(3) @v, !dbg !10
  call void @f(ptr addrspace(3) noundef nonnull @v), !dbg !10
  ret void
}

declare void @f(ptr addrspace(3) nonnull)

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug, globals: !{!7})
!2 = !DIFile(filename: "k.hip", directory: "/src")
!3 = distinct !DISubprogram(name: "k", file: !2, line: 4, type: !4, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DISubroutineType(types: !{null})
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DIGlobalVariableExpression(var: !8, expr: !DIExpression())
!8 = distinct !DIGlobalVariable(name: "v", scope: !1, file: !2, line: 2, type: !5, isDefinition: true)
!9 = !DILocalVariable(name: "p", scope: !3, file: !2, line: 5, type: !5)
!10 = !DILocation(line: 6, column: 3, scope: !3)
