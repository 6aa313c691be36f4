#pragma once

// What the rules of faults are written with.

#include <cstdint>
#include <optional>
#include <utility>

#include "halfulp/conversion.hpp"
#include "halfulp/detail/layout.hpp"
#include "model/fault.hpp"
#include "oracle/convert.hpp"
#include "oracle/value.hpp"

namespace halfulp {

/// What oracle::convert_value() gives, from the production converter, which is many times quicker.
/// Nothing if the value needs more than 64 bits.
std::optional<oracle::Answer> convert_quickly(const Conversion& conversion,
                                              const oracle::Value& value, std::uint64_t index);

/// One value on its way through a faulty converter.
struct FaultState {
  Conversion conversion;
  std::uint64_t index = 0;
  bool follows_subnormal = false;
  bool is_quick = false;
  std::uint64_t bits = 0;  ///< Of the source, unless that is text.
  oracle::Value input = {};
  Result result = {};

  [[nodiscard]] const Format& from() const { return conversion.from; }
  [[nodiscard]] const Format& to() const { return conversion.to; }

  [[nodiscard]] bool is_nonzero_number() const { return input.is_finite() && !input.is_zero(); }
  [[nodiscard]] bool is_nan() const { return input.kind == oracle::Value::Kind::nan; }
  [[nodiscard]] bool is_infinite() const { return input.kind == oracle::Value::Kind::infinite; }

  /// The input must be a number other than zero.
  [[nodiscard]] std::int64_t binade() const { return oracle::floor_log2(input.magnitude); }

  /// Whether the input is a number between zero and the least normal value of `format`.
  [[nodiscard]] bool is_subnormal_in(const Format& format) const {
    return detail::is_float(format) && format.has_zero && is_nonzero_number() &&
           binade() < detail::min_exponent(format);
  }

  /// With no fault.
  [[nodiscard]] oracle::Answer convert(const Conversion& how, const oracle::Value& value) const {
    const auto answer = is_quick ? convert_quickly(how, value, index) : std::nullopt;
    return answer ? *answer : oracle::convert_value(how, value, index);
  }

  [[nodiscard]] Result exact_result(const oracle::Value& value) const {
    return convert(conversion, value).result;
  }

  [[nodiscard]] Result result_under(Rounding round) const {
    Conversion other = conversion;
    other.round = round;
    return convert(other, input).result;
  }

  /// Replaces the result's bits with a magnitude's code and a sign.
  void write(std::uint64_t code, bool negative) {
    result.bits = (negative ? detail::sign_bit(to()) : 0) | (code << to().padding_bits);
  }
};

// The parts of the library, in the order in which they act.

/// The converter starts from another value than its input's.
std::vector<Fault> reading_faults();

/// It chooses the wrong neighbour, or mishandles the carry.
std::vector<Fault> rounding_faults();

/// It mishandles values that are too large or too small.
std::vector<Fault> range_faults();

/// It writes the wrong bits for NaN, infinity, zero or a finished result.
std::vector<Fault> writing_faults();

inline Fault monotonic(Fault fault) {
  fault.is_monotonic = true;
  return fault;
}

/// A row of a family's table. `parameter` is a count, or an enumerator that the rule knows.
template <typename Parameter = int>
Fault on_input(std::string_view name, std::string variant, void (*change)(FaultState&, int),
               std::string rule, Parameter parameter = {}) {
  return {name,    std::move(variant),         std::move(rule), nullptr, change,
          nullptr, static_cast<int>(parameter)};
}

template <typename Parameter = int>
Fault on_result(std::string_view name, std::string variant, void (*change)(FaultState&, int),
                std::string rule, Parameter parameter = {}) {
  return {name,   std::move(variant),         std::move(rule), nullptr, nullptr,
          change, static_cast<int>(parameter)};
}

}  // namespace halfulp
