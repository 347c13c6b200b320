#!/usr/bin/env bash
#SBATCH --job-name=lds-opt
#SBATCH --cpus-per-task=1
#SBATCH --mem-per-cpu=5G
#SBATCH --time=01:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
# Usage: sbatch --array=1-SHARDS slurm.sbatch SHARDS CORPUS OUT [OPTION...]
# Runs each shard of `lds-opt batch` as a task of a job array. A task that is requeued resumes, and so does
# one that is submitted again by itself, as with --array=7. A task takes one core, so that it fits any node:
# Slurm lets one that is too large wait for ever. Give sbatch --cpus-per-task for more.
set -euo pipefail
if (($# < 3)) || [[ -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
  echo "usage: sbatch --array=1-SHARDS slurm.sbatch SHARDS CORPUS OUT [OPTION...]" >&2
  exit 2
fi
shards=$1 corpus=$2 out=$3
shift 3

exec lds-opt batch --shard "$SLURM_ARRAY_TASK_ID/$shards" --jobs "${SLURM_CPUS_PER_TASK:-1}" \
  --output="$out" "$@" -- "$corpus"
