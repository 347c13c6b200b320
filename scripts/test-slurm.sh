#!/usr/bin/env bash
# Usage: test-slurm.sh LDS_OPT
# Runs the Slurm recipe of docs/batch.md under a real Slurm of one node, as root. The daemons have namespaces of their
# own, so they see only loopback, use no Slurm that is installed, and end with this script.
set -euo pipefail
if [[ ${1:-} != --inside ]]; then
  as_root=()
  ((EUID == 0)) || as_root=(sudo)
  exec "${as_root[@]}" unshare --net --uts --pid --fork --kill-child --mount-proc "$0" --inside "$(realpath "$1")"
fi
root=$(realpath "$(dirname "$0")/..")
PATH=$(dirname "$2"):$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
  echo "FAIL: $*" >&2
  tail -n 10 slurm*.log "slurm-${job:-1}"_*.out >&2 || true
  exit 1
}

# Runs a command until it succeeds, for at most two minutes.
await() {
  local end=$((SECONDS + 120))
  while ((SECONDS < end)); do
    ! "$@" || return 0
    sleep 0.1
  done
  fail "waited too long for: $*"
}

is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }
is_empty() { [[ -z $(squeue --noheader) ]]; }
same() { diff -r --exclude=.lds-opt "$1" whole || fail "$1 is not what one run gives"; }

start_slurm() {
  ip link set lo up
  # The resolver gives Slurm no address while 127.0.0.1 is the only one.
  ip address add 127.0.0.2/8 dev lo
  hostname localhost
  mkdir state spool
  export SLURM_CONF=$work/slurm.conf
  cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthInfo=socket=$work/munge.socket,cred_expire=5
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
SlurmctldLogFile=$work/slurmctld.log
SlurmdLogFile=$work/slurmd.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=12000
PartitionName=all Nodes=localhost Default=YES
CONF
  head -c 1024 /dev/urandom >munge.key
  chmod 600 munge.key
  munged --force --key-file="$work/munge.key" --socket="$work/munge.socket" --pid-file="$work/munge.pid" \
    --log-file="$work/munge.log" --seed-file="$work/munge.seed"
  slurmctld
  slurmd
  await is_idle
}

start_slurm
mkdir corpus
for seed in {1..24}; do python3 "$root/bench/gencase.py" "$seed" 12 >"corpus/$seed.ll"; done
ln -s "$root/recipes" recipes
lds-opt batch corpus -o whole --with buffer >/dev/null

echo "The command of the manual"
documented=$(grep -o 'sbatch --array[^`]*' "$root/docs/batch.md" | head -n 1)
bash -c "${documented/sbatch/sbatch --wait}" || fail "$documented"
same out

echo "One task again, which has nothing to redo"
job=$(sbatch --wait --parsable --array=7 recipes/slurm.sbatch 16 corpus out --with buffer)
grep -q reused ./*"$job"_7.out || fail "task 7 did its modules again"
same out

echo "A task that is requeued while it runs"
for seed in {25..28}; do python3 "$root/bench/gencase.py" "$seed" 1500 >"corpus/$seed.ll"; done
lds-opt batch corpus -o whole --with buffer >/dev/null
job=$(sbatch --parsable --array=1 recipes/slurm.sbatch 1 corpus again --with buffer)
await test -e again/25.ll -o -e again/26.ll -o -e again/27.ll -o -e again/28.ll
scontrol requeue "$job"
await is_empty
grep -q 'CANCELLED.*REQUEUE' ./*"$job"_1.out || fail "the log of the first attempt is lost"
same again

echo "A module that fails, and an array that does not fit the shards"
echo broken >corpus/broken.ll
! sbatch --wait --array=1-2 recipes/slurm.sbatch 2 corpus failing || fail "a failed module does not fail the job"
! sbatch --wait --array=0-1 recipes/slurm.sbatch 2 corpus shifted || fail "an array from 0 passes"
echo "Slurm: 4 passed, 0 failed"
