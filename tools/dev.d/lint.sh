# shellcheck shell=bash disable=SC2154 # tools/dev sets root and the package lists.

source_folders=(impl oracle differential props tools)

# with_sources COMMAND...
with_sources() {
  (cd "$root" && find "${source_folders[@]}" -type f \
    \( -name '*.[ch]pp' -o -name '*.[ch]' -o -name '*.cu' \) -exec "$@" {} +)
}

# Debian 12 has no ruff.
python_linter() {
  local prefix=$root/build/peers/linters
  require_conda_prefix "$prefix" 'ruff=0.16' 'mypy=2.3'
  (cd "$root" && "$prefix/bin/$1" "${@:2}")
}

lint_python() {
  local sources
  mapfile -t sources < <(cd "$root" && find "${source_folders[@]}" -name '*.py' -not -path '*/tests/*' \
    -not -path 'tools/python/halfulp/*')
  python_linter ruff format --no-cache --check "${source_folders[@]}" &&
    python_linter ruff check --no-cache "${source_folders[@]}" &&
    python_linter mypy --strict --python-version 3.11 --cache-dir build/mypy "${sources[@]}" &&
    check_package_types
}

# With numpy's own types, which are written for the Python that they were installed in.
check_package_types() {
  local version
  version=$("$wheel_python" -c 'import sys; print(*sys.version_info[:2], sep=".")')
  python_linter mypy --strict --python-executable "$wheel_python" --python-version "$version" \
    --cache-dir build/mypy-package tools/python/halfulp
}

apply_format() {
  require_packages "${lint_packages[@]}"
  with_sources clang-format-19 -i
  python_linter ruff format --quiet --no-cache "${source_folders[@]}"
}

run_linters() {
  require_packages "${build_packages[@]}" "${lint_packages[@]}" "${tidy_header_packages[@]}"
  require_wheel_tools
  local status=0
  say "clang-format"
  with_sources clang-format-19 --dry-run --Werror || status=1
  say "shellcheck"
  (cd "$root" && find tools -name '*.sh' -exec shellcheck --external-sources tools/dev .ci/run {} +) ||
    status=1
  say "ruff and mypy"
  lint_python || status=1
  say "clang-tidy"
  run_clang_tidy || status=1
  if ((status == 0)); then say "lint passed"; else say "lint failed"; fi
  return "$status"
}
