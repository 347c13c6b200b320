#!/usr/bin/env bash
# Usage: with-use.sh SCRATCH INSTRUCTIONS
# Prints the address of @v modulo 16, in a kernel that has these instructions.
set -euo pipefail
printf 'version: 1\norder: [bytes]\n' >"$1.yaml"
lds-opt rewrite - --mcpu gfx950 --cost "$1.yaml" <<IR | address-of v 16
target triple = "amdgcn-amd-amdhsa"
@ragged = internal addrspace(3) global [509 x i8] poison, align 16
@v = internal addrspace(3) global [257 x i8] poison
declare void @elsewhere(ptr addrspace(3)) nocallback
define amdgpu_kernel void @k(ptr addrspace(1) %out, i1 %c) {
  store volatile i8 1, ptr addrspace(3) @ragged
  $2
  ret void
}
IR
