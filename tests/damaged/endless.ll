; A scope that lies inside itself sends LLVM's verifier round for ever.
; RUN: exits 2 timeout 300 lds-opt rewrite %s | grep 'the file is damaged'
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k() !dbg !3 {
  ret void, !dbg !5
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "k.c", directory: "")
!3 = distinct !DISubprogram(name: "k", unit: !1, spFlags: DISPFlagDefinition)
!4 = distinct !DILexicalBlock(scope: !4, file: !2)
!5 = !DILocation(line: 1, scope: !4)
