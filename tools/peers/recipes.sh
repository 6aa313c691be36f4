# shellcheck shell=bash
# What the build commands in peers.toml may call. They run in the peer's own folder.

# adapter SOURCE [FLAG...]
adapter() {
  $CXX -std=c++17 -O2 -shared -fPIC -o adapter.so "$TOOLS/peers/adapters/$1" "${@:2}"
}

# with_hdf5 COMMAND...
with_hdf5() { "$@" -isystem "$PREFIX/include" -L"$PREFIX/lib" -Wl,-rpath,"$PREFIX/lib" -lhdf5; }

# They come in Debian's package, or inside Triton.
hip_headers() {
  if [[ -d $PREFIX/usr/include/hip ]]; then
    echo "$PREFIX/usr/include"
  else
    echo "$PREFIX"/lib/python3.??/site-packages/triton/backends/amd/include
  fi
}

# Compiles HIP with plain clang, which needs nothing of ROCm but its headers.
hip_clang() {
  clang++-19 -std=c++17 -O2 -x hip -nogpulib -nogpuinc -include __clang_hip_runtime_wrapper.h \
    -D__HIP_PLATFORM_AMD__ -isystem "$(hip_headers)" "$@"
}

# hip_adapter_part OBJECT SOURCE [FLAG...]
# Clang 19 gives every host-only object the same id, and so one symbol, unless it is told another.
hip_adapter_part() {
  hip_clang --cuda-host-only -Xclang -cuid="${1%.o}" -Wno-psabi -fPIC -o "$1" \
    -c "$TOOLS/peers/adapters/$2" "${@:3}"
}

# HIP 7 converts bf16 with helpers that g++ 12's runtime library lacks.
hip_link() { clang++-19 --rtlib=compiler-rt "$@"; }

# require_text FILE TEXT...
require_text() {
  local text
  for text in "${@:2}"; do
    grep -qF "$text" "$1" || {
      echo "$1 lacks $text" >&2
      return 1
    }
  done
}
