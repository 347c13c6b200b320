# shellcheck shell=bash
# Usage: source common.sh SCRATCH
# Enters an empty folder with a copy of the small corpus in `in`, and defines what the tests share.
inputs=$(dirname "${BASH_SOURCE[0]}")
rm -rf "$1" && mkdir -p "$1" && cd "$1" && cp -r "$inputs/corpus" in || exit 1

# A test that waits for a run that has ended must fail, and not hang.
{ timeout 900 tail --pid=$$ -f /dev/null || kill $$; } >/dev/null 2>&1 &

# Two folders have the same modules and records.
same() { diff -r --exclude=.lds-opt "$1" "$2"; }

# Usage: reuses COUNT ARGUMENT...
reuses() { lds-opt batch "${@:2}" | grep -F "0 failed; $1 reused"; }

# Starts a run with one worker, and returns once that reads the FIFO `in/wait.ll`. Being empty, the FIFO comes
# after all real modules. Sets `run` and `worker`, and holds the FIFO open as descriptor 3.
start_and_stall() {
  lds-opt batch in -j 1 "$@" >log 2>&1 &
  run=$!
  exec 3>in/wait.ll
  worker=$(pgrep -P "$run")
  test -n "$worker"
}

# Gives the FIFO `in/$1` a module to read.
feed() { cat "$inputs/corpus/plain.ll" >"in/$1"; }

# Puts a real module in the place of the FIFO `in/$1`.
mend() { rm "in/$1" && feed "$1"; }

# Waits for the run, which must end with this code.
ends_with() {
  local code=0
  wait "$run" || code=$?
  exec 3>&-
  test "$code" = "$1"
}
