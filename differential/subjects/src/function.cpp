#include "subjects/function.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "case_comparer.hpp"
#include "halfulp/detail/layout.hpp"
#include "subjects/buffers.hpp"
#include "support/host_environment.hpp"

namespace halfulp {
namespace {

/// What to fill an output with, so that it cannot pass for right if it is never written. `like` is
/// an element with the sign that the result should have.
std::uint8_t wrong_byte(std::uint64_t like, std::size_t size) {
  return static_cast<std::uint8_t>((like >> (8 * size - 8)) ^ 0xd5);
}

/// Runs that a converter found itself, as those that halfulp finds would be.
std::vector<OutputRun> checked_runs(const std::vector<OutputRun>& found, const CallShape& shape,
                                    std::uint32_t first, std::uint64_t count) {
  const auto refuse = [&](std::string_view what) {
    throw ConverterFailure(
        fmt::format("for the {} inputs from 0x{:08x}, the converter gave {}", count, first, what));
  };
  if (found.empty()) refuse("no runs");
  std::vector<OutputRun> runs;
  std::uint64_t left = count;
  for (const auto& [length, bits] : found) {
    if (length == 0) refuse("a run of no inputs");
    if (length > left) refuse("runs of more inputs than that");
    if (bits > detail::ones(8 * static_cast<int>(shape.output.size)))
      refuse(fmt::format("0x{:x}, which is wider than an element of the target", bits));
    left -= length;
    append_run(runs, {length, bits & shape.kept_bits});
  }
  return runs;
}

}  // namespace

OperandFunction with_one_operand(BufferFunction function) {
  return [inner = std::move(function)](std::span<const void* const> in, void* out,
                                       std::size_t count, std::uint64_t first_index) {
    inner(in[0], out, count, first_index);
  };
}

FunctionConverter::FunctionConverter(ElementSizes sizes, BufferFunction function)
    : FunctionConverter({{{sizes.in}}, {sizes.out}}, with_one_operand(std::move(function))) {}

FunctionConverter::FunctionConverter(CallShape shape, OperandFunction function, std::size_t batch,
                                     RangeFunction range)
    : OperandSubject(std::move(shape)),
      function_(std::move(function)),
      batch_(std::max<std::size_t>(batch / lanes(), 1) * lanes()),
      range_(std::move(range)) {}

FunctionConverter::~FunctionConverter() = default;

std::vector<std::uint64_t> FunctionConverter::apply(const OperandColumns& operands,
                                                    std::uint64_t first_index,
                                                    const CallConditions& conditions) {
  const CallShape& layout = shape();
  const std::span<const std::uint64_t> inputs = operands.front();
  const std::size_t longest = conditions.batch_length == 0
                                  ? inputs.size()
                                  : std::min(inputs.size(), conditions.batch_length * lanes());
  std::vector<GuardedBuffer> buffers;
  std::vector<const void*> in;
  in.reserve(layout.inputs.size());
  for (const Port& port : layout.inputs) {
    in.push_back(buffers
                     .emplace_back(layout.bytes(port, longest),
                                   conditions.input_offset * layout.call_bytes(port))
                     .data());
  }
  const std::size_t out_size = layout.call_bytes(layout.output);
  GuardedBuffer out(layout.bytes(layout.output, longest), conditions.output_offset * out_size);
  std::vector<std::uint64_t> outputs(inputs.size());
  const HostEnvironment environment(conditions.rounding, conditions.flush_to_zero);
  for (std::size_t done = 0; done < inputs.size(); done += longest) {
    const std::size_t count = std::min(longest, inputs.size() - done);
    const std::size_t calls = count / layout.lanes;
    for (std::size_t i = 0; i < buffers.size(); ++i)
      layout.pack(layout.inputs[i], operands.at(i).subspan(done, count), buffers[i].data());
    for (std::size_t call = 0; call < calls; ++call)
      std::fill_n(out.data() + call * out_size, out_size,
                  wrong_byte(inputs[done + call * layout.lanes], sizes().in));
    function_(in, out.data(), count, first_index + done);
    layout.unpack_results(out.data(), std::span(outputs).subspan(done, count));
    has_written_out_of_bounds_ =
        has_written_out_of_bounds_ || !out.is_untouched_around(calls * out_size);
    out.erase(calls * out_size);
  }
  return outputs;
}

std::vector<OutputRun> FunctionConverter::convert_range(std::uint32_t first, std::uint64_t count) {
  const HostEnvironment environment(HostRounding::nearest, false);
  if (range_) return checked_runs(range_(first, count), shape(), first, count);
  // A call ends early so that its reply stays small, and a slow converter shows signs of life.
  constexpr std::size_t most_runs = 1 << 16;
  constexpr std::size_t between_clock_readings = 1 << 16;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);

  const std::size_t capacity = shape().bytes(shape().output, batch_);
  if (!range_in_) {
    range_in_ = std::make_unique<GuardedBuffer>(batch_ * sizeof first);
    range_out_ = std::make_unique<GuardedBuffer>(capacity);
  }
  const void* const in = range_in_->data();
  std::uint8_t* const out = range_out_->data();
  std::vector<OutputRun> runs;
  for (std::uint64_t done = 0; done < count && runs.size() < most_runs; done += batch_) {
    const std::size_t length = std::min<std::uint64_t>(batch_, count - done);
    fill_counting(range_in_->data(), static_cast<std::uint32_t>(first + done), length);
    std::fill_n(
        out, shape().bytes(shape().output, length),
        runs.empty() ? wrong_byte(first, sizeof first) : wrong_byte(runs.back().bits, sizes().out));
    function_({&in, 1}, out, length, first + done);
    shape().append_result_runs(runs, out, length);
    if (done % between_clock_readings < batch_ && std::chrono::steady_clock::now() > deadline)
      break;
  }
  has_written_out_of_bounds_ =
      has_written_out_of_bounds_ || !range_out_->is_untouched_around(capacity);
  return runs;
}

CaseFindings FunctionConverter::compare_cases(const CaseRange& range) {
  const HostEnvironment environment(HostRounding::nearest, false);
  // Up to five buffers share the cache here.
  if (!comparer_)
    comparer_ = std::make_unique<CaseComparer>(range.operation,
                                               batch_ == short_batch ? batch_ / 2 : batch_);
  CaseFindings findings = comparer_->compare(range, [&](std::span<const void* const> in, void* out,
                                                        std::size_t count, std::uint64_t first) {
    function_(in, out, count, first);
    shape().clear_spare_bits(out, count);
  });
  has_written_out_of_bounds_ = has_written_out_of_bounds_ || comparer_->has_written_out_of_bounds();
  return findings;
}

bool FunctionConverter::allows(const CallConditions& conditions) const {
  return can_flush_to_zero || !conditions.flush_to_zero;
}

}  // namespace halfulp
