; Loads and stores that a map tears are done in pieces.
; RUN: lays-out %s %t swizzle,odd-pad,swap-bytes,shift
target triple = "amdgcn-amd-amdhsa"
@vectors = internal addrspace(3) global [64 x <4 x float>] poison, align 16
@triples = internal addrspace(3) global [64 x [3 x i32]] poison, align 4
@pointers = internal addrspace(3) global [64 x ptr addrspace(1)] poison, align 8
@halves = internal addrspace(3) global [64 x <4 x half>] poison, align 8

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) "amdgpu-flat-work-group-size"="64,64" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <4 x float>, ptr addrspace(1) %in, i32 %id
  %v = load <4 x float>, ptr addrspace(1) %from
  %t = load <3 x i32>, ptr addrspace(1) %from
  %d = load double, ptr addrspace(1) %from
  %pv = getelementptr <4 x float>, ptr addrspace(3) @vectors, i32 %id
  %pt = getelementptr [3 x i32], ptr addrspace(3) @triples, i32 %id
  %pp = getelementptr ptr addrspace(1), ptr addrspace(3) @pointers, i32 %id
  %ph = getelementptr <4 x half>, ptr addrspace(3) @halves, i32 %id
  store <4 x float> %v, ptr addrspace(3) %pv
  store <3 x i32> %t, ptr addrspace(3) %pt, align 4
  store ptr addrspace(1) %from, ptr addrspace(3) %pp
  store double %d, ptr addrspace(3) %ph
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %other = xor i32 %id, 21
  %qv = getelementptr <4 x float>, ptr addrspace(3) @vectors, i32 %other, i32 2
  %qt = getelementptr [3 x i32], ptr addrspace(3) @triples, i32 %other, i32 1
  %qp = getelementptr ptr addrspace(1), ptr addrspace(3) @pointers, i32 %other
  %qh = getelementptr <4 x half>, ptr addrspace(3) @halves, i32 %other
  %a = load <2 x i32>, ptr addrspace(3) %qv
  %b = load <2 x i32>, ptr addrspace(3) %qt, align 4
  %pointer = load ptr addrspace(1), ptr addrspace(3) %qp
  %c = load <2 x i32>, ptr addrspace(1) %pointer
  %h = load <4 x half>, ptr addrspace(3) %qh
  %e = bitcast <4 x half> %h to <2 x i32>
  %ab = add <2 x i32> %a, %b
  %abc = add <2 x i32> %ab, %c
  %all = add <2 x i32> %abc, %e
  %mine = getelementptr <2 x i32>, ptr addrspace(1) %out, i32 %id
  store <2 x i32> %all, ptr addrspace(1) %mine
  ret void
}
