// Compiled, not run: the scalar converter, arithmetic and Float must be usable in CUDA and HIP
// kernels.

#include "halfulp/arithmetic.hpp"
#include "halfulp/float.hpp"

extern "C" __attribute__((global)) void convert_on_device(halfulp::Conversion chosen,
                                                          const float* in, std::uint64_t* out) {
  using Fp8 = halfulp::Float<halfulp::f8e4m3fn>;
  constexpr halfulp::Conversion fixed{halfulp::f32, halfulp::bf16, halfulp::Rounding::rtz,
                                      halfulp::satfinite};
  const Fp8 narrow = Fp8::from_value(in[0]);
  out[0] = halfulp::convert(chosen, out[0], 5).bits;
  out[1] = halfulp::convert(fixed, out[1]).bits;
  out[2] = narrow.bits() + narrow.to<unsigned>() + (narrow == Fp8::from_bits(out[2]) ? 1 : 0);
  out[3] = narrow.is_infinite() || float(narrow) > in[1] ? 1 : 0;
  using Limits = std::numeric_limits<Fp8>;
  out[4] = narrow < Limits::max() && narrow >= Limits::min() ? Limits::quiet_NaN().bits() : 0;
}

extern "C" __attribute__((global)) void compute_on_device(halfulp::Operation chosen,
                                                          std::uint64_t* out) {
  using Half = halfulp::Float<halfulp::f16>;
  out[0] = halfulp::compute(chosen, {out[0], out[1], out[2]}, 5).bits;
  Half x = Half::from_bits(out[1]);
  const Half y = Half::from_bits(out[2]);
  x += y;
  x -= sqrt(y);
  x *= -y;
  x /= fma(x, y, x);
  out[1] = x.bits();
}
