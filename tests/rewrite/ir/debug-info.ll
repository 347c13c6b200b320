; Lines and local variables stay, and DWARF names no symbol that has gone.
; RUN: for rules in default table hybrid pointer; do lowers %s %t.$rules.ll --rules $rules || exit; done
; RUN: FileCheck %s < %t.table.ll
; RUN: llc -mcpu=gfx942 -filetype=obj %t.table.ll -o %t.o
; RUN: ld.lld -shared --no-undefined %t.o -o %t.so
; RUN: llvm-dwarfdump --verify --quiet %t.o

; CHECK: #dbg_value(i32 7,
; CHECK: store i32 %i, {{.*}} !dbg
target triple = "amdgcn-amd-amdhsa"

@v = internal addrspace(3) global [4 x i32] poison, !dbg !6

define internal void @f(ptr addrspace(1) %out, i32 %i) noinline !dbg !3 {
    #dbg_value(ptr addrspace(3) @v, !8, !DIExpression(), !10)
    #dbg_value(i32 7, !9, !DIExpression(), !10)
  store i32 %i, ptr addrspace(3) @v, !dbg !10
  %x = load volatile i32, ptr addrspace(3) @v, !dbg !10
  store i32 %x, ptr addrspace(1) %out, !dbg !10
  ret void, !dbg !10
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug, globals: !{!6})
!2 = !DIFile(filename: "f.hip", directory: ".")
!3 = distinct !DISubprogram(name: "f", file: !2, line: 4, type: !4, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DISubroutineType(types: !{null})
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DIGlobalVariableExpression(var: !7, expr: !DIExpression())
!7 = distinct !DIGlobalVariable(name: "v", scope: !1, file: !2, line: 2, type: !5, isDefinition: true)
!8 = !DILocalVariable(name: "p", scope: !3, file: !2, line: 5, type: !5)
!9 = !DILocalVariable(name: "i", scope: !3, file: !2, line: 4, type: !5)
!10 = !DILocation(line: 6, column: 3, scope: !3)

@own = internal addrspace(3) global [64 x i32] poison, align 256

define amdgpu_kernel void @plain(ptr addrspace(1) %out, i32 %i) #9 {
  call void @f(ptr addrspace(1) %out, i32 %i)
  ret void
}

define amdgpu_kernel void @padded(ptr addrspace(1) %out, i32 %i) #9 {
  store i32 %i, ptr addrspace(3) @own
  call void @f(ptr addrspace(1) %out, i32 %i)
  %kept = load i32, ptr addrspace(3) @own
  %next = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %kept, ptr addrspace(1) %next
  ret void
}

attributes #9 = { "amdgpu-flat-work-group-size"="1,1" }
