#!/usr/bin/env bash
# Usage: demo.sh LDS_OPT FOLDER
# Lowers examples/filters.hip with LLVM and with lds-opt, and prints what llc says of each kernel. Then it optimises
# examples/tiles.hip, and prints the counts of `profile` before and after.
set -euo pipefail
lds_opt=$1 out=$2
examples=$(realpath --relative-to=. "$(dirname "$0")/../examples")

show() {
  echo "\$ $*"
  "$@"
}

compile() {
  show clang-22 -O2 --offload-arch=gfx942 --offload-device-only -nogpuinc -nogpulib -emit-llvm -S \
    "$examples/$1.hip" -o "$out/$1.ll"
}

# A line for each kernel in an assembly file: name, bytes of LDS, occupancy.
figures() {
  awk '$1 == ".amdhsa_kernel" { kernel = $2 }
       $2 == "LDSByteSize:" { bytes = $3 }
       $2 == "Occupancy:" { print kernel, bytes, $3 }' "$1"
}

mkdir -p "$out"
compile filters
show "$lds_opt" rewrite "$out/filters.ll" -o "$out/rewritten.ll" --verify
show llc-22 -mcpu=gfx942 "$out/filters.ll" -o "$out/llvm.s"
show llc-22 -mcpu=gfx942 "$out/rewritten.ll" -o "$out/lds-opt.s"

printf '\n%-12s %18s   %18s\n' '' 'LDS bytes' 'waves per SIMD'
printf '%-12s %9s %8s   %9s %8s\n' kernel LLVM lds-opt LLVM lds-opt
paste <(figures "$out/llvm.s") <(figures "$out/lds-opt.s") |
  awk '{ printf "%-12s %9d %8d   %9d %8d\n", $1, $2, $5, $3, $6 }'

echo
compile tiles
optimize=(--with optimize --group-size 256 --promise-launch)
show "$lds_opt" rewrite "$out/tiles.ll" -o "$out/optimized.ll" "${optimize[@]}" --verify
show "$lds_opt" profile "$out/tiles.ll" "${optimize[@]}"
