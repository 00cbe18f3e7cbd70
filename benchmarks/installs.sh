#!/usr/bin/env bash
# Installs the committed project as a wheel and from a git URL, each in a clean environment, and aligns the example.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT
git clone --quiet "$project" clone
mv clone/examples/countries example

check() {
    python3 -m venv "$1"
    "$1/bin/pip" install --quiet torch==2.13.0 "$2"
    "$1/bin/kgalign" align example/kg1.ttl example/kg2.ttl --run "$1-run"
    "$1/bin/kgalign" evaluate "$1-run" --gold example/gold.tsv --complete --json
}

python3 -m pip wheel --quiet --no-deps ./clone
rm -rf clone
check wheel kgalign-*.whl
check git "git+file://$project"
