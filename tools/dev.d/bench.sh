# shellcheck shell=bash disable=SC2154 # tools/dev sets root and the package lists.

# run_benchmarks [PART...]
run_benchmarks() {
  require_packages "${build_packages[@]}" "${bench_packages[@]}"
  configure "$root/build" -DHALFULP_BUILD_BENCHMARKS=ON
  build "$root/build" verify halfulp bench_kernels bench_library
  cd "$root/tools" && python3 -B -m bench "$root/build" "$@"
}
