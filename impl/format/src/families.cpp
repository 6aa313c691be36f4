#include "families.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "choice.hpp"
#include "format/strings.hpp"
#include "format/validity.hpp"

namespace halfulp {
namespace {

constexpr auto nan_encodings = std::to_array<Choice<NanEncoding>>({
    {"ieee", NanEncoding::ieee},
    {"all-ones", NanEncoding::all_ones},
    {"neg-zero", NanEncoding::neg_zero},
    {"none", NanEncoding::none},
});

/// Large numbers saturate, and the range checks refuse them later.
std::optional<int> parse_int(std::string_view text) {
  const bool negative = consume(text, "-");
  if (text.empty() || !std::all_of(text.begin(), text.end(), is_digit)) return std::nullopt;
  constexpr std::uint64_t large = 1'000'000;
  const int value = static_cast<int>(std::min(parse_unsigned(text).value_or(large), large));
  return negative ? -value : value;
}

int default_bias(int exponent_bits) {
  return (1 << (std::clamp(exponent_bits, 1, max_exponent_bits) - 1)) - 1;
}

struct P3109 {
  int width;
  int precision;
  bool is_signed;
  bool extended;

  [[nodiscard]] std::optional<Format> format() const {
    const int exponent_bits = width - precision + (is_signed ? 0 : 1);
    if (width < 3 || width > 16 || precision < 1 || exponent_bits < 1) return std::nullopt;
    return Format{.exponent_bits = exponent_bits,
                  .mantissa_bits = precision - 1,
                  .bias = 1 << (exponent_bits - 1),
                  .has_infinity = extended,
                  .nan = is_signed ? NanEncoding::neg_zero : NanEncoding::all_ones,
                  .is_signed = is_signed};
  }
};

void set_field(Format& format, std::string_view key, std::string_view value) {
  const auto number = [&] {
    if (const auto parsed = parse_int(value)) return *parsed;
    throw std::invalid_argument(std::string(key) + " must be a whole number, not " + quote(value));
  };
  if (key == "e") {
    format.exponent_bits = number();
  } else if (key == "m") {
    format.mantissa_bits = number();
  } else if (key == "bias") {
    format.bias = number();
  } else if (key == "inf") {
    format.has_infinity = choose(yes_or_no, key, value);
  } else if (key == "nan") {
    format.nan = choose(nan_encodings, key, value);
  } else if (key == "signed") {
    format.is_signed = choose(yes_or_no, key, value);
  } else if (key == "zero") {
    format.has_zero = choose(yes_or_no, key, value);
  } else {
    throw std::invalid_argument("there is no field " + quote(key));
  }
}

Format custom_format(std::string_view field_list) {
  Format format;
  std::map<std::string_view, std::string_view> fields;
  for (const std::string_view field : split(field_list, ",")) {
    const auto sides = split(field, "=");
    if (sides.size() != 2) throw std::invalid_argument(quote(field) + " is not FIELD=VALUE");
    if (!fields.emplace(sides[0], sides[1]).second) {
      throw std::invalid_argument(quote(sides[0]) + " is given twice");
    }
    set_field(format, sides[0], sides[1]);
  }
  if (!fields.contains("e") || !fields.contains("m")) {
    throw std::invalid_argument("e and m are both needed");
  }
  if (!fields.contains("bias")) format.bias = default_bias(format.exponent_bits);
  if (const auto defect = format_defect(format)) throw std::invalid_argument(*defect);
  return format;
}

}  // namespace

std::optional<Format> parse_p3109(std::string_view name) {
  std::string_view rest = name;
  if (!consume(rest, "binary")) return std::nullopt;
  const std::size_t p = rest.find('p');
  const std::string_view suffix = rest.substr(rest.size() - std::min<std::size_t>(rest.size(), 2));
  if (p != std::string_view::npos &&
      (suffix == "se" || suffix == "sf" || suffix == "ue" || suffix == "uf")) {
    const P3109 parameters{
        .width = parse_int(rest.substr(0, p)).value_or(0),
        .precision = parse_int(rest.substr(p + 1, rest.size() - p - 3)).value_or(0),
        .is_signed = suffix[0] == 's',
        .extended = suffix[1] == 'e'};
    if (const auto format = parameters.format()) return format;
  }
  throw std::invalid_argument(quote(name) +
                              " is not a P3109 format; write binary<K>p<P><s|u><e|f>, such as "
                              "binary8p4se, with K from 3 to 16 and P from 1 to K-1 (to K if "
                              "unsigned)");
}

std::optional<Format> parse_custom(std::string_view name) {
  std::string_view fields = name;
  if (!consume(fields, "custom:")) return std::nullopt;
  try {
    return custom_format(fields);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(quote(name) + ": " + error.what() +
                                ". The form is custom:e=E,m=M[,bias=B][,inf=yes|no]"
                                "[,nan=ieee|all-ones|neg-zero|none][,signed=yes|no][,zero=yes|no]");
  }
}

std::optional<std::string> p3109_name(const Format& format) {
  const P3109 parameters{.width = format.width(),
                         .precision = format.mantissa_bits + 1,
                         .is_signed = format.is_signed,
                         .extended = format.has_infinity};
  if (parameters.format() != format) return std::nullopt;
  return "binary" + std::to_string(parameters.width) + 'p' + std::to_string(parameters.precision) +
         (parameters.is_signed ? 's' : 'u') + (parameters.extended ? 'e' : 'f');
}

std::string custom_name(const Format& format) {
  std::string name = "custom:e=" + std::to_string(format.exponent_bits) +
                     ",m=" + std::to_string(format.mantissa_bits);
  if (format.bias != default_bias(format.exponent_bits)) {
    name += ",bias=" + std::to_string(format.bias);
  }
  if (!format.has_infinity) name += ",inf=no";
  if (format.nan != NanEncoding::ieee) name += ",nan=" + name_of(nan_encodings, format.nan);
  if (!format.is_signed) name += ",signed=no";
  if (!format.has_zero) name += ",zero=no";
  return name;
}

}  // namespace halfulp
