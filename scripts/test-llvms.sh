#!/usr/bin/env bash
# Usage: test-llvms.sh LDS_OPT FOLDER
# Tests --emit-for against LLVM 20 and 21 too, which micromamba installs from conda-forge into FOLDER.
set -euo pipefail
cd "$(dirname "$0")/.."
command -v micromamba >/dev/null || {
  echo "error: this needs micromamba, to install LLVM 20 and 21" >&2
  exit 1
}
LDS_OPT=$(realpath "$1")
back_ends=()
for release in 20 21; do
  prefix=$(realpath "$2")/llvm-$release
  [[ -x $prefix/bin/llc ]] || micromamba create --quiet --yes --prefix "$prefix" -c conda-forge "llvm-tools=$release"
  back_ends+=("$release=$prefix/bin/llc")
done

"$(llvm-config-22 --bindir)/lit" --succinct --verbose "-Dlds_opt=$LDS_OPT" "-Dback_ends=${back_ends[*]}" tests/older
if [[ -d ../shared ]]; then
  LDS_OPT=$LDS_OPT PYTHONPATH=bench python3 .ci/older.py "${back_ends[@]}"
fi
