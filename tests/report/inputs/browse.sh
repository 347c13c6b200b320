#!/usr/bin/env bash
# Usage: browse.sh PAGE
# Opens PAGE in headless Chromium, runs reader.js on it, and prints what that and any error add to the head.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
{
  printf '%s\n' '<!doctype html><script>onerror = (message) => document.head.append("ERROR " + message + "\n")</script>'
  cat "$1"
  printf '%s\n' '<script>document.head.append("\nBEGIN\n")</script><script>{'
  cat "$(dirname "$0")/reader.js"
  echo '}</script>'
} >"$folder/page.html"
flags=(--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update --disable-sync)
((EUID != 0)) || flags+=(--no-sandbox)
chromium "${flags[@]}" --user-data-dir="$folder/profile" --dump-dom "file://$folder/page.html" 2>"$folder/log" |
  awk '/<\/head>/ { over = 1 } !over && (begun || /^ *ERROR/); /^BEGIN$/ { begun = 1 }'
