#!/usr/bin/env bash
# record_corpus.sh PROGRAM
# Writes the corpus's runs, gzipped, to standard output. PROGRAM is a host build of main.cu.
set -euo pipefail

# A CPU takes up to a minute for each of these.
from_f32='__float2half_rn/f32/f16/rne/nosat
__nv_cvt_float_to_fp8/f32/f8e4m3fn/rne/satfinite
__nv_cvt_float_to_fp8/f32/f8e5m2/rne/nosat
__nv_cvt_float_to_fp4/f32/f4e2m1fn/rne/satfinite
__nv_cvt_float_to_e8m0/f32/f8e8m0fnu/rup/satfinite'
if [[ $("$1" list) == *__hip_* ]]; then
  from_f32='__hip_cvt_float_to_fp8/f32/f8e4m3fn/rne/nosat
__hip_cvt_float_to_fp8/f32/f8e5m2fnuz/rne/satfinite
__hip_cvt_float_to_fp4/f32/f4e2m1fn/rne/satfinite
__hip_cvt_float_to_fp6/f32/f6e3m2fn/rne/satfinite
__amd_cvt_floatx2_to_fp8x2:lane=0/f32/f8e5m2/rne/satfinite'
fi

# Every function of a narrower source. Of a packed one, its lanes; but not those from 16 bits to f32,
# which have a run for each input.
narrow_sources() {
  "$1" list | awk -F/ '
    $2 == "f32" || $2 == "f64" { next }
    $1 ~ /:lane=/ { if ($2 !~ /^b?f16$/ || $3 != "f32") print; next }
    $1 !~ /x2|raw2|22float2/'
}

mapfile -t ids < <(echo "$from_f32" && narrow_sources "$1")
"$1" runs "${ids[@]}" | gzip -9n
