# shellcheck shell=bash
# Usage: source common.sh SCRATCH
# Enters an empty folder with a copy of the examples, and defines what the tests share.
rm -rf "$1" && mkdir -p "$1" && cd "$1" && cp "$(dirname "${BASH_SOURCE[0]}")"/../../../examples/*.{hip,h} . || exit 1

export HIP="-x hip -O2 -nogpuinc -nogpulib --offload-arch=gfx942 --offload-arch=gfx90a:xnack+"
export HIP_LINK="--hip-link -fgpu-rdc -O2 -no-hip-rt -nogpulib -Qunused-arguments --offload-arch=gfx942 -shared"

# Usage: code_objects FILE
# Writes those of a host object or library to FILE.TARGET.co.
code_objects() {
  llvm-objcopy --dump-section .hip_fatbin=fat "$1" /dev/null || return
  for target in $(clang-offload-bundler --list --type=o --input=fat | grep amdgcn); do
    clang-offload-bundler --unbundle --type=o --targets="$target" --input=fat --output="$1.$target.co" || return
  done
}

# Usage: has_sizes FILE SIZES
# Each code object has kernels with these bytes of LDS, in rising order.
has_sizes() {
  rm -f "$1".*.co && code_objects "$1" || return
  for code in "$1".*.co; do
    diff <(echo "$2") <(llvm-readelf --notes "$code" | awk '/\.group_segment_fixed_size:/ { print $NF }' | sort -n | xargs) || return
  done
}

# Usage: unchanged COMPILER ARGUMENT...
# The launcher prints what the compiler alone prints, and ends with the same code.
unchanged() {
  diff <("$@" 2>&1; echo "code $?") <(lds-opt cc -- "$@" 2>&1; echo "code $?")
}
