#!/usr/bin/env bash
# Unpacks HIP's headers under build/peers/, unless they are there, and prints their include folder.
# Debian's stable release has only HIP 5, so this asks its newer suites, with a source list and
# package lists of its own. It installs nothing, and apt still checks the archive's signature.
set -euo pipefail

root=$(dirname "$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")")
# shellcheck source=tools/dev.d/packages.sh
source "$root/tools/dev.d/packages.sh"

package=libamdhip64-dev
# Debian keeps only the latest upload, so the patch level cannot be pinned.
series=7.2
# The order in which an upload moves through them.
suites=(experimental unstable testing)
prefix=$root/build/peers/hip-$series

# The mirror that this system gets Debian from.
debian_mirror() {
  # shellcheck disable=SC2016 # apt expands it.
  apt-get indextargets --no-release-info --format '$(REPO_URI)' | awk '/\/debian\/?$/ && !n++'
}

# download_from MIRROR SUITE
# Leaves the package in the current folder, or fails if the suite lacks this series.
download_from() {
  mkdir -p "$2/lists/partial" "$2/parts"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $1 $2 main" >"$2/sources.list"
  cat >"$2/apt.conf" <<EOF
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear APT::Default-Release;
Dir::Etc::SourceList "$PWD/$2/sources.list";
Dir::Etc::SourceParts "$PWD/$2/parts";
Dir::State::Lists "$PWD/$2/lists";
Dir::Cache "$PWD/$2";
APT::Sandbox::User "$(id -un)";
Acquire::Languages "none";
Acquire::Retries "3";
EOF
  apt-get -c "$2/apt.conf" update -qq --error-on=any || return
  local version
  version=$(apt-cache -c "$2/apt.conf" madison "$package" |
    awk -v start="$series." 'index($3, start) == 1 && !n++ { print $3 }')
  [[ -n $version ]] || return
  say "unpacking $package $version from Debian $2 into $prefix"
  apt-get -c "$2/apt.conf" download -qq "$package=$version"
}

unpack() {
  may_install || die "missing HIP $series's headers, which HALFULP_NO_INSTALL leaves to you"
  command -v apt-get >/dev/null || die "getting HIP $series's headers needs Debian's apt-get"
  local mirror suite
  mirror=$(debian_mirror)
  [[ -n $mirror ]] || die "apt's sources name no Debian mirror to get HIP $series's headers from"
  rm -rf "$prefix"
  mkdir -p "$prefix/download"
  cd "$prefix/download"
  for suite in "${suites[@]}"; do
    download_from "$mirror" "$suite" || continue
    dpkg-deb -x "$package"_*.deb "$prefix"
    cd "$prefix"
    rm -rf download
    [[ -e usr/include/hip/hip_ext_ocp.h ]] || die "$package has no hip_ext_ocp.h"
    touch .complete
    return
  done
  die "could not get $package $series from any of Debian's suites ${suites[*]}"
}

mkdir -p "$root/build/peers"
# Tests that run side by side may all ask at once.
exec {lock}>"$prefix.lock"
flock "$lock"
[[ -e $prefix/.complete ]] || unpack >&2 </dev/null
echo "$prefix/usr/include"
