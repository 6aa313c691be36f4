#!/usr/bin/env bash
# shellcheck source=tools/cmake/tests/support.sh
source "$(dirname "$0")/support.sh"

install_and_move
copy_project gated
corpus=$checkout/corpus
tensors=$checkout/differential/tests/data
captures="$scratch/gated/my [captures]"
mkdir -p "$captures"/{deep/er,.hidden}

pairs() { printf '# from: f32\n# to: f16\ninput,output\n3f800000,%s\n' "$1"; }

# configure [ARG...] passes ARGs to halfulp_add_capture_tests.
configure() {
  local IFS=';'
  cmake -S gated -B build "-DCMAKE_PREFIX_PATH=$prefix" "-DFOLDER=${folder-my [captures]}" "-DARGUMENTS=$*"
}

expect_tests() {
  local tests
  tests=$(ctest --test-dir "${in:-build}" --show-only | sed -nE 's/^ *Test +#[0-9]+: //p' | paste -sd ,)
  [[ $tests == "$1" ]] || fail "the tests are $tests, not $1"
}

run() { ctest --test-dir "${in:-build}" --output-on-failure --no-tests=error "$@"; }

# Files that are no captures.
pairs 0000 | tee "$captures"/{README,notes.md,.hidden/a.csv} >/dev/null
printf '\x89HDF\r\n' >"$captures/codes.h5"
cp "$corpus/profiles/libhdf5.json" "$captures/mine.json"
iconv -t UTF-16 "$corpus/profiles/hip.json" >"$captures/utf-16.json"
cp "$corpus/libhdf5/narrow-f32.inputs.json" "$tensors/conventions.inputs.safetensors" "$captures"
cp "$corpus/libhdf5/narrow-f32.inputs.json" "$captures/originals.json"
expect failure 'no captures are in' configure
folder=missing expect failure "there is no folder 'missing'" configure
folder='' expect failure "there is no folder ''" configure

# A folder in which nothing can be checked does not pass.
echo 'Ask before changing these.' >"$captures/notes.txt"
quietly configure TEST_PREFIX g/
expect failure 'not a capture' run

pairs 3c00 >"$captures/deep/er/good.csv"
cp "$corpus"/libhdf5/codes.{ddl,json} "$captures"
expect failure 'does not take STRCIT' configure STRCIT
expect failure 'needs a value after PROFILE' configure PROFILE
quietly configure
expect_tests 'my [captures]/codes.ddl,my [captures]/deep/er/good.csv,my [captures]/notes.txt'
expect 0 'notes.txt (Skipped)' run

# An HDF5 file that has inputs is a capture, so a broken one fails.
printf '\x89HDF\r\n\x1a\n' | tee "$captures"/narrow.{h5,inputs.h5} >/dev/null
quietly configure TEST_PREFIX g/
expect_tests g/codes.ddl,g/deep/er/good.csv,g/narrow.h5,g/notes.txt
expect failure 'narrow.h5 (Failed)' run
rm "$captures"/narrow.{h5,inputs.h5}

# What verify skips in a folder is skipped here too, but a broken capture never is.
mkdir "$captures/other"
printf 'PK\x03\x04\0' >"$captures/other/book.xlsx"
printf 'BZh9\0' >"$captures/other/old.bz2"
touch "$captures/other/empty"
cp "$tensors/faults.safetensors" "$captures/other"
"$prefix/bin/verify" "$captures/deep" --json >"$captures/other/report.txt"
quietly configure
quietly run --tests-regex other
[[ $(grep -c '(Skipped)' <<<"$output") == 5 ]] || fail "not all five were skipped: $output"
pairs zzzz >"$captures/other/broken.txt"
quietly configure
expect failure 'broken.txt (Failed)' run --tests-regex other
rm -r "$captures/other"

# libhdf5's known deviations pass only under its profile, and not strictly.
quietly configure STRICT
expect failure 'codes.ddl (Failed)' run
quietly configure PROFILE none
expect failure 'codes.ddl (Failed)' run
quietly configure PROFILE "my [captures]/mine.json" TEST_PREFIX g/ EXCLUDE '\.txt$'
quietly run
expect_tests g/codes.ddl,g/deep/er/good.csv

# A build notices new files.
pairs 3c01 >"$captures/bad one.csv"
head -c 100 "$corpus/libhdf5/narrow-f32.inputs.json" >"$captures/cut.json"
cp "$tensors/conventions.safetensors" "$captures"
quietly cmake --build build
expect_tests 'g/bad one.csv,g/codes.ddl,g/conventions.safetensors,g/cut.json,g/deep/er/good.csv'
expect failure '2 tests failed out of 5' run
[[ $output == *'g/bad one.csv (Failed)'*'g/cut.json (Failed)'* ]] || fail "the wrong tests failed: $output"
rm "$captures"/{cut.json,conventions.safetensors}

quietly configure ARGS --tolerance 1 PROPERTIES LABELS gate
quietly run --label-regex gate --tests-regex bad

# A DDL file's test also checks the results in the JSON beside it.
sed -i '0,/"ebias": *[0-9]*/s//"ebias": 3000/' "$captures/codes.json"
expect failure 'codes.json' run --tests-regex codes.ddl

# What verify add files is one test whatever its name, and fails if the capture has gone.
printf '\x38' >narrow.bin
printf '\0\0\x80\x3f' >wide.bin
quietly "$prefix/bin/verify" add narrow.bin --inputs wide.bin --from f32 --to f8e4m3fn --corpus filed
entry=unknown/narrow-$(sha256sum narrow.bin | cut -c 1-8)/narrow.bin
folder=$scratch/filed quietly configure
expect_tests "filed/$entry"
quietly run
rm "filed/$entry"
quietly cmake --build build
expect failure 'cannot open it' run

# COMPLETE sees the files that get no test, unless they are left out by name.
whole="$scratch/whole [1]"
mkdir -p "$whole/old"
pairs 3c00 >"$whole/good.csv"
echo 'Ask before changing these.' >"$whole/notes.txt"
"$prefix/bin/verify" "$whole/good.csv" --json >"$whole/report.json"
folder=$whole quietly configure COMPLETE TEST_PREFIX w/
expect_tests 'w/good.csv,w/notes.txt,w/(complete)'
quietly run
printf '\x89HDF\r\n' >"$whole/lone.h5"
expect failure '1 file passed over' run
pairs 3c01 >"$whole/old/bad.csv"
folder=$whole quietly configure COMPLETE TEST_PREFIX w/ IGNORE '*.h5' old
expect_tests 'w/good.csv,w/notes.txt,w/(complete)'
quietly run
folder=$whole quietly configure COMPLETE EXCLUDE 'h5$|^old/'
quietly run
folder=$whole expect failure 'no captures are in' configure IGNORE '*'
touch "$whole/f32_to_f16.txt"
folder=$whole quietly configure STRICT IGNORE old
expect failure 'f32_to_f16.txt (Failed)' run

# In a parent's build the tests run the verify that it builds. This build's stands in for that one.
quietly cmake -S gated -B parent "-DCHECKOUT=$checkout" "-DFOLDER=$captures" \
  '-DARGUMENTS=TEST_PREFIX;g/;EXCLUDE;^(codes|notes)' -DCMAKE_DISABLE_FIND_PACKAGE_{Catch2,rapidcheck}=ON
in=parent expect_tests 'g/bad one.csv,g/deep/er/good.csv'
cp "$build/verify" parent/halfulp/verify
in=parent expect 0 '100% tests passed' run --tests-regex good
in=parent expect failure mismatch run --tests-regex bad
