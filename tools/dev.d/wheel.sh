# shellcheck shell=bash disable=SC2154 # tools/dev sets root and the package lists.

wheel_environment=$root/build/wheel/environment
wheel_python=$wheel_environment/bin/python
# mypy reads the types of the last three.
wheel_tools=('nanobind==3.1.*' 'scikit-build-core==1.2.*' 'auditwheel==6.*' patchelf build
  numpy ml_dtypes pytest)

# Makes $wheel_environment from $PYTHON or python3, whichever the wheel is for.
require_wheel_tools() {
  local python=${PYTHON:-python3} wanted stamp=$wheel_environment/.complete
  command -v "$python" >/dev/null || require_packages python3
  "$python" -c 'import tomllib' 2>/dev/null || die "this needs $python to be Python 3.11 or newer"
  wanted="$("$python" -c 'import sys; print(sys.base_prefix, sys.hexversion)') ${wheel_tools[*]}"
  if [[ $wanted == '/usr '* ]]; then require_packages python3-dev python3-venv; fi
  [[ -e $stamp && $(<"$stamp") == "$wanted" ]] && return
  may_install || die "missing PyPI packages, which HALFULP_NO_INSTALL forbids: ${wheel_tools[*]}"
  say "installing ${wheel_tools[*]} from PyPI into $wheel_environment"
  quietly "$python" -m venv --clear "$wheel_environment"
  quietly "$wheel_python" -m pip install --no-compile "${wheel_tools[@]}"
  echo "$wanted" >"$stamp"
}

# configure_for_python PYTHON [CMAKE_ARG...]
configure_for_python() {
  # CMake would keep the headers of the Python that it last found.
  configure "$root/build" -U '*Python_*' -U 'NB_*' -DHALFULP_BUILD_PYTHON=ON "-DPython_EXECUTABLE=$1" \
    "-Dnanobind_DIR=$("$wheel_python" -m nanobind --cmake_dir)" "${@:2}"
}

# stage_package PYTHON FOLDER makes FOLDER/halfulp. It builds in build/, to reuse verify's objects.
stage_package() {
  require_packages "${build_packages[@]}"
  require_wheel_tools
  say "building the Python package, which takes a few minutes the first time"
  configure_for_python "$1"
  build "$root/build" halfulp_wheel_contents
  rm -rf "${2:?}/halfulp"
  mkdir -p "$2"
  cp -r "$root/tools/python/halfulp" "$2"
  DESTDIR='' quietly cmake --install "$root/build" --component python --prefix "$2" --strip
}

build_wheel() {
  (($# == 0)) || die "wheel takes no arguments; PYTHON names the Python that it is for"
  # The project as pyproject.toml describes it, but with the package already built.
  local project=$root/build/wheel/project
  rm -rf "$project" "$root"/build/dist/halfulp-*.whl
  stage_package "$wheel_python" "$project/tools/python"
  cp "$root"/{pyproject.toml,CMakeLists.txt,README.md} "$project"
  "$wheel_python" -B "$root/tools/dev.d/wheel_notices.py" "$root/build/libraries.txt" \
    "$project"/tools/python/halfulp/{bin/verify,_core.*so} >"$project/NOTICES.txt" || exit 2

  local settings=(-Cwheel.cmake=false -Cwheel.platlib=true '-Cwheel.exclude=__pycache__')
  quietly "$wheel_python" -m build --wheel --no-isolation "${settings[@]}" "$project"
  PATH=$wheel_environment/bin:$PATH quietly "$wheel_python" -m auditwheel repair \
    --wheel-dir "$root/build/dist" "$project"/dist/*.whl
  say "wrote $(echo "$root"/build/dist/halfulp-*.whl)"
}
