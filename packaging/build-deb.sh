#!/usr/bin/env bash
# Usage: build-deb.sh BUILD OUT
# Packs the command and the plugin in the folder BUILD into OUT/lds-opt_VERSION_ARCH.deb.
set -euo pipefail
umask 022
repository=$(realpath "$(dirname "$0")/..")
build=$(realpath "$1")
mkdir -p "$2"
out=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/lds-opt
usr=$root/usr

install -Ds "$build/lds-opt" "$usr/bin/lds-opt"
install -Ds -m 644 "$build/liblds_opt_plugin.so" "$usr/lib/lds-opt/liblds_opt_plugin.so"
install -m 644 "$repository/plugin/lds-opt.cfg" "$usr/lib/lds-opt"

"$usr/bin/lds-opt" generate man "$usr/share/man/man1"
gzip -9n "$usr"/share/man/man1/*
completions() {
  "$usr/bin/lds-opt" generate completions "$1" | install -D -m 644 /dev/stdin "$usr/share/$2"
}
completions bash bash-completion/completions/lds-opt
completions fish fish/vendor_completions.d/lds-opt.fish
completions zsh zsh/vendor-completions/_lds-opt

install -D -m 644 "$repository/LICENSE" "$usr/share/doc/lds-opt/copyright"
cp -r --no-preserve=mode "$repository"/{README.md,docs,examples} "$usr/share/doc/lds-opt"

# dpkg's tools work in a source tree, and name the package of each library that is linked.
cd "$work"
version=$("$usr/bin/lds-opt" --version | cut -d' ' -f2)
cp "$repository/packaging/control" debian
sed "s/@VERSION@/$version/" "$repository/packaging/changelog" >debian/changelog
gzip -9n <debian/changelog >"$usr/share/doc/lds-opt/changelog.gz"
mkdir "$root/DEBIAN"
dpkg-shlibdeps --warnings=0 "$usr/bin/lds-opt" "$usr/lib/lds-opt/liblds_opt_plugin.so"
dpkg-gencontrol -P"$root"
(cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
dpkg-deb --root-owner-group -Zgzip --build "$root" "$out"
