#!/usr/bin/env bash
# shellcheck source=tools/cmake/tests/python_support.sh
source "$(dirname "$0")/python_support.sh"

make_origin
enter_environment
install=(python -m pip install "git+file://$scratch/origin")

CMAKE_ARGS=$(echo -DCMAKE_DISABLE_FIND_PACKAGE_{hwy,Boost,fmt}=ON) \
  expect failure 'sudo apt install libhwy-dev libboost-dev libfmt-dev With conda' "${install[@]}"
expect 0 'conda install -c conda-forge libhwy libboost-devel fmt If they' echo "$output"

configure=(cmake -S origin -DHALFULP_BUILD_PYTHON=ON -DHALFULP_BUILD_TESTS=OFF
  "-DPython_EXECUTABLE=$(command -v python)")
CXX=no-such-compiler expect failure 'sudo apt install g++ With conda' "${configure[@]}" -B no-compiler

# As on a new machine: no compiler, and no library.
mkdir empty
CXX=no-such-compiler expect failure 'conda-forge c-compiler cxx-compiler libhwy' "${configure[@]}" -B bare \
  "-DCMAKE_FIND_ROOT_PATH=$scratch/empty" -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY
for name in g++ libhwy-dev libboost-dev libcli11-dev libfmt-dev libhdf5-dev libmd-dev \
  nlohmann-json3-dev libpcre2-dev libutfcpp-dev zlib1g-dev; do
  grep -qF " $name " <<<"$(grep 'apt install' <<<"$output") " || fail "$name is not listed: $output"
done
