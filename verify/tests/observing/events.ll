@tile = internal addrspace(3) global [2 x [64 x i32]] poison, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) !dbg !3 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.y()
  %i = add i32 %t, %n
  %p = getelementptr i32, ptr addrspace(3) @tile, i32 %i
  store i32 %group, ptr addrspace(3) %p, !dbg !4
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %out, ptr addrspace(3) @tile, i32 2, i32 256, i32 0)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  %flat = addrspacecast ptr addrspace(3) @tile to ptr
  %x = load atomic i64, ptr %flat acquire, align 8
  store i64 %x, ptr addrspace(1) %out
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "k.hip", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "k", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 7, column: 3, scope: !3)
