; A module for another target passes through untouched, whatever the options.
; RUN: opt -passes='default<O2>' -S %s > %t.ll
; RUN: env LDS_OPT_FLAGS=--wrong opt -load-pass-plugin %plugin -passes='lds-opt,default<O2>' -S %s | diff %t.ll -
; RUN: llc %s -o %t.s
; RUN: llc -load-pass-plugin %plugin %s -o - | diff %t.s -

; The plugin has no LLVM of its own.
; RUN: llvm-readelf --needed-libs %plugin | grep libLLVM.so.22
; RUN: llvm-nm --defined-only %plugin | not grep -w LLVMContextCreate

target triple = "x86_64-pc-linux-gnu"

@tile = addrspace(3) global i32 0

define void @f() {
  store i32 1, ptr addrspace(3) @tile
  ret void
}
