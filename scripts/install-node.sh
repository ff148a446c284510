#!/usr/bin/env bash
# Run by `ray up` on each node: installs the copy of the checkout that this file came with, at the
# tested versions. Arguments are further packages.
set -euo pipefail
cd "$(dirname "$0")/.."
home=~/.augbench
python="${PYTHON:-python3}"

if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
  echo "augbench needs Python 3.11 or newer; set PYTHON in the cluster file's setup_commands" >&2
  exit 1
fi
"$python" -m venv "$home/venv"
# setuptools would pack the files of an earlier build too.
rm -rf build augbench.egg-info
"$home/venv/bin/python" -m pip install --quiet --constraint constraints.txt . "$@"

# Only these two join the PATH, so that the machine's own `python` stays as it was.
mkdir -p "$home/bin"
ln -sf "$home/venv/bin/bench" "$home/venv/bin/ray" "$home/bin/"
line='export PATH="$HOME/.augbench/bin:$PATH"'
grep -sqxF "$line" ~/.bashrc || printf '\n%s\n' "$line" >>~/.bashrc
