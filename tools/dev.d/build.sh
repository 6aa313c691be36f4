# shellcheck shell=bash disable=SC2154 # tools/dev sets root and the package lists.

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) && return
  printf '%s\n' "$output" >&2
  die "this failed: $*"
}

# CMake would keep the compiler and the libraries that it found outside the conda environment.
forget_other_toolchain() {
  local cache=$1/CMakeCache.txt
  if [[ -e $cache ]] && ! grep '^CMAKE_CXX_COMPILER:' "$cache" | grep -qF "=$CONDA_PREFIX/"; then
    say "$1 was configured outside this conda environment, so it is configured afresh"
    rm -rf "$cache" "$1/CMakeFiles"
  fi
}

# configure FOLDER [CMAKE_ARG...]
configure() {
  local folder=$1
  shift
  local options=(-DCMAKE_BUILD_TYPE=Release)
  if [[ $folder == *-sanitize ]]; then
    # Unoptimised code builds fastest under the sanitizers, but the properties would crawl.
    options=(-DCMAKE_BUILD_TYPE=None "-DCMAKE_CXX_FLAGS=-Og -g1" -DHALFULP_SANITIZE=ON
      "-DHALFULP_LIBFUZZER=$(find /usr/lib/llvm-19 -name "libclang_rt.fuzzer-$(uname -m).a" 2>/dev/null || true)")
  fi
  # Only the tasks that ask for it depend on a Python.
  options+=(-DHALFULP_BUILD_PYTHON=OFF)
  [[ -n ${CI:-}${warnings_are_errors:-} ]] && options+=(-DHALFULP_WERROR=ON)
  if is_conda_toolchain; then
    options+=("-DCMAKE_PREFIX_PATH=$CONDA_PREFIX")
    forget_other_toolchain "$folder"
  fi
  # A folder that plain cmake made keeps its generator.
  [[ -e $folder/CMakeCache.txt ]] || options+=(-G Ninja)
  quietly cmake -S "$root" -B "$folder" "${options[@]}" "$@"
}

# build FOLDER [TARGET...]
build() {
  local folder=$1
  shift
  local command=(cmake --build "$folder" --parallel "$(nproc)" --target "${@:-all}")
  if [[ -t 2 ]]; then
    "${command[@]}" >&2 </dev/null || die "the build failed"
  else
    quietly "${command[@]}"
  fi
}

build_verify() {
  [[ -x $root/build/verify ]] || say "building verify, which takes a few minutes the first time"
  configure "$root/build"
  build "$root/build" halfulp_installable
}

# run_tests FOLDER [CTEST_ARG...]
run_tests() {
  local folder=$1
  shift
  require_packages "${build_packages[@]}" "${test_packages[@]}"
  # Another python3 may come before the one that has Debian's numpy.
  if [[ -z ${PYTHON:-} ]] && ! python3 -c 'import h5py, jsonschema, numpy' 2>/dev/null; then export PYTHON=/usr/bin/python3; fi
  say "building in $folder"
  configure "$folder" -DHALFULP_BUILD_TESTS=ON
  build "$folder"
  if [[ -n ${HALFULP_EXTRA_DATA:-} ]]; then
    HALFULP_EXTRA_DATA=$(readlink -e "$HALFULP_EXTRA_DATA") || die "HALFULP_EXTRA_DATA names no folder"
  fi
  ctest --test-dir "$folder" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
}
