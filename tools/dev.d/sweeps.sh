# shellcheck shell=bash disable=SC2154 # tools/dev sets root and the package lists.

# run_sweeps [COUNT] sweeps all 2^32 inputs into each narrow format in COUNT modes. The modes and the
# overflow policies go round in a fixed order, so each mode meets several formats and every policy.
run_sweeps() {
  local count=${1:-4}
  [[ $count =~ ^[1-9][0-9]*$ ]] || die "sweeps takes a number of modes for each format, not '$count'"
  require_packages "${build_packages[@]}"
  build_verify
  local modes=(rne rna rnz rtz raz rup rdn rto sra srb src) policies=(nosat satfinite satpropagate)
  local formats format keys turn=0
  mapfile -t formats < <("$root/build/verify" formats | awk '$2 ~ /^[0-9]+$/ && $2 < 32 { print $1 }')
  ((count * ${#formats[@]} >= ${#modes[@]} * ${#policies[@]})) ||
    die "$count for each of ${#formats[@]} formats is too few to give each mode every policy"
  for format in "${formats[@]}"; do
    for _ in $(seq "$count"); do
      keys=(--to "$format" --round "${modes[turn % ${#modes[@]}]}" --overflow "${policies[turn % 3]}")
      [[ ${keys[3]} != s* ]] || keys+=(--random-bits 5 --random $((turn % 32)))
      echo "${keys[*]}: $("$root/build/verify" sweep --from f32 --complete "${keys[@]}" | tail -n 1)" |
        grep ': PASS: 4,294,967,296 ' || die "this sweep failed: ${keys[*]}"
      turn=$((turn + 1))
    done
  done
}
