; The pass gives what the command gives, with options from each of its three sources.
; RUN: lds-opt rewrite %s --mcpu gfx942 --rules table | opt -mcpu=gfx942 -S > %t.table.ll
; RUN: grep -q 'call.*llvm.amdgcn.lds.kernel.id' %t.table.ll
; DEFINE: %{opt} = opt -load-pass-plugin %plugin -S
; DEFINE: %{same} = opt -mcpu=gfx942 -S | diff -I source_filename %t.table.ll -
; RUN: %{opt} -mcpu=gfx942 -passes='lds-opt<rules=table;effort=1>' %s | %{same}
; RUN: %{opt} -mcpu=gfx942 -passes=lds-opt -lds-opt-flags=--rules=table %s | %{same}
; RUN: env LDS_OPT_FLAGS="--rules 'table'" %{opt} -passes='lds-opt<mcpu=gfx942>' %s | %{same}

; The launch flags hold here too.
; RUN: %{opt} -mcpu=gfx942 -passes="lds-opt<group-size=64;promise-launch>" %s | grep "llvm.trap"

; A second run changes nothing.
; RUN: %{opt} -mcpu=gfx942 -passes='lds-opt<rules=table>,lds-opt' %s | %{same}

; After a default pipeline, or before one, nothing is left to warn about.
; RUN: for passes in 'default<O2>,lds-opt' 'lds-opt,default<O2>' 'lto<O2>'; do \
; RUN:   %{opt} -mcpu=gfx942 -passes=$passes %s | FileCheck %s --implicit-check-not pending || exit 1; \
; RUN: done
; CHECK: lds.contents

; Kernels without a `target-cpu` take that of llc and of the linker.
; RUN: llc -load-pass-plugin %plugin -mcpu=gfx950 -pass-remarks-analysis=lds-opt %s -o /dev/null 2>&1 | FileCheck %s --check-prefix CPU
; RUN: opt %s -o %t.bc
; RUN: ld.lld -shared --load-pass-plugin=%plugin -plugin-opt=mcpu=gfx950 -mllvm -pass-remarks-analysis=lds-opt %t.bc -o %t.co 2>&1 \
; RUN:   | FileCheck %s --check-prefix CPU
; CPU: kernel `a` has 256 of 163840 bytes of LDS

; RUN: exits 1 %{opt} -passes=lds-opt %s | FileCheck %s --check-prefix NO-CPU
; NO-CPU: error: {{.*}}lds-opt: kernel `a` has no `target-cpu`
; RUN: exits 1 %{opt} -passes='lds-opt<rulse=table>' %s | FileCheck %s --check-prefix OPTION
; OPTION: error: lds-opt: unexpected argument '--rulse' found
; OPTION-NEXT: '--rules'
; RUN: exits 1 %{opt} -passes='lds-opt<param=no_such=1>' %s | FileCheck %s --check-prefix PARAMETER
; PARAMETER: error: lds-opt: {{.*}}`no_such`
; RUN: env LDS_OPT_FLAGS='--rules "table' exits 1 %{opt} -passes=lds-opt %s | FileCheck %s --check-prefix QUOTE
; QUOTE: error: lds-opt: a quotation is not closed
; RUN: printf 'version 1\nimport tabel\n' > %t.ldsr
; RUN: exits 1 %{opt} -passes='lds-opt<rules=%t.ldsr>' %s | FileCheck %s --check-prefix RULES
; RULES: error: lds-opt: {{.*}}`tabel`
; RULES-NEXT: .ldsr:2:8:

target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [64 x i32] poison

define internal void @put(i32 %i) noinline {
  %at = getelementptr i32, ptr addrspace(3) @tile, i32 %i
  store volatile i32 %i, ptr addrspace(3) %at
  ret void
}

define amdgpu_kernel void @a(i32 %i) {
  call void @put(i32 %i)
  ret void
}

define amdgpu_kernel void @b() {
  call void @put(i32 1)
  ret void
}
