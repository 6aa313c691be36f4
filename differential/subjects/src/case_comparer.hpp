#pragma once

#include <vector>

#include "subjects/buffers.hpp"
#include "subjects/function.hpp"

namespace halfulp {

/// halfulp's own scalar arithmetic, over buffers.
OperandFunction scalar_arithmetic(const Operation& operation);
/// The same by a Calculator.
OperandFunction bulk_arithmetic(const Operation& operation);

/// Makes the operands of consecutive cases, and compares a function's results with halfulp's own.
class CaseComparer {
 public:
  /// The function gets `batch` cases at a time.
  CaseComparer(const Operation& operation, std::size_t batch);

  /// `words` may hold the function's latest results, where some do not fit an element.
  CaseFindings compare(const CaseRange& range, const OperandFunction& function,
                       const std::vector<std::uint64_t>* words = nullptr);
  [[nodiscard]] bool has_written_out_of_bounds() const;

 private:
  void fill_operands(std::uint64_t first, std::size_t count);
  /// For the elements of a batch from `begin` up to `end`. Element 0 is the case `first`.
  void find_differences(const CaseRange& range, std::uint64_t first, std::size_t begin,
                        std::size_t end, CaseFindings& findings) const;
  [[nodiscard]] std::uint64_t observed_at(std::size_t i) const;

  Operation operation_;
  std::size_t batch_;
  std::size_t out_size_;
  OperandFunction reference_;
  std::vector<GuardedBuffer> operands_;
  GuardedBuffer observed_;
  GuardedBuffer expected_;
  const std::vector<std::uint64_t>* words_ = nullptr;
};

}  // namespace halfulp
