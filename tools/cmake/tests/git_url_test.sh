#!/usr/bin/env bash
# shellcheck source=tools/cmake/tests/python_support.sh
source "$(dirname "$0")/python_support.sh"

make_origin
enter_environment
# The package must build without what only the tests need.
CMAKE_ARGS="-DCMAKE_DISABLE_FIND_PACKAGE_Catch2=ON -DHALFULP_HELP2MAN=OFF" \
  quietly python -m pip install --no-compile --no-cache-dir "git+file://$scratch/origin"
rm -rf origin
check_installed_package
