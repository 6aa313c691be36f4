#include "model/comparison.hpp"

#include "model/printed.hpp"

namespace halfulp {

bool shows_value(const Observation& observation, const Format& format, std::uint64_t bits) {
  const auto* observed = std::get_if<std::uint64_t>(&observation.output);
  if (observed == nullptr)
    return prints_as(format, bits, *std::get<const Printed*>(observation.output));
  return bits_match(format, *observed, bits);
}

bool shows_nan_bits(const Observation& observation, const Format& format, std::uint64_t nan) {
  if (const auto* observed = std::get_if<std::uint64_t>(&observation.output))
    return *observed == nan;
  const Printed& printed = *std::get<const Printed*>(observation.output);
  return !printed.shows_nan_sign || format.nan == NanEncoding::neg_zero ||
         printed.numeral.negative == ((nan & detail::sign_bit(format)) != 0);
}

std::optional<std::uint64_t> observed_bits(const Observation& observation, const Format& format) {
  if (const auto* observed = std::get_if<std::uint64_t>(&observation.output)) return *observed;
  return code_printed_as(format, *std::get<const Printed*>(observation.output));
}

bool shows_a_code(const Observation& observation, const Format& format) {
  const auto bits = observed_bits(observation, format);
  return bits && is_code(format, *bits);
}

std::optional<std::uint64_t> steps_between(const Format& format, std::uint64_t a, std::uint64_t b) {
  for (const std::uint64_t bits : {a, b}) {
    if (!is_code(format, bits) || detail::is_nan(format, bits) || detail::is_infinite(format, bits))
      return std::nullopt;
  }
  const std::uint64_t first = detail::rank_of(format, a);
  const std::uint64_t second = detail::rank_of(format, b);
  return std::max(first, second) - std::min(first, second);
}

void require_operands_of(Op op, const Observation& observation) {
  if (op != Op::convert && !std::holds_alternative<const Terms*>(observation.input)) {
    throw std::invalid_argument("op=" + std::string(op_name(op)) +
                                " needs operands, which only pairs files and TestFloat's lines have");
  }
}

bool is_left_open(const Keys& stated, oracle::OpenCase open_case) {
  return open_case != oracle::OpenCase::none && !stated.has("preset") &&
         (open_case != oracle::OpenCase::negative || !stated.has("negative"));
}

}  // namespace halfulp
