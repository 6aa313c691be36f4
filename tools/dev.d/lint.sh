# shellcheck shell=bash disable=SC2154 # tools/dev sets root and the package lists.

source_folders=(impl oracle differential props tools)

# with_sources COMMAND...
with_sources() {
  (cd "$root" && find "${source_folders[@]}" -type f \
    \( -name '*.[ch]pp' -o -name '*.[ch]' -o -name '*.cu' \) -exec "$@" {} +)
}

apply_format() {
  require_packages "${lint_packages[@]}"
  with_sources clang-format-19 -i
}

run_linters() {
  require_packages "${build_packages[@]}" "${lint_packages[@]}"
  local status=0
  say "clang-format"
  with_sources clang-format-19 --dry-run --Werror || status=1
  say "shellcheck"
  (cd "$root" && shellcheck --external-sources tools/dev tools/dev.d/*.sh .ci/run) || status=1
  say "clang-tidy"
  configure "$root/build" -DHALFULP_BUILD_TESTS=ON
  run-clang-tidy-19 -quiet -p "$root/build" -j "$(nproc)" >"$root/build/clang-tidy.log" 2>&1 || {
    grep -vE '^$|warnings? generated|^\[ *[0-9]+/[0-9]+\]' "$root/build/clang-tidy.log" >&2
    status=1
  }
  if ((status == 0)); then say "lint passed"; else say "lint failed"; fi
  return "$status"
}
