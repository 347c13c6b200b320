#!/usr/bin/env bash
# Usage: test-python.sh WHEEL TEST PACKAGE...
# Installs the wheel and the packages into a clean environment outside the checkout, and runs a file of python/tests there.
set -euo pipefail
wheel=$(realpath "$1") tests=$(realpath "$(dirname "$0")/../python/tests") file=$2
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

python3 -m venv venv
venv/bin/pip install --quiet --no-compile --disable-pip-version-check "$wheel" pytest "$@"
PYTHONDONTWRITEBYTECODE=1 venv/bin/pytest --quiet -p no:cacheprovider "$tests/$file"
