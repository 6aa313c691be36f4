#pragma once

// Generators. They may be called only inside a property, and each shrinks toward the plain case.

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <string>
#include <string_view>

#include "generators/case.hpp"
#include "halfulp/format.hpp"
#include "halfulp/operation.hpp"

namespace halfulp::props {

/// From `low` to `high`, both included.
int draw_between(int low, int high);
std::uint64_t draw_bits(int count);

template <typename Range>
auto draw_among(const Range& choices) {
  return std::begin(choices)[draw_between(0, static_cast<int>(std::size(choices)) - 1)];
}

std::string_view draw_word(std::initializer_list<std::string_view> words);

/// From the catalogue, P3109, or a random custom format of up to 64 bits.
Format draw_float_format();

/// A float or an integer.
Format draw_format();

Keys keys_between(const Format& from, const Format& to);

/// Adds any rounding mode, with its random bits.
void draw_rounding(Keys& keys);

/// Adds any policy keys, and perhaps a preset.
void draw_policy(Keys& keys);

/// Aimed at the target's ties, subnormal edge and overflow edge, and at every source binade.
std::uint64_t draw_input(const Format& from, const Format& to);

/// add, sub, mul, div, sqrt or fma.
Op draw_op();

/// Aimed so that the exact result cancels, or lies on or just beside one of the same places.
Operands draw_operands(const Operation& operation);

/// Decimal or hex-float text, aimed at the same places, with long tails.
std::string draw_text(const Format& to);

/// Any mode and policy between two formats.
Keys draw_keys(const Format& from, const Format& to);

/// Any mode, policy and input between two formats.
Case draw_case(const Format& from, const Format& to);

}  // namespace halfulp::props
