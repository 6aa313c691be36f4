#include "format/validity.hpp"

#include <stdexcept>

#include "halfulp/detail/layout.hpp"

namespace halfulp {
namespace {

std::optional<std::string> float_defect(const Format& format) {
  if (format.exponent_bits < 1 || format.exponent_bits > max_exponent_bits) {
    return "e must be from 1 to 16";
  }
  if (format.bias < -max_bias || format.bias > max_bias) return "bias must be from -65536 to 65536";
  if (format.nan == NanEncoding::ieee && format.mantissa_bits == 0) {
    return "nan=ieee needs m of 1 or more; with m=0 use nan=all-ones, neg-zero or none";
  }
  if (format.nan == NanEncoding::neg_zero && !(format.is_signed && format.has_zero)) {
    return "nan=neg-zero needs signed=yes and zero=yes";
  }
  const unsigned other_codes = (format.has_infinity ? 1U : 0U) + (format.has_zero ? 1U : 0U);
  if (detail::top_code(format) < other_codes) {
    return "no code is left for a positive finite value; add bits, or use inf=no or nan=none";
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> format_defect(const Format& format) {
  if (format.kind == FormatKind::text) return std::nullopt;
  for (const int count : {format.exponent_bits, format.mantissa_bits, format.padding_bits}) {
    if (count < 0 || count > 64) return "e must be from 1 to 16, and m from 0 to 63";
  }
  if (format.width() + format.padding_bits > 64) return "sign, e and m must total at most 64 bits";
  if (detail::is_float(format)) return float_defect(format);
  if (format.mantissa_bits == 0 || format.exponent_bits != 0 || format.padding_bits != 0 ||
      format.has_infinity || detail::has_nan(format) || !format.has_zero) {
    return "an integer has value bits and zero, and no exponent, padding, infinity or NaN";
  }
  return std::nullopt;
}

void require_valid(const Conversion& conversion) {
  for (const Format& format : {conversion.from, conversion.to}) {
    if (const auto defect = format_defect(format)) {
      throw std::invalid_argument("impossible format: " + *defect);
    }
  }
  if (conversion.to.kind == FormatKind::text) {
    throw std::invalid_argument("decimal can only be a source; 'to' must be a float or an integer");
  }
  if (!detail::is_stochastic(conversion.round)) return;
  const Random& random = conversion.random;
  if (random.bits < 1 || random.bits > 64) {
    throw std::invalid_argument("stochastic rounding needs random-bits, from 1 to 64");
  }
  if (!random.seeded && random.value > detail::ones(random.bits)) {
    throw std::invalid_argument("random=" + std::to_string(random.value) + " does not fit in " +
                                std::to_string(random.bits) +
                                " random-bits; it must be from 0 to " +
                                std::to_string(detail::ones(random.bits)));
  }
}

}  // namespace halfulp
