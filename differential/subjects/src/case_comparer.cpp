#include "case_comparer.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>

#include "halfulp/arithmetic.hpp"
#include "halfulp/calculator.hpp"
#include "impl/elements.hpp"
#include "model/comparison.hpp"

namespace halfulp {
namespace {

std::uint64_t count_differences(const Format format, const void* observed, const void* expected,
                                std::size_t count) {
  return with_element_type(format.element_size(), [&](auto zero) {
    std::uint64_t differences = 0;
    for (std::size_t i = 0; i < count; ++i) {
      if (!bits_match(format, load_element(observed, sizeof zero, i),
                      load_element(expected, sizeof zero, i)))
        ++differences;
    }
    return differences;
  });
}

}  // namespace

OperandFunction scalar_arithmetic(const Operation& operation) {
  return [operation](std::span<const void* const> in, void* out, std::size_t count,
                     std::uint64_t first_index) {
    const std::size_t in_size = operation.conversion.from.element_size();
    const std::size_t out_size = operation.conversion.to.element_size();
    for (std::size_t i = 0; i < count; ++i) {
      const auto at = [&](std::size_t k) {
        return k < in.size() ? load_element(in[k], in_size, i) : 0;
      };
      store_element(out, out_size, i,
                    compute(operation, {at(0), at(1), at(2)}, first_index + i).bits);
    }
  };
}

OperandFunction bulk_arithmetic(const Operation& operation) {
  return [calculator = Calculator(operation)](std::span<const void* const> in, void* out,
                                              std::size_t count, std::uint64_t first_index) {
    calculator.compute(in[0], in.size() > 1 ? in[1] : nullptr, in.size() > 2 ? in[2] : nullptr, out,
                       count, first_index);
  };
}

CaseComparer::CaseComparer(const Operation& operation, std::size_t batch)
    : operation_(operation),
      batch_(batch),
      out_size_(operation.conversion.to.element_size()),
      reference_(operand_bits(operation) > most_bits_compared_with_scalar
                     ? bulk_arithmetic(operation)
                     : scalar_arithmetic(operation)),
      observed_(batch * out_size_),
      expected_(batch * out_size_) {
  for (int i = 0; i < operand_count(operation.op); ++i)
    operands_.emplace_back(batch * operation.conversion.from.element_size());
}

CaseFindings CaseComparer::compare(const CaseRange& range, const OperandFunction& function,
                                   const std::vector<std::uint64_t>* words) {
  // A call ends early so that its reply stays small, and a slow converter shows signs of life.
  constexpr std::size_t most_listed = 1 << 16;
  constexpr std::size_t between_clock_readings = 1 << 16;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
  words_ = words;
  std::vector<const void*> in(operands_.size());
  std::ranges::transform(operands_, in.begin(), &GuardedBuffer::data);
  const std::uint64_t stride = range.sample_stride;
  std::uint64_t sample =
      range.first + (range.sample_remainder + stride - range.first % stride) % stride;
  CaseFindings findings;
  while (findings.covered < range.count && findings.differences.size() < most_listed) {
    const std::uint64_t first = range.first + findings.covered;
    const std::size_t count = std::min<std::uint64_t>(batch_, range.count - findings.covered);
    fill_operands(first, count);
    reference_(in, expected_.data(), count, first);
    // An output that is never written must not pass for right.
    std::memset(observed_.data(), expected_.data()[out_size_ - 1] ^ 0xd5, count * out_size_);
    function(in, observed_.data(), count, first);
    std::size_t begin = 0;
    for (; sample < first + count; sample += stride) {
      find_differences(range, first, begin, sample - first, findings);
      findings.samples.push_back({sample, observed_at(sample - first)});
      begin = sample - first + 1;
    }
    find_differences(range, first, begin, count, findings);
    findings.covered += count;
    if (findings.covered % between_clock_readings < batch_ &&
        std::chrono::steady_clock::now() > deadline)
      break;
  }
  return findings;
}

bool CaseComparer::has_written_out_of_bounds() const {
  return !observed_.is_untouched_around(batch_ * out_size_);
}

void CaseComparer::fill_operands(std::uint64_t first, std::size_t count) {
  const Format& from = operation_.conversion.from;
  const std::size_t size = from.element_size();
  const int width = from.width();
  int shift = operand_bits(operation_);
  for (const GuardedBuffer& operand : operands_) {
    shift -= width;
    // The last operand counts up until it wraps, and each other stays until the next one does.
    const std::uint64_t within_run = detail::ones(shift == 0 ? width : shift);
    const std::uint64_t step = shift == 0 ? std::uint64_t{1} << from.padding_bits : 0;
    for (std::size_t done = 0; done < count;) {
      const std::uint64_t number = first + done;
      const std::size_t length = std::min<std::uint64_t>(count - done, (~number & within_run) + 1);
      fill_stepping(operand.data() + done * size, size,
                    (number >> shift & detail::ones(width)) << from.padding_bits, step, length);
      done += length;
    }
  }
}

std::uint64_t CaseComparer::observed_at(std::size_t i) const {
  return words_ != nullptr ? (*words_)[i] : load_element(observed_.data(), out_size_, i);
}

void CaseComparer::find_differences(const CaseRange& range, std::uint64_t first, std::size_t begin,
                                    std::size_t end, CaseFindings& findings) const {
  constexpr std::size_t one_by_one = 128;
  const Format to = operation_.conversion.to;
  const std::uint8_t* const observed = observed_.data() + begin * out_size_;
  if (words_ == nullptr &&
      std::memcmp(observed, expected_.data() + begin * out_size_, (end - begin) * out_size_) == 0)
    return;
  for (std::size_t i = begin; i < end;) {
    if (words_ == nullptr)
      i += skip_matching(to, observed_.data() + i * out_size_, expected_.data() + i * out_size_,
                         end - i);
    const std::size_t stop = std::min(end, i + one_by_one);
    // A wrong converter may have billions, so this way is kept short.
    if (words_ == nullptr && !range.tolerance &&
        findings.differences.size() >= range.most_differences) {
      findings.unlisted_differences += count_differences(
          to, observed_.data() + i * out_size_, expected_.data() + i * out_size_, stop - i);
      i = stop;
    }
    for (; i < stop; ++i) {
      const std::uint64_t bits = observed_at(i);
      const std::uint64_t expected = load_element(expected_.data(), out_size_, i);
      if (bits == expected) continue;
      const auto [verdict, steps] = judge_code(to, bits, expected, range.tolerance, false);
      findings.largest_distance = std::max(findings.largest_distance, steps.value_or(0));
      if (verdict == Verdict::match) continue;
      if (findings.differences.size() < range.most_differences) {
        findings.differences.push_back({first + i, bits});
      } else {
        ++findings.unlisted_differences;
      }
    }
  }
}

}  // namespace halfulp
