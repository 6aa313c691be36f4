#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "halfulp/operation.hpp"

namespace halfulp {

/// The keys of a conversion as a user stated them: in flags, file headers, columns or C strings.
/// Unlike a Conversion it knows which were left out, which presets and overriding both need.
/// Every error is a std::invalid_argument.
class Keys {
 public:
  static constexpr auto names = std::to_array<std::string_view>(
      {"from", "to", "round", "overflow", "negative", "flush", "tininess", "integer-inexact",
       "preset", "random-bits", "random", "seed", "op", "unit", "accumulate", "group", "kept-bits",
       "sum-bits"});
  static constexpr auto conversion_names = std::span(names).first<12>();
  static constexpr auto operation_names = std::span(names).subspan<12>();

  /// The key of a conversion that `text` spells, in any case and with `_` for `-`.
  static std::optional<std::string_view> find_name(std::string_view text);
  /// The same for the keys that only arithmetic has. Few files can hold those.
  static std::optional<std::string_view> find_operation_name(std::string_view text);

  /// Reads "key=value key=value".
  static Keys parse(std::string_view text);

  /// Checks the value, and keeps its canonical spelling.
  void set(std::string_view key, std::string_view value);

  [[nodiscard]] bool has(std::string_view key) const { return values_.contains(key); }

  /// The canonical value, or "" if the key was left out.
  [[nodiscard]] std::string_view get(std::string_view key) const;

  /// These keys, with those of `stronger` in their place.
  [[nodiscard]] Keys overridden_by(const Keys& stronger) const;

  /// These keys, with the preset's or halfulp's default for each that has one and was left out.
  [[nodiscard]] Keys with_defaults() const;

  /// Whether `round` is "stochastic", which allows either neighbour of a value.
  [[nodiscard]] bool has_unknown_bits() const { return get("round") == "stochastic"; }

  [[nodiscard]] Op op() const;
  [[nodiscard]] Operation operation() const { return {op(), resolve()}; }
  /// For work that knows no arithmetic. `subject` is such as "a tensor".
  void require_conversion(std::string_view subject) const;

  /// For an operation, it is how the operands are read and the exact result is rounded.
  /// With unknown bits and no seed, it is one of the conversions that are allowed.
  [[nodiscard]] Conversion resolve() const;
  /// For work that makes results, and so needs its random bits stated.
  void require_one_answer() const;

  /// As parse() reads it, in the order of `names`.
  [[nodiscard]] std::string text() const;

  friend bool operator==(const Keys&, const Keys&) = default;

 private:
  std::map<std::string_view, std::string> values_;  // Keyed by the elements of `names`.
};

const std::vector<std::string_view>& preset_names();
std::string_view op_name(Op op);
std::string_view rounding_name(Rounding round);

/// Reads R or a seed: decimal, or hex after 0x.
std::uint64_t parse_random(std::string_view key, std::string_view text);

}  // namespace halfulp
