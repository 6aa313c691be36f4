#!/usr/bin/env bash
# usage: layers_test.sh COMPILER VERIFY LAYER=INCLUDE_PATH...
set -euo pipefail
compiler=$1 verify=$2
shift 2
cd "$(dirname "$0")/.."

fail() {
  echo "FAILED: $*"
  exit 1
}

declare -A header_of=([oracle]=oracle/convert.hpp [impl]=halfulp/bulk.hpp [support]=support/message.hpp
  [model]=model/report.hpp [readers]=readers/folder.hpp [subjects]=subjects/routes.hpp
  [checks]=checks/judge.hpp [diagnosis]=diagnosis/conversions.hpp [reports]=reports/writers.hpp
  [api]=api/files.hpp [private]=ddl/parser.hpp)
model='support oracle impl model'
declare -A may_include=([support]=support [model]=$model [readers]="$model readers private"
  [subjects]="$model subjects" [checks]="$model checks" [diagnosis]="$model checks diagnosis"
  [reports]="$model reports" [api]="$model readers subjects checks diagnosis reports api"
  [verify]="$model api reports")

(($# == ${#may_include[@]})) || fail "a layer has no rule"
for argument in "$@"; do
  layer=${argument%%=*}
  for other in "${!header_of[@]}"; do
    wanted=no found=no
    [[ " ${may_include[$layer]} " != *" $other "* ]] || wanted=yes
    if CPATH=${argument#*=} "$compiler" -std=c++20 -E -x c++ - >/dev/null 2>&1 \
      <<<"#include <${header_of[$other]}>"; then found=yes; fi
    [[ $found == "$wanted" ]] || fail "$layer includes $other: $found, but should be: $wanted"
  done
done

forbid() {
  if grep -rnP --include='*.[ch]pp' --include='*.py' --exclude-dir=tests "${@:3}" -- "$2" .; then fail "$1"; fi
}
forbid "an include goes round the layers" '#include *["<](.*\.\./|/)'
# --cuda-host-only is the compiler's, not verify's.
forbid "a layer spells a flag" "(^|[ \"'(])--(?!cuda-host-only)[a-z]+(-[a-z]+)*([ \"',:]|\.?$)"
forbid "a layer spells a flag" '--\{|"--"'
forbid "a layer prints" '\b(stdout|stderr|std::cout|std::cerr|fmt::print)\b'
# hdf5_host is a program of its own, and /proc/self/fd names only a file that the caller holds.
forbid "a layer reads or changes the process's state" \
  '\b(getenv|setenv)\b|sigaction|SIG_IGN|/proc/self(?!/fd/)|\bchdir\(' --exclude-dir=hdf5_host

flags=$(for command in replay add sweep gen diagnose quantize; do "$verify" "$command" --help; done)
while read -r name; do
  grep -qE -- "--$name\b" <<<"$flags" || fail "a message names the option '$name', which verify lacks"
done < <(grep -rhoE --exclude-dir=tests 'Option[ a-z]*\{"[a-z-]+"' . | cut -d'"' -f2 | sort -u)
