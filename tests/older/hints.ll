; Hints that an older LLVM lacks are dropped or respelled, and names that look like them are left alone.
; RUN: older %s
; RUN: lds-opt rewrite %s --emit-for 19 | FileCheck %s --check-prefixes=ALL,OLD --implicit-check-not=target_mem \
; RUN:   --implicit-check-not=nocreateundeforpoison --implicit-check-not=errnomem --implicit-check-not=cube-insts
; RUN: lds-opt rewrite %s --emit-for 21 | FileCheck %s --check-prefixes=ALL,NEW --implicit-check-not=target_mem \
; RUN:   --implicit-check-not=nocreateundeforpoison
; RUN: lds-opt rewrite %s --emit-for 19 | clang-19 --target=amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -Werror -c -x ir - -o %t.o
; RUN: lds-opt rewrite %s --emit-for 22 | diff - <(lds-opt rewrite %s)

; ALL: c"icmp samesign captures(none)"
; OLD: @fill(ptr addrspace(3) nocapture %captures, ptr %other, ptr %dead)
; NEW: @fill(ptr addrspace(3) captures(none) %captures, ptr captures(address) %other, ptr dead_on_return %dead)
; OLD: %samesign = icmp ult
; NEW: %samesign = icmp samesign ult
; OLD: fpext float
; OLD: fptrunc double
; ALL: ptrtoint ptr
; ALL: call void @llvm.lifetime.start.p5(i64 -1, ptr addrspace(5) %slot)
; ALL: @llvm.masked.load.v2f32.p1(ptr addrspace(1) %out, i32 8, <2 x i1> %mask,
; ALL: @llvm.masked.store.v2f32.p1(<2 x float> %pair, ptr addrspace(1) %out, i32 4, <2 x i1> %mask)
; ALL: {{^}}samesign:

; What only the newer kinds of memory allowed is still allowed.
; OLD: memory(write, argmem: readwrite, inaccessiblemem: read)
; NEW: memory(argmem: readwrite, inaccessiblemem: read, errnomem: write)
; OLD: "amdgpu-no-agpr" {{.*}}"target-features"="+xnack"
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [64 x float] poison
@text = addrspace(4) constant [28 x i8] c"icmp samesign captures(none)"

define internal void @fill(ptr addrspace(3) captures(none) %captures, ptr captures(address) %other, ptr dead_on_return %dead) #1 {
  store float 1.0, ptr addrspace(3) %captures
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n, <2 x i1> %mask) #0 {
  %slot = alloca i32, addrspace(5)
  call void @fill(ptr addrspace(3) @tile, ptr null, ptr null)
  %samesign = icmp samesign ult i32 %n, 5
  %value = load float, ptr addrspace(3) @tile
  %wide = fpext contract afn float %value to double
  %narrow = fptrunc fast double %wide to float
  %address = ptrtoaddr ptr addrspace(1) %out to i64
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %slot)
  store volatile i32 %n, ptr addrspace(5) %slot
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %slot)
  %pair = call <2 x float> @llvm.masked.load.v2f32.p1(ptr addrspace(1) align 8 %out, <2 x i1> %mask, <2 x float> zeroinitializer)
  call void @llvm.masked.store.v2f32.p1(<2 x float> %pair, ptr addrspace(1) align 4 %out, <2 x i1> %mask)
  br i1 %samesign, label %samesign., label %done

samesign.:
  store float %narrow, ptr addrspace(1) %out
  br label %done

done:
  store volatile i64 %address, ptr addrspace(1) %out
  ret void
}

define void @labelled() #1 {
  br label %samesign

samesign:
  ret void
}

attributes #0 = { "amdgpu-agpr-alloc"="0" "target-cpu"="gfx942" "target-features"="+cube-insts,+xnack" }
attributes #1 = { nocreateundeforpoison memory(argmem: readwrite, errnomem: write, target_mem0: read) "target-cpu"="gfx942" }
