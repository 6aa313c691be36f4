# shellcheck shell=bash disable=SC2034,SC2154 # tools/dev sets root, and its parts use these lists.

build_packages=(g++ cmake ninja-build libboost-dev libcli11-dev libfmt-dev libhdf5-dev libhwy-dev
  libmd-dev libpcre2-dev libutfcpp-dev nlohmann-json3-dev zlib1g-dev help2man catch2 librapidcheck-dev libmpfr-dev)
test_packages=(python3 python3-jsonschema python3-numpy python3-h5py hdf5-tools iverilog)
sanitize_packages=(libclang-rt-19-dev)
full_packages=(chromium fonts-dejavu-core clang-19 git pkgconf dpkg-dev file mandoc zsh fish
  pocl-opencl-icd ocl-icd-opencl-dev libclang-rt-19-dev)
bench_packages=(libbenchmark-dev libeigen3-dev python3 time)
lint_packages=(clang-format-19 clang-tidy-22 shellcheck)
tidy_header_packages=(libbenchmark-dev libeigen3-dev libfp16-dev libimath-dev opencl-c-headers)
hdf5_prefix=$root/build/peers/hdf5-2.2.0

# Standard output belongs to verify, so all else goes to standard error.
say() { printf 'tools/dev: %s\n' "$*" >&2; }

die() {
  say "$@"
  exit 2
}

may_install() { [[ ${HALFULP_NO_INSTALL:-0} == 0 ]]; }

# A conda compiler cannot use Debian's libraries. An environment without one, such as the base that
# many shells activate by themselves, changes nothing.
is_conda_toolchain() {
  [[ -n ${CONDA_PREFIX:-} && $(command -v "${CXX:-c++}") == "$CONDA_PREFIX"/* ]]
}

require_packages() {
  if is_conda_toolchain; then return; fi
  if ! command -v dpkg-query >/dev/null; then
    say "this is not Debian, so nothing is installed; it needs the equivalents of: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  may_install || die "missing packages, which HALFULP_NO_INSTALL leaves to you: ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "install these as root, and run this again: ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  # One unreachable source must not stop an install from the others.
  "${as_root[@]}" apt-get update -qq >&2 </dev/null || say "apt-get update failed; trying anyway"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
    --no-install-recommends "${missing[@]}" >/dev/null </dev/null ||
    die "could not install ${missing[*]}"
}

# require_conda_prefix PREFIX PACKAGE...
require_conda_prefix() {
  local prefix=$1
  shift
  [[ -e $prefix/.complete ]] && return
  may_install || die "missing conda-forge packages, which HALFULP_NO_INSTALL leaves to you: $*"
  command -v micromamba >/dev/null || die "micromamba must be on PATH, to get $* from conda-forge"
  say "installing $* from conda-forge into $prefix"
  rm -rf "$prefix"
  micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "$@" >&2 </dev/null ||
    die "could not install $*"
  touch "$prefix/.complete"
}

# provide_needs TOOL PROVIDER [ARG...]
# Asks a tool written in Python what it needs for these ARGs, and gives each answer to PROVIDER.
provide_needs() {
  python3 -c 'import tomllib' 2>/dev/null || die "this needs python3 to be 3.11 or newer"
  local needs line lines words
  needs=$("$1" --needs "${@:3}") || exit
  mapfile -t lines <<<"$needs"
  for line in "${lines[@]}"; do
    read -ra words <<<"$line"
    # Any other line is the answer to --help.
    if [[ $line == need:* ]]; then "$2" "${words[@]:1}"; fi
  done
}

require_hdf5() { require_conda_prefix "$hdf5_prefix" 'hdf5=2.2.0=nompi*'; }
