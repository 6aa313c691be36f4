#!/usr/bin/env bash
# shellcheck source=tools/cmake/tests/python_support.sh
source "$(dirname "$0")/python_support.sh"

wheels=("$build"/dist/halfulp-*.whl)
[[ -e ${wheels[0]} ]] || skip "there is no wheel in $build/dist; 'tools/dev full' makes one"
((${#wheels[@]} == 1)) || fail "there is more than one wheel: ${wheels[*]}"
[[ ${wheels[0]} == *manylinux* ]] || fail "this is not a manylinux wheel: ${wheels[0]}"

enter_environment
quietly python -m pip install --no-compile "${wheels[0]}"
check_installed_package

system='^\s*(linux-vdso|/.*/ld-linux[^/]*|lib(c|m|dl|rt|pthread|z|gcc_s|stdc\+\+))\.so'
for binary in "$package"/bin/verify "$package"/_core.*so; do
  outside=$(ldd "$binary" | grep -vE "$system" | grep -vF "=> $scratch/" || true)
  [[ -z $outside ]] || fail "$binary loads libraries from outside the wheel: $outside"
done
for library in hwy fmt hdf5 pcre2 cli11 nanobind; do
  quietly grep -E "^(lib)?$library" "$package"-*.dist-info/licenses/NOTICES.txt
done

quietly python -m pip install --no-compile ml_dtypes pytest
cp -r "$checkout/tools/python/tests" .
# A background job inherits an ignored SIGINT, and the tests of Ctrl-C would never see one.
env --default-signal=INT python -m pytest -q -rs tests
