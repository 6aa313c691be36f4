#include "laws/field_faults.hpp"

#include <map>

#include "faults/model.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/detail/layout.hpp"

namespace halfulp::props {
namespace {

using Bits = std::uint64_t;
using FaultyConverter = Bits (*)(Conversion, Bits);

Bits exact(const Conversion& conversion, Bits bits) {
  return oracle::convert(conversion, bits).result.bits;
}

template <Rounding meant, Rounding used>
Bits wrong_mode(Conversion c, Bits x) {
  if (c.round == meant) c.round = used;
  return exact(c, x);
}

template <Flush flush>
Bits flushes(Conversion c, Bits x) {
  c.policy.flush = flush;
  return exact(c, x);
}

Bits rounds_twice(Conversion c, Bits x) {
  const Format between = c.from == f32 ? f16 : f32;
  x = exact({c.from, between}, x);
  c.from = between;
  return exact(c, x);
}

Bits loses_sticky_bits(Conversion c, Bits x) {
  return exact(c, x & ~detail::ones(c.from.width() / 2));
}

Bits loses_subnormal_sticky(Conversion c, Bits x) {
  return exact(c, oracle::convert(c, x).result.flags.underflow ? x & ~Bits{1} : x);
}

Bits loses_carry(Conversion c, Bits x) {
  const Bits result = exact(c, x);
  c.round = Rounding::rtz;
  const Bits mantissa = detail::ones(c.to.mantissa_bits);
  return (exact(c, x) & ~mantissa) | (result & mantissa);
}

Bits overflows_past_max(Conversion c, Bits x) {
  const Result away = oracle::convert({c.from, c.to, Rounding::raz, c.policy}, x).result;
  return away.flags.overflow ? away.bits : exact(c, x);
}

Bits never_saturates(Conversion c, Bits x) {
  c.policy.overflow = OnOverflow::by_rounding;
  return exact(c, x);
}

Bits truncates_nan(Conversion c, Bits x) {
  return exact(c, detail::is_nan(c.from, x)
                      ? x & ~detail::ones(c.from.mantissa_bits - c.to.mantissa_bits)
                      : x);
}

Bits keeps_negative_zero(Conversion c, Bits x) {
  const Bits result = exact(c, x);
  return result == 0 && (x & detail::sign_bit(c.from)) != 0 ? detail::sign_bit(c.to) : result;
}

Bits reads_nan_as_number(Conversion c, Bits x) {
  c.from.nan = NanEncoding::none;
  return exact(c, x);
}

Bits leaks_sign_into_exponent(Conversion c, Bits x) {
  const Bits sign = detail::sign_bit(c.from);
  return exact(c, (x & sign) != 0 && detail::code_of(c.from, x) == 1 ? x | (sign >> 1) : x);
}

Bits wraps_shift(Conversion c, Bits x) {
  return Model(c, {&find_fault("shift-wraps")}).predict({x}).result.bits;
}

Bits shifts_scale_into_place(Conversion c, Bits x) { return x << c.to.mantissa_bits; }

Bits uses_bits_as_value(Conversion c, Bits x) { return exact({u64, c.to}, exact(c, x)); }

}  // namespace

Engine engine_with_fault(std::string_view kind, const Conversion& conversion) {
  static const std::map<std::string_view, FaultyConverter> converters = {
      {"double-rounding", rounds_twice},
      {"int-double-rounding", rounds_twice},
      {"lost-sticky-bits", loses_sticky_bits},
      {"subnormal-sticky", loses_subnormal_sticky},
      {"ties-away", wrong_mode<Rounding::rne, Rounding::rna>},
      {"truncation", wrong_mode<Rounding::rne, Rounding::rtz>},
      {"e8m0-round-up", wrong_mode<Rounding::rup, Rounding::rne>},
      {"carry-lost", loses_carry},
      {"overflow-threshold", overflows_past_max},
      {"overflow-policy", never_saturates},
      {"nan-to-inf", truncates_nan},
      {"fnuz-negative-zero", keeps_negative_zero},
      {"fnuz-nan-decode", reads_nan_as_number},
      {"nan-decoded-finite", reads_nan_as_number},
      {"sign-in-decode", leaks_sign_into_exponent},
      {"oversized-shift", wraps_shift},
      {"ftz-daz", flushes<Flush::input>},
      {"host-fp-environment", flushes<Flush::output>},
      {"e8m0-decode", shifts_scale_into_place},
      {"bits-used-as-value", uses_bits_as_value}};
  const auto run = [conversion, faulty = converters.at(kind)](const Request& request) {
    return Result{faulty(conversion, std::get<Bits>(request.input))};
  };
  return {.name = "scalar", .run = run, .gives_flags = false};
}

}  // namespace halfulp::props
