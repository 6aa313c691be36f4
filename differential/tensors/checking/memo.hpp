#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "halfulp/format.hpp"

namespace halfulp::tensors {

/// Remembers the oracle's answers, so that a tensor costs a look-up a value. Inputs that differ
/// only in their low bits share a slot, which is filled once both of its ends give one answer.
/// That is sound for any function that moves one way within a binade.
class Memo {
 public:
  using Function = std::function<std::uint64_t(std::uint64_t bits)>;

  /// `kept_bits` of the mantissa tell slots apart. Answers have `answer_bits`.
  Memo(const Format& from, int kept_bits, int answer_bits, Function function);

  std::uint64_t operator()(std::uint64_t bits) {
    const std::uint32_t* const page = pages_[(bits >> page_shift_) & page_mask_];
    if (page != nullptr) {
      const std::uint32_t slot = page[slot_of(bits)];
      if (slot >= first_answer) return std::uint64_t{slot - first_answer} << answer_shift_;
    }
    return ask(bits);
  }

 private:
  static constexpr std::uint32_t unknown = 0;
  static constexpr std::uint32_t unshared = 1;
  static constexpr std::uint32_t first_answer = 2;

  /// An input whose low bits are zero may be a tie or exact, so it has a slot to itself.
  [[nodiscard]] std::size_t slot_of(std::uint64_t bits) const {
    return ((bits >> dropped_bits_) & kept_mask_) * 2 + ((bits & dropped_mask_) != 0 ? 1 : 0);
  }

  std::uint64_t ask(std::uint64_t bits);

  Function function_;
  bool remembers_;
  int page_shift_;
  int dropped_bits_;
  int answer_shift_;
  std::uint64_t page_mask_;
  std::uint64_t kept_mask_;
  std::uint64_t dropped_mask_;
  std::vector<std::uint32_t*> pages_;  // One for each sign and exponent.
  std::vector<std::vector<std::uint32_t>> storage_;
};

}  // namespace halfulp::tensors
