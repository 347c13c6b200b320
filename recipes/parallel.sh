#!/usr/bin/env bash
# Usage: parallel.sh SHARDS CORPUS OUT [OPTION...]
# Runs each shard of `lds-opt batch` as a job of GNU parallel, on one core. Run it again to resume.
# For machines that share a file system: PARALLEL='--sshlogin one,two --workdir .' parallel.sh ...
set -euo pipefail
if (($# < 3)) || [[ ! $1 =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: $0 SHARDS CORPUS OUT [OPTION...]" >&2
  exit 2
fi
shards=$1 corpus=$2 out=$3
shift 3

# Whole commands, quoted, so that parallel finds no `{}` or `:::` of its own in a name.
for ((shard = 1; shard <= shards; shard++)); do
  printf '%q ' lds-opt batch --shard "$shard/$shards" --jobs 1 --output="$out" "$@" -- "$corpus"
  echo
done | PARALLEL_SHELL=$BASH parallel --keep-order
