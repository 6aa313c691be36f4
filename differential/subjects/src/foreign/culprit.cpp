#include "foreign/culprit.hpp"

#include <fmt/core.h>

#include <optional>

#include "foreign/foreign.hpp"

namespace halfulp {
namespace {

class CulpritSearch : public OperandSubject {
 public:
  CulpritSearch(ForeignStarter start, const CallShape& shape, std::chrono::seconds timeout,
                std::vector<std::string> named_files)
      : OperandSubject(shape),
        inner_(start(timeout)),
        start_(std::move(start)),
        timeout_(timeout),
        named_files_(std::move(named_files)) {}

  std::vector<std::uint64_t> apply(const OperandColumns& operands, std::uint64_t first_index,
                                   const CallConditions& conditions) override {
    try {
      return inner_->apply(operands, first_index, conditions);
    } catch (const ConverterFailure& failure) {
      const auto at = search(failure, operands.front().size(),
                             [&](Subject& fresh, std::uint64_t begin, std::uint64_t end) {
                               fresh.apply(slice_of(operands, begin, end - begin),
                                           first_index + begin, conditions);
                             });
      rethrow(failure, at ? slice_of(operands, *at, lanes()) : OperandColumns(), conditions);
    }
  }

  std::vector<OutputRun> convert_range(std::uint32_t first, std::uint64_t count) override {
    try {
      return inner_->convert_range(first, count);
    } catch (const ConverterFailure& failure) {
      const auto at =
          search(failure, count, [&](Subject& fresh, std::uint64_t begin, std::uint64_t end) {
            while (begin < end) {
              for (const OutputRun& run :
                   fresh.convert_range(static_cast<std::uint32_t>(first + begin), end - begin))
                begin += run.length;
            }
          });
      if (!at) rethrow(failure, {}, {});
      std::vector<std::uint64_t> call(lanes());
      for (std::size_t lane = 0; lane < lanes(); ++lane)
        call[lane] = static_cast<std::uint32_t>(first + *at + lane);
      rethrow(failure, {call}, {});
    }
  }

  CaseFindings compare_cases(const CaseRange& range) override {
    try {
      return inner_->compare_cases(range);
    } catch (const ConverterFailure& failure) {
      const auto at =
          search(failure, range.count, [&](Subject& fresh, std::uint64_t begin, std::uint64_t end) {
            for (CaseRange part = range; begin < end; begin += fresh.compare_cases(part).covered) {
              part.first = range.first + begin;
              part.count = end - begin;
            }
          });
      if (!at) rethrow(failure, {}, {});
      const auto [a, b, c] = case_at(range.operation, range.first + *at).operands;
      OperandColumns call = {{&a, 1}, {&b, 1}, {&c, 1}};
      call.resize(shape().inputs.size());
      rethrow(failure, call, {});
    }
  }

  [[nodiscard]] bool allows(const CallConditions& conditions) const override {
    return inner_->allows(conditions);
  }
  [[nodiscard]] std::vector<std::string> files() const override {
    std::vector<std::string> all = inner_->files();
    all.insert(all.begin(), named_files_.begin(), named_files_.end());
    return all;
  }
  [[nodiscard]] bool guards_output() const override { return inner_->guards_output(); }
  [[nodiscard]] bool has_written_out_of_bounds() const override {
    return inner_->has_written_out_of_bounds();
  }

 private:
  /// The position of the first element of a call that fails alone.
  template <typename Attempt>
  std::optional<std::uint64_t> search(const ConverterFailure& failure, std::uint64_t count,
                                      const Attempt& attempt) {
    const auto call = find_culprit(
        count / lanes(), [&] { return start_(timeout_for_search(failure, timeout_)); },
        [&](Subject& fresh, std::uint64_t begin, std::uint64_t end) {
          attempt(fresh, begin * lanes(), end * lanes());
        });
    return call ? std::optional(*call * lanes()) : std::nullopt;
  }

  [[nodiscard]] std::string_view heading_of(std::size_t operand) const {
    if (shape().op == Op::convert) return operand == 0 ? "on input" : ", with R";
    if (shape().op != Op::dot) return operand == 0 ? "on operands" : "";
    const std::size_t length = shape().inputs.size() / 2;
    if (operand % length != 0) return "";
    return std::array{"on a", ", b", ", c"}.at(operand / length);
  }

  /// `call` is empty if none was found.
  [[noreturn]] void rethrow(const ConverterFailure& failure, const OperandColumns& call,
                            const CallConditions& conditions) const {
    std::string context;
    for (std::size_t i = 0; i < call.size(); ++i) {
      context += heading_of(i);
      for (const std::uint64_t bits : call[i])
        context += fmt::format(" 0x{:0{}x}", bits, 2 * shape().inputs.at(i).size);
    }
    if (!call.empty()) context += ", ";
    if (conditions.batch_length != 0)
      context += fmt::format("in batches of {}, ", conditions.batch_length);
    if (conditions.input_offset + conditions.output_offset != 0)
      context += fmt::format("with the input {} and the output {} elements past a cache line, ",
                             conditions.input_offset, conditions.output_offset);
    if (conditions.rounding != HostRounding::nearest)
      context += "under another host rounding mode, ";
    if (conditions.flush_to_zero) context += "under FTZ and DAZ, ";
    throw ConverterFailure(message("{}{}", context, failure.cause()));
  }

  std::unique_ptr<Subject> inner_;
  ForeignStarter start_;
  std::chrono::seconds timeout_;
  std::vector<std::string> named_files_;
};

}  // namespace

std::unique_ptr<Subject> with_culprit_search(const ForeignStarter& start, const CallShape& shape,
                                             std::chrono::seconds timeout,
                                             const std::vector<std::string>& named_files) {
  return std::make_unique<CulpritSearch>(start, shape, timeout, named_files);
}

}  // namespace halfulp
