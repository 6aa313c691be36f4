#pragma once

// How the operands and the results of a call lie in buffers.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/subject.hpp"

namespace halfulp {

/// An operand, or the result.
struct Port {
  std::size_t size = 0;         ///< The bytes of an element.
  std::size_t bits = 8 * size;  ///< What a lane takes in a buffer.

  [[nodiscard]] bool is_packed() const { return bits < 8; }
};

/// The lanes of a call make one little-endian word of whole bytes, with lane 0 lowest.
struct CallShape {
  std::vector<Port> inputs;
  Port output;
  std::size_t lanes = 1;
  bool is_high_first = false;                   ///< The result has lane 0 highest.
  std::uint64_t kept_bits = ~std::uint64_t{0};  ///< Of each result. The others are read as 0.
  /// A dot product has a port for each element of a, then of b, and one for c.
  Op op = Op::convert;

  [[nodiscard]] ElementSizes sizes() const { return {inputs.front().size, output.size}; }
  [[nodiscard]] std::size_t call_bytes(const Port& port) const {
    return (lanes * port.bits + 7) / 8;
  }
  /// Here and below, a count of elements is a multiple of `lanes`.
  [[nodiscard]] std::size_t bytes(const Port& port, std::size_t count) const {
    return count / lanes * call_bytes(port);
  }

  void pack(const Port& port, std::span<const std::uint64_t> values, void* buffer) const;
  void unpack_results(const void* buffer, std::span<std::uint64_t> results) const;
  void clear_spare_bits(void* buffer, std::size_t count) const;
  /// It may change the buffer.
  void append_result_runs(std::vector<OutputRun>& runs, void* buffer, std::size_t count) const;

  /// Numbers with commas between, for a host: lanes, order, kept bits, the size and the bits of
  /// the output, the operation, and the size and the bits of each input.
  [[nodiscard]] std::string text() const;
  /// Throws std::runtime_error.
  static CallShape parse(std::string_view text);
};

/// A subject whose work is done by apply(). It takes only whole calls.
class OperandSubject : public Subject {
 public:
  explicit OperandSubject(CallShape shape) : Subject(shape.sizes()), shape_(std::move(shape)) {}

  std::vector<std::uint64_t> convert(std::span<const std::uint64_t> inputs,
                                     std::uint64_t first_index,
                                     const CallConditions& conditions) final {
    return apply({inputs}, first_index, conditions);
  }
  std::vector<std::uint64_t> apply(const OperandColumns& operands, std::uint64_t first_index,
                                   const CallConditions& conditions) override = 0;
  CaseFindings compare_cases(const CaseRange& range) override;
  [[nodiscard]] std::size_t lanes() const final { return shape_.lanes; }

 protected:
  [[nodiscard]] const CallShape& shape() const { return shape_; }

 private:
  CallShape shape_;
};

/// The same `count` elements of each operand.
OperandColumns slice_of(OperandColumns operands, std::size_t first, std::size_t count);

}  // namespace halfulp
