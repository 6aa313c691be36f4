#include <algorithm>
#include <cstring>

#include "case_comparer.hpp"
#include "foreign/foreign.hpp"
#include "foreign/host.hpp"
#include "support/host_environment.hpp"

namespace halfulp {
namespace {

class HostedConverter : public OperandSubject {
 public:
  HostedConverter(const HostCommand& host, const CallShape& shape, std::chrono::seconds timeout)
      : OperandSubject(shape),
        host_("the converter", host.arguments, timeout),
        timeout_(timeout),
        is_python_(host.is_python) {}

  std::vector<std::uint64_t> apply(const OperandColumns& operands, std::uint64_t first_index,
                                   const CallConditions& conditions) override {
    // A piece is whole batches, or one long batch, which is given more time.
    constexpr std::size_t usual = 1 << 13;
    const std::size_t total = operands.front().size();
    const std::size_t batch =
        lanes() * (conditions.batch_length == 0 ? usual / lanes() : conditions.batch_length);
    const std::size_t longest = std::max(usual / batch, std::size_t{1}) * batch;
    const auto timeout = timeout_ * static_cast<int>(1 + std::min(longest, total) / (16 * usual));
    std::vector<std::uint64_t> outputs;
    for (std::size_t done = 0; done < total; done += longest) {
      const std::size_t count = std::min(longest, total - done);
      std::vector<protocol::Buffer> pieces;
      for (const auto& piece : slice_of(operands, done, count))
        pieces.push_back(protocol::Buffer::of(piece));
      const auto words = words_from({.first = first_index + done,
                                     .batch_length = conditions.batch_length,
                                     .input_offset = conditions.input_offset,
                                     .output_offset = conditions.output_offset,
                                     .rounding = static_cast<std::uint64_t>(conditions.rounding),
                                     .flush_to_zero = conditions.flush_to_zero ? 1U : 0U},
                                    pieces, count, timeout);
      if (words.size() != count) host_.refuse_reply();
      outputs.insert(outputs.end(), words.begin(), words.end());
    }
    return outputs;
  }

  std::vector<OutputRun> convert_range(std::uint32_t first, std::uint64_t count) override {
    const auto words = words_from({.task = protocol::Task::range, .first = first, .count = count},
                                  {}, 2 * count, timeout_);
    std::vector<OutputRun> runs;
    for (std::size_t i = 0; i + 1 < words.size(); i += 2) {
      if (words[i] == 0 || words[i] > count) host_.refuse_reply();
      count -= words[i];
      runs.push_back({words[i], words[i + 1]});
    }
    if (runs.empty() || count % lanes() != 0) host_.refuse_reply();
    return runs;
  }

  CaseFindings compare_cases(const CaseRange& range) override {
    if (is_python_) return compare_here(range);
    const auto request = protocol::Buffer::of<CaseRange>({&range, 1});
    const auto reply = host_.call({.task = protocol::Task::comparison}, {&request, 1},
                                  (range.count + 2) * sizeof(CaseResult), timeout_);
    if (reply.size() != 3 || reply[0].words().size() != 3) host_.refuse_reply();
    const auto counts = reply[0].words();
    CaseFindings findings{counts[0], counts[1], counts[2], results_in(reply[1]),
                          results_in(reply[2])};
    if (findings.covered == 0 || findings.covered > range.count ||
        findings.samples.size() + findings.differences.size() + findings.unlisted_differences >
            findings.covered)
      host_.refuse_reply();
    return findings;
  }

  [[nodiscard]] bool allows(const CallConditions& conditions) const override {
    return can_flush_to_zero || !conditions.flush_to_zero;
  }

  [[nodiscard]] std::vector<std::string> files() const override {
    return host_.child().loaded_files();
  }
  [[nodiscard]] bool guards_output() const override {
    return host_.guard() != protocol::Guard::none;
  }
  [[nodiscard]] bool has_written_out_of_bounds() const override {
    return host_.guard() == protocol::Guard::broken;
  }

 private:
  static std::vector<CaseResult> results_in(const protocol::Buffer& buffer) {
    const auto words = buffer.words();
    std::vector<CaseResult> results(words.size() / 2);
    for (std::size_t i = 0; i < results.size(); ++i) results[i] = {words[2 * i], words[2 * i + 1]};
    return results;
  }

  /// Python's host makes the operands itself, but has nothing to compare the results with.
  CaseFindings compare_here(const CaseRange& range) {
    constexpr std::size_t batch = 1 << 16;
    const Format& from = range.operation.conversion.from;
    const std::array layout = {static_cast<std::uint64_t>(from.width()),
                               static_cast<std::uint64_t>(from.padding_bits)};
    const auto request = protocol::Buffer::of<std::uint64_t>(layout);
    if (!comparer_) comparer_.emplace(range.operation, batch);
    return comparer_->compare(range, [&](std::span<const void* const> /*in*/, void* out,
                                         std::size_t count, std::uint64_t first) {
      const std::size_t size = count * sizes().out;
      const auto reply = host_.call({.task = protocol::Task::cases, .first = first, .count = count},
                                    {&request, 1}, size, timeout_);
      if (reply.size() != 1 || reply[0].bytes.size() != size) host_.refuse_reply();
      std::memcpy(out, reply[0].bytes.data(), size);
    });
  }

  std::vector<std::uint64_t> words_from(const protocol::Call& call,
                                        std::span<const protocol::Buffer> inputs,
                                        std::uint64_t most_words, std::chrono::seconds timeout) {
    const auto reply = host_.call(call, inputs, most_words * sizeof(std::uint64_t), timeout);
    if (reply.size() != 1) host_.refuse_reply();
    return reply.front().words();
  }

  Host host_;
  std::chrono::seconds timeout_;
  bool is_python_;
  std::optional<CaseComparer> comparer_;
};

}  // namespace

std::unique_ptr<Subject> hosted_converter(const HostCommand& host, const CallShape& shape,
                                          std::chrono::seconds timeout) {
  return std::make_unique<HostedConverter>(host, shape, timeout);
}

}  // namespace halfulp
