# shellcheck shell=bash disable=SC2154 # tools/dev sets root and the package lists.

# tidy_sources FLAG... with the sources on standard input
tidy_sources() {
  xargs -r -P "$(nproc)" -I '{}' clang-tidy-22 -quiet "$root/{}" -- \
    -x c++ -Wall -Wextra -Wno-missing-field-initializers "$@"
}

# Those that build without halfulp, by any C++17 compiler. The GPU ones are read as host code.
tidy_standalone_programs() {
  local cuda=${CUDA_HOME:-/usr/local/cuda}/include hip status=0
  local cuda_sources=(tools/capture/gpu/main.cu tools/peers/adapters/cuda.cpp)
  # shellcheck source=tools/peers/recipes.sh
  hip=$(source "$root/tools/peers/recipes.sh" && PREFIX=$root/build/peers/triton-3.4.0 hip_headers)

  printf '%s\n' tools/capture/opencl/*.cpp tools/peers/{adapters,tests}/*.cpp |
    grep -vE '/(cuda|hip)\.cpp$' |
    tidy_sources -std=c++17 -mf16c -mavx512bf16 '-DHALFULP_H5DUMP=""' \
      -I "$root/tools/peers/adapters" "$@" || status=1
  if [[ -e $cuda/cuda_fp16.h ]]; then
    printf '%s\n' "${cuda_sources[@]}" | tidy_sources -std=c++17 -isystem "$cuda" || status=1
  else
    echo "SKIPPED for lack of CUDA's headers: ${cuda_sources[*]}"
  fi
  if [[ -d $hip ]]; then
    echo tools/peers/adapters/hip.cpp |
      tidy_sources -std=c++17 -D__HIP_PLATFORM_AMD__ -isystem "$hip" || status=1
  else
    echo "SKIPPED until 'tools/dev peers hip-6.2' gets its headers: tools/peers/adapters/hip.cpp"
  fi
  hip=$root/build/peers/hip-7.2
  if [[ -e $hip/.complete ]]; then
    printf '%s\n' tools/peers/adapters/hip/*.cpp |
      tidy_sources -std=c++17 -x hip --cuda-host-only -nogpulib -nogpuinc -D__HIP_PLATFORM_AMD__ \
        -include __clang_hip_runtime_wrapper.h -isystem "$hip/usr/include" || status=1
  else
    echo "SKIPPED until 'tools/dev full' gets HIP's headers: tools/peers/adapters/hip/"
  fi
  return "$status"
}

# Those that use halfulp, and that the build of the tests leaves out.
tidy_optional_programs() {
  local folder includes=() status=0
  for folder in {impl,impl/format}/{include,internal} oracle/include differential/*/include \
    differential/{api/installed,subjects/src}; do
    includes+=(-I "$root/$folder")
  done
  printf '%s\n' tools/{bench,fuzz,capture/libhdf5,cmake/tests/consumer}/*.cpp |
    tidy_sources -std=c++20 '-DHALFULP_CORPUS=""' "${includes[@]}" "$@" || status=1
  # The headers that it shares with the other capture programs must stay C++17.
  clang-tidy-22 -quiet --checks=-modernize-use-starts-ends-with "$root/tools/capture/gpu/scalar.cu" -- \
    -x c++ -std=c++20 "${includes[@]}" || status=1
  printf '%s\n' impl/tests/*.cu |
    tidy_sources -std=c++20 -x hip --cuda-device-only -nogpulib -nogpuinc "${includes[@]}" || status=1
  return "$status"
}

run_clang_tidy() {
  require_hdf5
  configure_for_python "$wheel_python" -DHALFULP_BUILD_TESTS=ON
  local log=$root/build/clang-tidy.log status=0
  local libraries=(-isystem "$hdf5_prefix/include" -isystem /usr/include/eigen3)
  cd "$root" || die "cannot enter $root"
  run-clang-tidy-22 -quiet -p "$root/build" -j "$(nproc)" >"$log" 2>&1 || status=1
  tidy_standalone_programs "${libraries[@]}" >>"$log" 2>&1 || status=1
  tidy_optional_programs "${libraries[@]}" >>"$log" 2>&1 || status=1
  if ((status == 0)); then
    sed -n '/^SKIPPED/p' "$log" >&2
  else
    grep -vE '^$|warnings? generated|^\[ *[0-9]+/[0-9]+\]' "$log" >&2
  fi
  return "$status"
}
