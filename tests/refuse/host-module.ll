; RUN: rm -f %t.bc && cd %S && exits 1 lds-opt rewrite host-module.ll -o %t.bc  | snapshot host-module.out
; RUN: test ! -e %t.bc
target triple = "x86_64-pc-linux-gnu"
@v = internal addrspace(3) global i32 poison
