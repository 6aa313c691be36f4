# shellcheck shell=bash
# For the tests that install the Python package.

# shellcheck source=tools/cmake/tests/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

# Makes and enters a new environment, of the Python that the wheel was built for.
enter_environment() {
  local base=$build/wheel/environment/bin/python
  [[ -x $base ]] || base=${PYTHON:-python3}
  unset PYTHON PYTHONPATH
  "$base" -m venv "$scratch/new environment" || skip "$base cannot make an environment"
  PATH="$scratch/new environment/bin:$PATH"
}

# What a user does first.
check_installed_package() {
  [[ $(command -v verify) == "$scratch"/* ]] || fail "the package put no verify on PATH"
  package=$(python -c 'import halfulp; print(halfulp.__path__[0])')
  [[ $package == "$scratch"/* ]] || fail "halfulp was imported from $package"
  diff -r "$checkout/corpus" "$package/corpus" || fail "the package's corpus is not the project's"
  expect 0 'Requires: numpy Required-by' python -m pip show halfulp
  expect 0 "$(python -c 'from importlib.metadata import version; print(version("halfulp"))')" verify --version

  expect 0 PASS verify
  "$build/verify" --json >built.json
  verify --json >installed.json
  python - "$package" <<'END' || fail "the corpus was not replayed as the build's verify replays it"
import json, sys
import halfulp

built, installed = (json.load(open(f"{name}.json")) for name in ("built", "installed"))
report = halfulp.replay()
assert report.passed
assert built["summary"]["checked"] > 0
assert built["summary"] == installed["summary"] == report.to_dict()["summary"]
END
  expect 0 PASS verify sweep --from f32 --to f16 --cover edges --python 'x.astype(np.float16)'

  awk '/^```/ && inside { exit } inside; /^```python$/ { inside = 1 }' "$checkout/README.md" >example.py
  local lines
  lines=$(wc -l <example.py)
  ((lines >= 1 && lines <= 10)) || fail "the README's Python example has $lines lines, and may have 1 to 10"
  quietly python example.py
}
