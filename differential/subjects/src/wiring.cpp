#include "wiring.hpp"

#include <algorithm>
#include <utility>

#include "halfulp/detail/layout.hpp"
#include "halfulp/detail/round.hpp"
#include "halfulp/names.hpp"
#include "model/cover.hpp"

namespace halfulp {
namespace {

class WholeCalls : public Subject {
 public:
  WholeCalls(std::unique_ptr<Subject> route, std::optional<Random> random)
      : Subject(route->sizes()), route_(std::move(route)), random_(random) {}

  std::vector<std::uint64_t> convert(std::span<const std::uint64_t> inputs,
                                     std::uint64_t first_index,
                                     const CallConditions& conditions) override {
    if (!random_) return apply({inputs}, first_index, conditions);
    std::vector<std::uint64_t> drawn(inputs.size());
    for (std::size_t i = 0; i < drawn.size(); ++i)
      drawn[i] = detail::random_at(*random_, first_index + i);
    return apply({inputs, drawn}, first_index, conditions);
  }

  std::vector<std::uint64_t> apply(const OperandColumns& operands, std::uint64_t first_index,
                                   const CallConditions& conditions) override {
    const std::size_t count = operands.front().size();
    if (count % lanes() == 0) return route_->apply(operands, first_index, conditions);
    std::vector<std::vector<std::uint64_t>> filled;
    for (const auto& operand : operands)
      filled.emplace_back(operand.begin(), operand.end()).resize(rounded_up(count), operand.back());
    auto outputs = route_->apply({filled.begin(), filled.end()}, first_index, conditions);
    outputs.resize(count);
    return outputs;
  }

  std::vector<OutputRun> convert_range(std::uint32_t first, std::uint64_t count) override {
    // The inputs on either side fill the first and the last call. They wrap around at 2^32.
    std::uint64_t lead = (first + shift_) % lanes();
    const auto start = static_cast<std::uint32_t>(first - lead);
    const std::uint64_t length = rounded_up(lead + count);
    std::vector<OutputRun> runs;
    for (OutputRun run :
         random_ ? runs_with_random(start, length) : route_->convert_range(start, length)) {
      const std::uint64_t dropped = std::min(lead, run.length);
      lead -= dropped;
      run.length = std::min(run.length - dropped, count);
      count -= run.length;
      if (run.length > 0) runs.push_back(run);
    }
    return runs;
  }

  [[nodiscard]] std::size_t lanes() const override { return route_->lanes(); }
  [[nodiscard]] bool takes_random() const override { return random_.has_value(); }
  void shift_lanes(std::size_t shift) override { shift_ = shift; }
  [[nodiscard]] bool allows(const CallConditions& conditions) const override {
    return route_->allows(conditions);
  }
  [[nodiscard]] std::vector<std::string> files() const override { return route_->files(); }
  [[nodiscard]] bool guards_output() const override { return route_->guards_output(); }
  [[nodiscard]] bool has_written_out_of_bounds() const override {
    return route_->has_written_out_of_bounds();
  }

 private:
  [[nodiscard]] std::uint64_t rounded_up(std::uint64_t count) const {
    return (count + lanes() - 1) / lanes() * lanes();
  }

  std::vector<OutputRun> runs_with_random(std::uint32_t first, std::uint64_t count) {
    std::vector<std::uint64_t> inputs(std::min(count, rounded_up(1 << 20)));
    std::vector<std::uint64_t> drawn(inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      inputs[i] = static_cast<std::uint32_t>(first + i);
      drawn[i] = detail::random_at(random_.value_or(Random{}), inputs[i]);
    }
    std::vector<OutputRun> runs;
    for (const std::uint64_t bits : route_->apply({inputs, drawn}, first, {}))
      append_run(runs, {1, bits});
    return runs;
  }

