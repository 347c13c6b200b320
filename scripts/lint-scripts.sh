#!/usr/bin/env bash
# Usage: lint-scripts.sh VENV
# Checks every shell and Python script in the repository, with the ruff and mypy of VENV.
set -euo pipefail
venv=$1

mapfile -t shell < <(git grep --untracked -lE '^#!.*[/ ](ba)?sh$' -- ':!*.md' ':!*.rs' ':!*.test')
mapfile -t python < <(git ls-files --cached --others --exclude-standard '*.py')

shellcheck "${shell[@]}"
# Without `src`, ruff would take the crate races/ for a Python package.
"$venv/bin/ruff" check --no-cache --config 'src = []' --line-length 120 "${python[@]}"
"$venv/bin/mypy" --strict --no-error-summary --cache-dir "$venv/mypy" python/lds_opt
# One at a time, because scripts in different folders may have the same name. Any may import from these two.
for script in "${python[@]}"; do
  [[ $script == python/* ]] || MYPYPATH=bench:tests/tools "$venv/bin/mypy" --strict --no-error-summary --cache-dir "$venv/mypy" "$script"
done
