# shellcheck shell=bash disable=SC2034 # The tests use these variables.
# For the tests in this folder. Each takes the build folder as its argument.

set -euo pipefail

build=$1
here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
checkout=$(readlink -f "$here/../../..")
scratch=$(readlink -f "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

prefix="$scratch/moved tree"
converters_only=(-DCMAKE_DISABLE_FIND_PACKAGE_{Boost,Catch2,rapidcheck,CLI11,fmt,nlohmann_json,ZLIB}"=ON")
unset HALFULP_CORPUS GITHUB_ACTIONS CMAKE_BUILD_TYPE CMAKE_EXPORT_COMPILE_COMMANDS DESTDIR

cmake() { "$CMAKE_FOLDER/cmake" "$@"; }
ctest() { "$CMAKE_FOLDER/ctest" "$@"; }

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

skip() {
  echo "SKIPPED: $*"
  exit 77
}

# expect STATUS TEXT COMMAND... leaves what COMMAND printed in $output. STATUS may be 'failure'.
expect() {
  local wanted=$1 text=$2 status=0
  shift 2
  output=$("$@" 2>&1) || status=$?
  if [[ $wanted == failure && $status != 0 ]]; then status=failure; fi
  # CMake wraps its messages.
  [[ $status == "$wanted" && $(tr -s ' \n' ' ' <<<"$output") == *"$text"* ]] && return
  echo "$output"
  fail "this gave status $status, and should give $wanted and '$text': $*"
}

quietly() { expect 0 '' "$@"; }

# Stages an install, as a packager does, and moves it to $prefix.
install_and_move() {
  # Naming the component spares the manifest of the user's own install.
  DESTDIR="$scratch/stage" quietly cmake --install "$build" --prefix /opt/first --component Unspecified
  mv "$scratch/stage/opt/first" "$prefix"
  rmdir "$scratch/stage/opt" "$scratch/stage" || fail "files were installed outside the prefix"
}

# copy_project NAME copies one of the projects here, with the programs that they share.
copy_project() {
  cp -r "$here/$1" .
  cp "$checkout"/impl/tests/{c_interface_test.c,c_blocks_test.c,library_test.cpp} "$1"
}

# build_and_test PROJECT [CMAKE_ARG...]
build_and_test() {
  quietly cmake -S "$1" -B "$1-build" "${@:2}"
  quietly cmake --build "$1-build" --parallel 2
  quietly ctest --test-dir "$1-build" --no-tests=error --output-on-failure
}

# Makes origin/, a repository of the files as they are now, whether or not they are committed.
make_origin() {
  command -v git >/dev/null || skip "there is no git"
  export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
  unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
  mkdir origin
  cp -r "$checkout"/{CMakeLists.txt,pyproject.toml,README.md,.gitattributes,.gitignore} \
    "$checkout"/{impl,oracle,differential,props,corpus,tools,docs} origin
  git -C origin init --quiet --initial-branch main
  git -C origin add --all
  git -C origin -c user.name=test -c user.email=test@example.invalid commit --quiet --message test
}
