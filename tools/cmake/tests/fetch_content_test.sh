#!/usr/bin/env bash
# shellcheck source=tools/cmake/tests/support.sh
source "$(dirname "$0")/support.sh"

make_origin
copy_project fetcher
# One copy of the kernels, unoptimised, is the quickest to build.
options=("-DREPOSITORY=file://$scratch/origin" -DCMAKE_CXX_FLAGS=-DHWY_COMPILE_ONLY_STATIC "${converters_only[@]}")
expect failure libhwy-dev cmake -S fetcher -B fetcher-build "${options[@]}" -DCMAKE_DISABLE_FIND_PACKAGE_hwy=ON
build_and_test fetcher "${options[@]}" -DCMAKE_DISABLE_FIND_PACKAGE_hwy=OFF

expect 0 'Total Tests: 3' ctest --test-dir fetcher-build --show-only
expect 1 '' grep -E '^(CMAKE_BUILD_TYPE:STRING=.|CMAKE_INSTALL_LIBDIR|CPACK_|BUILD_TESTING)' \
  fetcher-build/CMakeCache.txt
[[ ! -e fetcher-build/compile_commands.json ]] || fail "the parent got a compile_commands.json"
quietly cmake --install fetcher-build --prefix "$prefix"
[[ ! -e $prefix ]] || fail "the parent installs halfulp's files"

# The parent's own files are compiled with its flags, an include path, and for C++ a standard.
quietly cmake -S fetcher -B fetcher-build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
commands=$(grep '"command":.*/fetcher/[a-z_]*\.c' fetcher-build/compile_commands.json)
[[ $(wc -l <<<"$commands") == 3 ]] || fail "these are not the parent's three files: $commands"
flags=$(grep -oE ' -[^ ]+' <<<"$commands")
expect 1 '' grep -vE '^ -(I.*/include|isystem|o|c|std=gnu\+\+2[0a]|DHWY_COMPILE_ONLY_STATIC)$' <<<"$flags"
