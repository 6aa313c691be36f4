# shellcheck shell=bash disable=SC2154 # tools/dev sets root and the package lists.

# run_benchmarks [PART...]
run_benchmarks() {
  require_packages "${build_packages[@]}" "${bench_packages[@]}"
  # These parts' peers are large, so they are installed only if one is named.
  if [[ " $* " =~ \ (python|matmul)\  || ($# == 0 && -e $root/build/quantisers/python/.complete) ]]; then
    provide_needs quantisers_tool provide_for_quantisers --live
  fi
  configure "$root/build" -DHALFULP_BUILD_BENCHMARKS=ON
  build "$root/build" verify halfulp bench_kernels bench_library
  cd "$root/tools" && python3 -B -m bench "$root/build" "$@"
}
