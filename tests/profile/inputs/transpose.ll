; A tile that is written by rows and read by columns, with the lines of a source file.
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [32 x [32 x float]] poison, align 4

define amdgpu_kernel void @transpose(ptr addrspace(1) %in, ptr addrspace(1) %out) #0 !reqd_work_group_size !9 !dbg !3 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %from = getelementptr [32 x float], ptr addrspace(1) %in, i32 %y, i32 %x
  %value = load float, ptr addrspace(1) %from, !dbg !5
  %row = getelementptr inbounds [32 x [32 x float]], ptr addrspace(3) @tile, i32 0, i32 %y, i32 %x
  store float %value, ptr addrspace(3) %row, !dbg !5
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier(), !dbg !6
  fence syncscope("workgroup") acquire
  %column = getelementptr inbounds [32 x [32 x float]], ptr addrspace(3) @tile, i32 0, i32 %x, i32 %y
  %turned = load float, ptr addrspace(3) %column, !dbg !7
  %to = getelementptr [32 x float], ptr addrspace(1) %out, i32 %y, i32 %x
  store float %turned, ptr addrspace(1) %to, !dbg !7
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1024,1024" }

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_HIP, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "transpose.hip", directory: "/")
!3 = distinct !DISubprogram(name: "transpose", file: !2, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 4, scope: !3)
!6 = !DILocation(line: 5, scope: !3)
!7 = !DILocation(line: 6, scope: !3)
!9 = !{i32 32, i32 32, i32 1}
