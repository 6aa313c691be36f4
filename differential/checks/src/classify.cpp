#include "classify.hpp"

#include "halfulp/scalar.hpp"
#include "halfulp/catalogue.hpp"
#include "model/comparison.hpp"
#include "model/exact_input.hpp"

namespace halfulp {
namespace {

bool is_tie(Conversion conversion, std::uint64_t input) {
  const auto under = [&](Rounding round) {
    conversion.round = round;
    return convert(conversion, input).bits;
  };
  return under(Rounding::rna) != under(Rounding::rnz);
}

MismatchKind classify_finite(const Conversion& conversion, std::uint64_t input, int binade,
                             std::uint64_t observed, std::uint64_t expected) {
  const Format& to = conversion.to;
  const auto is_beyond = [&](std::uint64_t bits) {
    return detail::is_nan(to, bits) || detail::is_infinite(to, bits);
  };
  const auto is_below_normal = [&](const Format& format) {
    return detail::is_float(format) && binade < detail::min_exponent(format);
  };
  if (detail::is_float(to) && (observed ^ expected) == detail::sign_bit(to))
    return MismatchKind::sign;
  const Flags flags = convert(conversion, input).flags;
  if (flags.overflow || flags.invalid ||
      (is_beyond(observed) && binade == detail::max_exponent(to)))
    return MismatchKind::overflow;
  const bool is_one_step = steps_between(to, observed, expected) == 1U;
  if (is_one_step && is_tie(conversion, input)) return MismatchKind::tie;
  if (is_below_normal(to) || is_below_normal(conversion.from)) return MismatchKind::subnormal;
  return is_one_step ? MismatchKind::rounding : MismatchKind::far;
}

}  // namespace

Binade binade_of(const Format& format, std::uint64_t bits) {
  const detail::Unpacked x = detail::unpack(format, bits, {});
  switch (x.category) {
    case detail::Category::finite: return {x.negative, x.exponent};
    case detail::Category::zero: return {x.negative, Binade::zero};
    case detail::Category::infinite: return {x.negative, Binade::infinity};
    default: return {x.negative, Binade::nan};
  }
}

MismatchKind classify_mismatch(const Conversion& conversion, const Observation& observation,
                               const Judgement& judgement) {
  const auto observed = observed_bits(observation, conversion.to);
  if (!observed || !judgement.expected) return MismatchKind::other;
  const Result& expected = *judgement.expected;
  if (*observed == expected.bits)
    return observation.flags.value_or(expected.flags) != expected.flags ? MismatchKind::flags
                                                                        : MismatchKind::other;
  if (!shows_a_code(observation, conversion.to)) return MismatchKind::unused_bits;

  // Text, or an exact result, is placed by an f64 that rounds as it does.
  Conversion from_bits = conversion;
  std::uint64_t input = 0;
  if (const auto* bits = std::get_if<std::uint64_t>(&observation.input)) {
    input = *bits;
  } else if (!std::holds_alternative<UnknownInput>(observation.input)) {
    from_bits.from = f64;
    input = oracle::convert_value({decimal, f64, Rounding::rto},
                                  exact_input(conversion, observation.operand()).value).result.bits;
  }
  switch (const int binade = binade_of(from_bits.from, input).exponent) {
    case Binade::nan: return MismatchKind::nan;
    case Binade::infinity: return MismatchKind::infinity;
    case Binade::zero: return MismatchKind::zero;
    default: return classify_finite(from_bits, input, binade, *observed, expected.bits);
  }
}

}  // namespace halfulp
