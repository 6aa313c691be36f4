#include "model/profile.hpp"

#include <algorithm>

#include "format/strings.hpp"
#include "halfulp/detail/layout.hpp"

namespace halfulp {

bool Scope::holds(const Setting& setting, const Version& version) const {
  const auto is_met = [&](const Conditions::value_type& condition) {
    const auto stated = setting.provenance.find(condition.first);
    return std::any_of(condition.second.begin(), condition.second.end(),
                       [&](const std::string& value) {
                         // Provenance is free text, such as "AMD Radeon RX 9070 XT (gfx1201)".
                         if (stated != setting.provenance.end())
                           return contains(lower_case(stated->second), lower_case(value));
                         if (condition.first == "op") return op_name(setting.keys.op()) == value;
                         return setting.keys.get(condition.first) == value;
                       });
  };
  // What is known of a conversion says nothing of arithmetic in the same formats.
  if (setting.keys.op() != Op::convert && !when.contains("op")) return false;
  return versions.holds(version) && std::all_of(when.begin(), when.end(), is_met) &&
         std::none_of(unless.begin(), unless.end(), is_met);
}

const ExactException* Deviation::exception_from(std::uint64_t input) const {
  const auto found = std::ranges::lower_bound(exceptions, input, {}, &ExactException::last);
  return found == exceptions.end() ? nullptr : &*found;
}

std::uint64_t NanBits::apply(const Format& format, std::uint64_t nan, bool input_is_nan) const {
  if (format.nan == NanEncoding::neg_zero) return nan;
  std::uint64_t sign_bit = nan & detail::sign_bit(format);
  if (input_is_nan && sign != Sign::kept)
    sign_bit = sign == Sign::negative ? detail::sign_bit(format) : 0;
  std::uint64_t code = detail::code_of(format, nan);
  if (mantissa == Mantissa::ones) code = detail::code_mask(format);
  if (mantissa == Mantissa::quiet && format.nan == NanEncoding::ieee)
    code &= ~detail::ones(format.mantissa_bits - 1);
  return sign_bit | (code << format.padding_bits);
}

}  // namespace halfulp
