; Counts are of what the back end issues, not of what the IR says.
; RUN: lds-opt profile %s --group-size 64 --format json --strict \
; RUN:   | %S/inputs/show.py name accesses.0.kind accesses.0.variable accesses.0.widths lds_cycles bank_conflicts \
; RUN:     address_conflicts lds_bytes_read lds_bytes_written | FileCheck %s --match-full-lines
target triple = "amdgcn-amd-amdhsa"

@lds = internal addrspace(3) global [128 x i32] poison, align 16

; Apart, the two stores would each have two lanes on a bank.
; CHECK: merged write lds {"8": 1} 4 0 0 0 512
define amdgpu_kernel void @merged() #0 {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr [2 x i32], ptr addrspace(3) @lds, i32 %lane
  %second = getelementptr i32, ptr addrspace(3) %first, i32 1
  store i32 %lane, ptr addrspace(3) %first, align 8
  store i32 %lane, ptr addrspace(3) %second, align 4
  ret void
}

; One lane adds for the wave.
; CHECK-NEXT: uniform_atomic atomic lds {"4": 1} 2 0 0 4 4
define amdgpu_kernel void @uniform_atomic() #0 {
  %old = atomicrmw add ptr addrspace(3) @lds, i32 1 monotonic
  ret void
}

; Sixteen lanes of a phase wait for each of two words, which share a bank.
; CHECK-NEXT: queued_atomic atomic lds {"4": 1} 64 62 60 256 256
define amdgpu_kernel void @queued_atomic() #0 {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %bin = and i32 %lane, 1
  %count = getelementptr [32 x i32], ptr addrspace(3) @lds, i32 %bin
  %old = atomicrmw add ptr addrspace(3) %count, i32 1 monotonic
  ret void
}

; Reads of one word share a cycle, also those of different bytes.
; CHECK-NEXT: broadcast read lds {"1": 1} 2 0 0 64 0
define amdgpu_kernel void @broadcast() #0 {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %byte = and i32 %lane, 3
  %address = getelementptr i8, ptr addrspace(3) @lds, i32 %byte
  %value = load volatile i8, ptr addrspace(3) %address
  ret void
}

; CHECK-NEXT: direct direct load lds {"4": 1} 2 0 0 0 256
define amdgpu_kernel void @direct(ptr addrspace(1) %in) #0 {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %in, ptr addrspace(3) @lds, i32 4, i32 0, i32 0)
  ret void
}

; Each lane's array takes 8 words, so the lanes of a phase share four banks.
; CHECK-NEXT: promoted write private array scratch {"4": 1} 32 28 0 256 256
define amdgpu_kernel void @promoted(ptr addrspace(1) %out, i32 %i) #0 {
  %scratch = alloca [4 x { i32, i8 }], addrspace(5)
  %entry = and i32 %i, 3
  %to = getelementptr inbounds [4 x { i32, i8 }], ptr addrspace(5) %scratch, i32 0, i32 %entry, i32 0
  store i32 %i, ptr addrspace(5) %to
  %value = load i32, ptr addrspace(5) %scratch
  store i32 %value, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }
