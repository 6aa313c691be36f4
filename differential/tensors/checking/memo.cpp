#include "tensors/checking/memo.hpp"

#include <algorithm>
#include <utility>

#include "halfulp/detail/layout.hpp"

namespace halfulp::tensors {
namespace {

constexpr int most_kept_bits = 11;
constexpr int most_page_bits = 12;
constexpr int most_answer_bits = 30;
constexpr std::size_t most_slots = std::size_t{1} << 21;

}  // namespace

Memo::Memo(const Format& from, int kept_bits, int answer_bits, Function function)
    : function_(std::move(function)),
      page_shift_(from.mantissa_bits + from.padding_bits),
      dropped_bits_(page_shift_ - std::min(kept_bits, from.mantissa_bits)),
      answer_shift_(std::max(answer_bits - most_answer_bits, 0)) {
  const int page_bits = 8 * static_cast<int>(from.element_size()) - page_shift_;
  remembers_ = detail::is_float(from) && page_bits <= most_page_bits &&
               page_shift_ - dropped_bits_ <= most_kept_bits;
  if (!remembers_) page_shift_ = dropped_bits_ = 0;
  page_mask_ = remembers_ ? detail::ones(page_bits) : 0;
  kept_mask_ = detail::ones(page_shift_ - dropped_bits_);
  dropped_mask_ = detail::ones(dropped_bits_);
  pages_.resize(page_mask_ + 1);
}

std::uint64_t Memo::ask(std::uint64_t bits) {
  const std::size_t page_size = 2 * (kept_mask_ + 1);
  std::uint32_t*& page = pages_[(bits >> page_shift_) & page_mask_];
  if (page == nullptr) {
    if (!remembers_ || storage_.size() * page_size >= most_slots) return function_(bits);
    page = storage_.emplace_back(page_size, unknown).data();
  }
  std::uint32_t& slot = page[slot_of(bits)];
  if (slot == unshared) return function_(bits);
  const bool is_alone = (bits & dropped_mask_) == 0;
  const std::uint64_t answer = function_(is_alone ? bits : bits | dropped_mask_);
  if ((answer & detail::ones(answer_shift_)) != 0 ||
      (!is_alone && answer != function_((bits & ~dropped_mask_) + 1))) {
    slot = unshared;
    return function_(bits);
  }
  slot = static_cast<std::uint32_t>(answer >> answer_shift_) + first_answer;
  return answer;
}

}  // namespace halfulp::tensors