  std::unique_ptr<Subject> route_;
  std::optional<Random> random_;
  std::size_t shift_ = 0;
};

void require_usable_wiring(const ConverterSpec& spec, const Conversion& conversion) {
  constexpr std::uint64_t most_lanes = 64;
  const Wiring& wiring = spec.wiring;
  const auto refuse_if = [](bool condition, std::string_view pattern, auto... options) {
    if (condition) throw UsageError(message(pattern, Option{options}...));
  };
  refuse_if(wiring.lane_count() == 0 || wiring.lane_count() > most_lanes, "{} must be from 1 to 64",
            "lanes");
  refuse_if(!wiring.lanes && (wiring.lane_order || wiring.lane_bits), "{} and {} need {}",
            "lane-order", "lane-bits", "lanes");
  refuse_if(wiring.has_other_operands() && !spec.is_foreign() && !spec.wired_function,
            "{} and {} need a converter in another process, such as {} names", "lanes",
            "supply-random", "expr");
  refuse_if(wiring.supplies_random && !detail::is_stochastic(conversion.round),
            "{} needs {} to be sra, srb or src", "supply-random", "round");
  refuse_if(spec.is_foreign() && conversion.random.seeded && !wiring.supplies_random,
            "a seed draws R by position, which a foreign converter is not told; fix R with {}, or "
            "hand it over with {}",
            "random", "supply-random");
  refuse_if(wiring.lane_bits && conversion.from.width() >= 8 && conversion.to.width() >= 8,
            "{} is for a {} or a {} of fewer than 8 bits", "lane-bits", "from", "to");
}

/// As in PTX, 4-bit lanes share bytes, and 6-bit ones do not.
Port lane_port(const Format& format, const Wiring& wiring) {
  if (format.width() >= 8 || wiring.lane_count() == 1) return {format.element_size()};
  const std::uint64_t bits = wiring.lane_bits.value_or(format.width() == 4 ? 4 : 8);
  if (std::cmp_less(bits, format.width()) || bits > 8)
    throw UsageError(message("for {}, {} must be from {} to 8", format_name(format),
                             Option{"lane-bits"}, std::to_string(format.width())));
  return {1, bits};
}

CallShape operation_shape(const ConverterSpec& spec, const Operation& operation,
                          std::size_t length) {
  const auto& [op, conversion] = operation;
  Wiring unusable = spec.wiring;
  unusable.ignores_spare_bits = false;
  if (const auto options = unusable.options(); !options.empty())
    throw UsageError(message("these apply only to a conversion, not to arithmetic: {}",
                             Invocation{.options = options}));
  if (conversion.random.seeded && (spec.is_foreign() || spec.is_function()))
    throw UsageError(message(
        "a seed draws R by position, which only halfulp's own arithmetic is told; fix R with {}",
        Option{"random"}));
  CallShape shape{.output = {conversion.to.element_size()}, .op = op};
  shape.inputs.assign(op == Op::dot ? 2 * length : static_cast<std::size_t>(operand_count(op)),
                      Port{conversion.from.element_size()});
  if (op == Op::dot) shape.inputs.push_back(shape.output);
  if (spec.wiring.ignores_spare_bits) shape.kept_bits = detail::used_bits(conversion.to);
  return shape;
}

}  // namespace

CallShape call_shape_of(const ConverterSpec& spec, const Operation& operation) {
  const std::size_t length = choose_length(spec.length, operation.op);
  if (operation.op != Op::convert) return operation_shape(spec, operation, length);
  const Conversion& conversion = operation.conversion;
  require_usable_wiring(spec, conversion);
  const Wiring& wiring = spec.wiring;
  const bool reads_buffers = spec.lib || spec.cmd || spec.serve_cmd || spec.wired_function;
  const Port input = lane_port(conversion.from, wiring);
  CallShape shape{{reads_buffers ? input : Port{input.size}},
                  lane_port(conversion.to, wiring),
                  wiring.lane_count()};
  if (wiring.supplies_random) shape.inputs.push_back({conversion.random.bits <= 32 ? 4U : 8U});
  shape.is_high_first = choice_among("low-first high-first", Option{"lane-order"},
                                     wiring.lane_order.value_or("low-first")) == 1;
  if (wiring.ignores_spare_bits) shape.kept_bits = detail::used_bits(conversion.to);
  return shape;
}

std::unique_ptr<Subject> with_whole_calls(std::unique_ptr<Subject> route,
                                          std::optional<Random> random) {
  if (route->lanes() == 1 && !random) return route;
  return std::make_unique<WholeCalls>(std::move(route), random);
}

}  // namespace halfulp
