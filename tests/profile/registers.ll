; The figures are llc's, also where its comments have a formula, and whatever becomes of the module's other kernels.
; RUN: lds-opt profile %s --group-size 64 --format json > %t.json
; RUN: %S/inputs/show.py name backend.{vgprs,sgprs,vgpr_spills,sgpr_spills,scratch_bytes} < <(lds-opt profile %s \
; RUN:   --kernel 'good*' --format json) > %t.ours
; RUN: lds-opt rewrite %s | llvm-extract --delete --func unselectable | llc -O2 -mcpu=gfx942 > %t.s
; RUN: awk '/^    \./ { f[$1] = $2 } /\.vgpr_spill_count/ { print f[".name:"], f[".vgpr_count:"], f[".sgpr_count:"], \
; RUN:   $2, f[".sgpr_spill_count:"], f[".private_segment_fixed_size:"] }' %t.s | diff - %t.ours
; RUN: grep -v ' 0 0 [0-9]*$' %t.ours | grep good.spills
; RUN: lds-opt profile %s --kernel 'good*' --format json | %S/inputs/show.py name backend.occupancy backend.lds_bytes \
; RUN:   | FileCheck %s --check-prefix WAVES --match-full-lines
; WAVES: good.plain 4 16384
; WAVES: good.calls 3 0

; A kernel that the back end gives up on keeps its counts, and says so.
; RUN: %S/inputs/show.py name backend lds_instructions complete notes < %t.json | FileCheck %s
; CHECK: good.plain {"vgprs":
; CHECK: unselectable null 1 true ["the back end cannot compile it: Cannot select
; CHECK: good.spills {"vgprs":
target triple = "amdgcn-amd-amdhsa"

@lds = internal addrspace(3) global [4096 x i32] poison

define amdgpu_kernel void @good.plain() "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="256,256" {
  store i32 1, ptr addrspace(3) @lds
  ret void
}

define amdgpu_kernel void @unselectable(ptr addrspace(1) %in) "target-cpu"="gfx942" {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %in, ptr addrspace(3) @lds, i32 16, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @good.calls() "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,256" {
  call void @hungry()
  ret void
}

define void @hungry() noinline "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,256" {
  call void asm "", "~{v150}"()
  ret void
}

define amdgpu_kernel void @good.spills(ptr addrspace(1) %data) "target-cpu"="gfx942" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <256 x i32>, ptr addrspace(1) %data, i32 %lane
  %all = load volatile <256 x i32>, ptr addrspace(1) %own
  store volatile <256 x i32> %all, ptr addrspace(1) %own
  ret void
}
