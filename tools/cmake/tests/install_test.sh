#!/usr/bin/env bash
# usage: install_test.sh BUILD_FOLDER
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cmake --install "$1" --prefix "$scratch/first" >/dev/null
mv "$scratch/first" "$scratch/moved"

# The installed verify must read the corpus beside it, and not the checkout's.
rm -r "$scratch"/moved/share/halfulp/corpus/libhdf5
"$scratch/moved/bin/verify" --json >"$scratch/report.json"
grep -q "$scratch/moved/share/halfulp/corpus/hip/gfx1201.csv" "$scratch/report.json"

cp -r "$(dirname "$0")/consumer" "$scratch/consumer"
cmake -S "$scratch/consumer" -B "$scratch/build" "-DCMAKE_PREFIX_PATH=$scratch/moved" >/dev/null
cmake --build "$scratch/build"
"$scratch/build/consumer"
