#pragma once

// The one interface of all code under test, halfulp's own converters included.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <stdexcept>
#include <vector>

#include "model/cases.hpp"
#include "support/errors.hpp"
#include "support/host_environment.hpp"

namespace halfulp {

/// The bytes of an input element and of an output element.
struct ElementSizes {
  std::size_t in = 0;
  std::size_t out = 0;
};

/// The one stated length of batch that a filter allows.
inline constexpr std::size_t filter_batch_length = 2047;

/// What a call is made under. A pure function gives the same results under any.
struct CallConditions {
  std::size_t batch_length = 0;  ///< The most elements in one call, or 0 for no limit.
  // In elements, from a cache line. In all three, a group of lanes counts as one element.
  std::size_t input_offset = 0;
  std::size_t output_offset = 0;
  HostRounding rounding = HostRounding::nearest;
  bool flush_to_zero = false;  ///< FTZ and DAZ.
};

/// Consecutive inputs that gave one output.
struct OutputRun {
  std::uint64_t length = 0;
  std::uint64_t bits = 0;
};

/// The converter under test crashed, hung, did not build or broke the protocol.
class ConverterFailure : public ErrorWithMessage<std::runtime_error> {
 public:
  using ErrorWithMessage::ErrorWithMessage;
};

class ConverterHang : public ConverterFailure {
 public:
  using ConverterFailure::ConverterFailure;
};

/// Adds to the last run if that has the same bits.
inline void append_run(std::vector<OutputRun>& runs, OutputRun run) {
  if (!runs.empty() && runs.back().bits == run.bits) {
    runs.back().length += run.length;
  } else {
    runs.push_back(run);
  }
}

/// The bit patterns of each operand, such as the inputs and their R. All have one length.
using OperandColumns = std::vector<std::span<const std::uint64_t>>;

/// A converter under test. One thread at a time may use it. Its calls throw ConverterFailure.
class Subject {
 public:
  explicit Subject(ElementSizes sizes) : sizes_(sizes) {}
  virtual ~Subject() = default;

  [[nodiscard]] ElementSizes sizes() const { return sizes_; }

  /// Converts bit patterns, in order. `first_index` is the position that a seed draws R for.
  virtual std::vector<std::uint64_t> convert(std::span<const std::uint64_t> inputs,
                                             std::uint64_t first_index = 0,
                                             const CallConditions& conditions = {}) = 0;

  /// As convert(), with every operand stated. The first element goes in lane 0.
  virtual std::vector<std::uint64_t> apply(const OperandColumns& operands,
                                           std::uint64_t first_index,
                                           const CallConditions& conditions) {
    return convert(operands.front(), first_index, conditions);
  }

  /// Converts the 4-byte inputs that count up from `first`, each at the position that its bits
  /// give. The runs cover at least one and at most `count` of them.
  virtual std::vector<OutputRun> convert_range(std::uint32_t first, std::uint64_t count) {
    constexpr std::uint64_t longest = 1 << 20;
    std::vector<std::uint64_t> inputs(std::min(count, longest));
    std::iota(inputs.begin(), inputs.end(), std::uint64_t{first});
    std::vector<OutputRun> runs;
    for (const std::uint64_t bits : convert(inputs, first)) append_run(runs, {1, bits});
    return runs;
  }

  /// For an operation. It is done where the converter runs, so that few results need travel.
  virtual CaseFindings compare_cases(const CaseRange& /*range*/) {
    throw std::invalid_argument("this converter takes no operands");
  }

  /// How many consecutive elements make one call.
  [[nodiscard]] virtual std::size_t lanes() const { return 1; }
  /// Whether R is its second operand. convert() draws that as the conversion says.
  [[nodiscard]] virtual bool takes_random() const { return false; }
  /// From now on convert_range() puts each input in lane (input + shift) % lanes().
  virtual void shift_lanes(std::size_t /*shift*/) {}

  /// Whether calls can be made under `conditions`.
  [[nodiscard]] virtual bool allows(const CallConditions& /*conditions*/) const { return true; }

  /// Whether it is given an output buffer, which has_written_out_of_bounds() then watches.
  [[nodiscard]] virtual bool guards_output() const { return false; }

  /// The files that it runs from, as far as it can tell.
  [[nodiscard]] virtual std::vector<std::string> files() const { return {}; }
  /// Whether any call has written just outside its output buffer.
  [[nodiscard]] virtual bool has_written_out_of_bounds() const { return false; }

 private:
  ElementSizes sizes_;
};

/// Asks an operation about `cases`, which have one length. The operands of a dot product are each
/// of a, then each of b, and then c.
std::vector<std::uint64_t> results_of(Subject& subject, std::span<const Terms> cases,
                                      std::uint64_t first_index = 0,
                                      const CallConditions& conditions = {});

/// Converts `count` elements. `first_index` is the position that a seed draws R for.
using BufferFunction =
    std::function<void(const void* in, void* out, std::size_t count, std::uint64_t first_index)>;

/// Gets the bytes of each operand and of the results, laid out as for a library.
using WiredFunction = std::function<void(std::span<const std::span<const std::uint8_t>> operands,
                                         std::span<std::uint8_t> out)>;

/// As Subject::convert_range(), for a converter that finds its own runs, as on a device.
using RangeFunction =
    std::function<std::vector<OutputRun>(std::uint32_t first, std::uint64_t count)>;

/// Makes another instance of a converter, for another thread. Any thread may call it.
using SubjectFactory = std::function<std::unique_ptr<Subject>()>;

}  // namespace halfulp
