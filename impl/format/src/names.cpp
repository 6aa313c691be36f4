#include "halfulp/names.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "families.hpp"
#include "format/keys.hpp"
#include "format/registry.hpp"
#include "format/strings.hpp"
#include "halfulp/detail/layout.hpp"

namespace halfulp {
namespace {

std::string_view without_module(std::string_view name) {
  // Python's own types, which numpy took these names for, have 64 bits.
  if (name == "np.float" || name == "numpy.float") return "f64";
  if (name == "np.int" || name == "numpy.int") return "i64";
  if (name == "np.uint" || name == "numpy.uint") return "u64";
  for (const std::string_view module :
       {"np.", "numpy.", "ml_dtypes.", "jnp.", "torch.", "onnx.", "tensorproto.", "std::"}) {
    consume(name, module);
  }
  return name;
}

/// Whether `name` gives only the width or the layout of `format`, as fp8 and e4m3 do.
bool loosely_names(std::string_view name, const Format& format) {
  if (!detail::is_float(format)) return false;
  const std::string width = std::to_string(format.width());
  const std::string layout =
      'e' + std::to_string(format.exponent_bits) + 'm' + std::to_string(format.mantissa_bits);
  if (name == layout) return true;
  if (!consume(name, "float") && !consume(name, "fp") && !consume(name, "f")) return false;
  return name == width || name == width + layout || name == width + '_' + layout;
}

}  // namespace

Format parse_format(std::string_view name) {
  const std::string lowered = lower_case(trim(name));
  const std::string_view wanted = without_module(lowered);
  std::vector<std::string_view> all_names;
  std::vector<std::string_view> candidates;
  Format candidate;
  for (const NamedFormat& row : named_formats()) {
    if (wanted == row.name) return row.format;
  }
  for (const NamedFormat& row : named_formats()) {
    const auto aliases = split(row.aliases);
    if (std::find(aliases.begin(), aliases.end(), wanted) != aliases.end()) return row.format;
    all_names.push_back(row.name);
    if (loosely_names(wanted, row.format)) {
      candidates.push_back(row.name);
      candidate = row.format;
    }
  }
  if (candidates.size() == 1) return candidate;
  if (!candidates.empty()) {
    throw std::invalid_argument(quote(name) + " is ambiguous; use one of " + join(candidates));
  }
  if (const auto format = parse_p3109(wanted)) return *format;
  if (const auto format = parse_custom(wanted)) return *format;
  throw std::invalid_argument("unknown format " + quote(name) + "; use one of " + join(all_names) +
                              ", a P3109 name such as binary8p4se, or custom:e=E,m=M");
}

std::string format_name(const Format& format) {
  for (const NamedFormat& row : named_formats()) {
    if (row.format == format) return std::string(row.name);
  }
  return p3109_name(format).value_or(custom_name(format));
}

Conversion parse_conversion(std::string_view keys) {
  const Keys stated = Keys::parse(keys);
  stated.require_one_answer();
  return stated.resolve();
}

}  // namespace halfulp
