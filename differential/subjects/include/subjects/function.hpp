#pragma once

#include <memory>

#include "subjects/call_shape.hpp"

namespace halfulp {

class CaseComparer;
class GuardedBuffer;

/// As BufferFunction, with a buffer for each operand.
using OperandFunction = std::function<void(std::span<const void* const> in, void* out,
                                           std::size_t count, std::uint64_t first_index)>;

OperandFunction with_one_operand(BufferFunction function);

/// A converter that is a function over buffers, in this process. What that throws is passed on.
class FunctionConverter : public OperandSubject {
 public:
  /// Both buffers of so many elements stay in the first-level cache.
  static constexpr std::size_t short_batch = 4096;

  FunctionConverter(ElementSizes sizes, BufferFunction function);
  /// convert_range() is left to `range`, or else makes calls of about `batch` elements.
  FunctionConverter(CallShape shape, OperandFunction function, std::size_t batch = short_batch,
                    RangeFunction range = {});
  ~FunctionConverter() override;

  std::vector<std::uint64_t> apply(const OperandColumns& operands, std::uint64_t first_index,
                                   const CallConditions& conditions) override;
  std::vector<OutputRun> convert_range(std::uint32_t first, std::uint64_t count) override;
  CaseFindings compare_cases(const CaseRange& range) override;
  [[nodiscard]] bool allows(const CallConditions& conditions) const override;
  [[nodiscard]] bool guards_output() const override { return true; }
  [[nodiscard]] bool has_written_out_of_bounds() const override {
    return has_written_out_of_bounds_;
  }

 private:
  OperandFunction function_;
  std::size_t batch_;
  RangeFunction range_;
  // For ranges. They are kept, since large ones cost more to make than to fill.
  std::unique_ptr<GuardedBuffer> range_in_;
  std::unique_ptr<GuardedBuffer> range_out_;
  std::unique_ptr<CaseComparer> comparer_;
  bool has_written_out_of_bounds_ = false;
};

}  // namespace halfulp
