#pragma once

// Bit patterns and numbers, as users write and read them. Errors are std::invalid_argument.

#include <cstdint>
#include <string>
#include <string_view>

#include "halfulp/conversion.hpp"
#include "halfulp/format.hpp"

namespace halfulp {

/// Hex, with or without 0x, that fits in an element of `format`.
std::uint64_t parse_bits(const Format& format, std::string_view text);

/// 0x3f80 is a bit pattern; 0x1.8p3 and 16 are numbers.
bool is_bit_pattern(std::string_view text);

struct SourceValue {
  std::uint64_t bits = 0;
  bool was_rounded = false;
};

/// A bit pattern, or a number, which is read as the nearest value of `format` as a compiler would.
/// `advice` ends the message for a number that `format` cannot hold.
SourceValue parse_value(const Format& format, std::string_view text, std::string_view advice = {});

/// For the input of a conversion, which may be text instead.
inline constexpr std::string_view advice_to_use_decimal =
    "; use from=decimal to convert the number itself";

/// 0x, then lower-case hex padded to the whole element.
std::string show_bits(const Format& format, std::uint64_t bits);

/// Exact where that is short, and otherwise with enough digits to identify it among doubles.
std::string show_value(const Format& format, std::uint64_t bits);

// The bits of the last field of a line of Berkeley TestFloat.
inline constexpr unsigned inexact_flag = 0x01;
inline constexpr unsigned underflow_flag = 0x02;
inline constexpr unsigned overflow_flag = 0x04;
inline constexpr unsigned division_flag = 0x08;
inline constexpr unsigned invalid_flag = 0x10;
unsigned testfloat_flags(const Flags& flags);

/// Such as "inexact, underflow", or "no flags".
std::string show_flags(const Flags& flags);

}  // namespace halfulp
