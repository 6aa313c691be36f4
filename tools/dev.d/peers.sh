# shellcheck shell=bash disable=SC2154 # tools/dev sets root and the package lists.

peers_tool() { (cd "$root/tools" && python3 -B -m peers "$@"); }

# A failed install ends only its own subshell. The peer is then reported as skipped.
provide_for_peers() {
  case $1 in
    conda) (require_conda_prefix "$root/build/peers/$2" "${@:3}") || true ;;
    script) "$root/tools/peers/$2" >/dev/null || true ;;
    debian) (require_packages "${@:2}") || true ;;
    verify)
      require_packages "${build_packages[@]}"
      build_verify
      ;;
  esac
}

# run_peers [ARG...]
run_peers() {
  require_packages g++ python3
  provide_needs peers_tool provide_for_peers "$@"
  peers_tool "$@"
}
