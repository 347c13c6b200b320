#!/usr/bin/env bash
# Usage: install-deps.sh GROUP...
# Installs what Debian lacks for these groups: build, compile, test, lint, package, wheel, slurm, bench.
set -euo pipefail

rust_version=1.95
declare -A packages=(
  [build]="ca-certificates g++ llvm-22 llvm-22-dev libpolly-22-dev libzstd-dev zlib1g-dev"
  [compile]="clang-22 clang-tools-22 lld-22"
  [test]="clang-19 clang-tools-19 lld-19 llvm-19 llvm-22-tools chromium cmake dpkg-dev neovim parallel procps python3"
  [lint]="python3 python3-venv shellcheck"
  [package]="dpkg-dev"
  [wheel]="python3 python3-venv"
  [slurm]="iproute2 munge python3 slurm-wlm"
  [bench]="oclgrind"
)

fail() {
  echo "error: $*" >&2
  exit 1
}

apt_get() {
  local as_root=()
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "without sudo, run this as root: apt-get $*"
    as_root=(sudo)
  fi
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q "$@"
}

update_once() {
  # One unreachable source must not stop the others from being used.
  [[ -n ${updated:-} ]] || apt_get update || true
  updated=1
}

# The version that apt would install, without its epoch; nothing if it has none.
candidate() {
  LC_ALL=C apt-cache policy "$1" | sed -n 's/^ *Candidate: \([0-9]*:\)\?\([0-9].*\)/\2/p'
}

install_missing() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  update_once
  for package in "${missing[@]}"; do
    [[ -n $(candidate "$package") ]] ||
      fail "apt offers no $package. LLVM 22 is in Debian's security suite: check that apt's sources include it"
  done
  apt_get install -y --no-install-recommends "${missing[@]}"
}

is_new_enough() {
  [[ -n $1 ]] && dpkg --compare-versions "$1" ge "$rust_version"
}

has_rust() {
  command -v cargo >/dev/null && is_new_enough "$(rustc --version 2>/dev/null | cut -d' ' -f2)" &&
    { [[ -z $linters ]] || { cargo fmt --version && cargo clippy --version; } &>/dev/null; }
}

install_rust() {
  if command -v rustup >/dev/null; then
    # The toolchain is chosen for this folder only.
    rustup toolchain install "$rust_version" --profile minimal --component clippy,rustfmt --no-self-update
    rustup override set "$rust_version"
    return
  fi
  update_once
  if is_new_enough "$(candidate rustc)"; then
    apt_get install -y --no-install-recommends rustc cargo rustfmt rust-clippy
  elif is_new_enough "$(candidate rustc-web)"; then
    apt_get install -y --no-install-recommends rustc-web cargo-web rustfmt-web rust-web-clippy
  fi
}

if ! command -v apt-get >/dev/null; then
  echo "note: this is not Debian, so nothing is installed; docs/install.md lists what is needed" >&2
  exit 0
fi

wanted=() linters=
for group; do
  read -ra names <<<"${packages[$group]}"
  wanted+=("${names[@]}")
  [[ $group != lint ]] || linters=1
done
install_missing "${wanted[@]}"
has_rust || install_rust
has_rust || fail "Rust $rust_version or newer is needed: use rustup, or add Debian's security suite to apt's sources"
