# shellcheck shell=bash disable=SC2154 # tools/dev sets root and the package lists.

# It runs in the caller's folder, since its arguments may be relative paths.
quantisers_tool() { PYTHONPATH=$root/tools python3 -B -P -m quantisers "$@"; }

# A failed install ends only its own subshell. Its log says why the tool is then skipped.
provide_for_quantisers() {
  case $1 in
    conda)
      local prefix=$root/build/quantisers/$2
      mkdir -p "$root/build/quantisers"
      require_conda_prefix "$prefix" "${@:3}" 2>&1 | tee "$prefix.log" >&2 || true
      ;;
    package)
      local python=$root/build/quantisers/python/bin/python
      if [[ -x $python ]]; then stage_package "$python" "$root/build/quantisers/package"; fi
      ;;
    verify)
      require_packages "${build_packages[@]}"
      build_verify
      ;;
  esac
}

# run_quantisers [ARG...]
run_quantisers() {
  # Quark compiles a kernel when it is first used.
  require_packages g++ python3
  provide_needs quantisers_tool provide_for_quantisers "$@"
  quantisers_tool "$@"
}
