#pragma once

// Long decimal numbers. Scaling by a power of two only ever needs to multiply them by a word,
// because halving is multiplying by 5 and moving the point.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace halfulp::detail {

class Limbs {
 public:
  static constexpr std::size_t digits_per_limb = 9;
  static constexpr std::uint64_t base = 1'000'000'000;

  explicit Limbs(std::string_view digits) {
    for (std::size_t end = digits.size(); end > 0;) {
      const std::size_t begin = end > digits_per_limb ? end - digits_per_limb : 0;
      std::uint32_t limb = 0;
      for (const char digit : digits.substr(begin, end - begin)) {
        limb = limb * 10 + static_cast<std::uint32_t>(digit - '0');
      }
      limbs_.push_back(limb);
      end = begin;
    }
  }

  [[nodiscard]] std::size_t size() const { return limbs_.size(); }

  /// Multiplies by at most 2^32 within the present limbs, and returns what carries out of them.
  std::uint64_t multiply_in_place(std::uint64_t factor) {
    std::uint64_t carry = 0;
    for (std::uint32_t& limb : limbs_) {
      carry += limb * factor;
      limb = static_cast<std::uint32_t>(carry % base);
      carry /= base;
    }
    return carry;
  }

  void multiply(std::uint64_t factor) {
    for (std::uint64_t carry = multiply_in_place(factor); carry != 0; carry /= base) {
      limbs_.push_back(static_cast<std::uint32_t>(carry % base));
    }
  }

  /// Adds leading zeros.
  void widen_to(std::size_t size) { limbs_.resize(size); }

  [[nodiscard]] bool is_zero() const {
    for (const std::uint32_t limb : limbs_) {
      if (limb != 0) return false;
    }
    return true;
  }

  [[nodiscard]] std::string digits() const {
    std::string text;
    for (auto limb = limbs_.rbegin(); limb != limbs_.rend(); ++limb) {
      const std::string piece = std::to_string(*limb);
      text.append(text.empty() ? 0 : digits_per_limb - piece.size(), '0').append(piece);
    }
    return text;
  }

 private:
  std::vector<std::uint32_t> limbs_;  // The least significant comes first.
};

}  // namespace halfulp::detail
