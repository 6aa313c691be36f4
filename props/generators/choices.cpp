// Draws formats and keys.

#include <fmt/core.h>
#include <rapidcheck.h>

#include <algorithm>
#include <array>
#include <vector>

#include "format/registry.hpp"
#include "format/validity.hpp"
#include "generators/draw.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/detail/layout.hpp"
#include "halfulp/names.hpp"

namespace halfulp::props {
namespace {

bool draw_one_in(int count) { return draw_between(1, count) == count; }

Format draw_named(FormatKind kind) {
  std::vector<Format> formats;
  for (const NamedFormat& row : named_formats()) {
    if (row.format.kind == kind) formats.push_back(row.format);
  }
  return draw_among(formats);
}

Format draw_p3109() {
  const int width = draw_between(3, 16);
  const std::string_view sign = draw_word({"s", "u"});
  const int precision = draw_between(1, sign == "u" ? width : width - 1);
  return parse_format(
      fmt::format("binary{}p{}{}{}", width, precision, sign, draw_word({"e", "f"})));
}

Format draw_custom() {
  Format format;
  format.is_signed = !draw_one_in(4);
  format.has_zero = !draw_one_in(5);
  format.has_infinity = !draw_one_in(2);
  format.nan = static_cast<NanEncoding>(draw_between(0, 3));
  format.exponent_bits = draw_between(1, draw_one_in(8) ? max_exponent_bits : 8);
  const int room = 64 - format.exponent_bits - (format.is_signed ? 1 : 0);
  format.mantissa_bits =
      draw_one_in(4) ? room - draw_between(0, draw_one_in(2) ? room : 1) : draw_between(0, 10);
  format.bias = (1 << (format.exponent_bits - 1)) - 1;
  if (draw_one_in(2))
    format.bias += draw_one_in(40) ? draw_between(-max_bias, max_bias) : draw_between(-20, 20);
  format.bias = std::clamp(format.bias, -max_bias, max_bias);
  // Repairing instead of discarding keeps shrinking from getting stuck.
  if (format_defect(format)) format.nan = NanEncoding::none;
  if (format_defect(format)) format.has_infinity = false;
  return format;
}

}  // namespace

int draw_between(int low, int high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

std::uint64_t draw_bits(int count) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>()) &
         detail::ones(count);
}

std::string_view draw_word(std::initializer_list<std::string_view> words) {
  return draw_among(words);
}

Format draw_float_format() {
  const int family = draw_between(0, 5);
  if (family < 3) return draw_named(FormatKind::floating);
  return family == 3 ? draw_p3109() : draw_custom();
}

Format draw_format() {
  return draw_one_in(6) ? draw_named(FormatKind::integer) : draw_float_format();
}

Keys keys_between(const Format& from, const Format& to) {
  return Keys::parse(fmt::format("from={} to={}", format_name(from), format_name(to)));
}

void draw_rounding(Keys& keys) {
  const std::string_view mode = draw_word(
      {"rne", "rne", "rna", "rnz", "rtz", "raz", "rup", "rdn", "rto", "sra", "srb", "src"});
  keys.set("round", mode);
  if (!mode.starts_with('s')) return;
  const int count = draw_between(1, draw_one_in(2) ? 64 : 4);
  keys.set("random-bits", std::to_string(count));
  // Inputs lie beside 0, 1/2 and 1 of a step, so these are the R that their last bits decide.
  const std::uint64_t near_edge = (draw_bits(1) << (count - 1)) + draw_bits(2) - 2;
  const int source = draw_between(0, 2);
  keys.set(source == 2 ? "seed" : "random",
           std::to_string(source == 0 ? near_edge & detail::ones(count) : draw_bits(count)));
}

void draw_policy(Keys& keys) {
  const auto perhaps = [&](std::string_view key, int one_in,
                           std::initializer_list<std::string_view> values) {
    if (draw_one_in(one_in)) keys.set(key, draw_word(values));
  };
  perhaps("overflow", 2, {"satfinite", "satpropagate", "nosat"});
  perhaps("negative", 3, {"abs", "nan"});
  perhaps("flush", 3, {"input", "output", "both"});
  perhaps("tininess", 3, {"before"});
  perhaps("integer-inexact", 6, {"no"});
  if (draw_one_in(3)) keys.set("preset", draw_among(preset_names()));
}

Op draw_op() {
  return draw_among(std::array{Op::add, Op::sub, Op::mul, Op::div, Op::sqrt, Op::fma});
}

Keys draw_keys(const Format& from, const Format& to) {
  Keys keys = keys_between(from, to);
  draw_rounding(keys);
  draw_policy(keys);
  return keys;
}

Case draw_case(const Format& from, const Format& to) {
  Case drawn{draw_keys(from, to)};
  if (from == decimal) {
    drawn.text = draw_text(to);
  } else {
    drawn.bits = draw_input(from, to);
  }
  return drawn;
}

}  // namespace halfulp::props
