// Sends a buffer through a direct kernel, or widens it, computes and narrows, a block at a time.

#include "halfulp/calculator.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <stdexcept>

#include "arithmetic/kernels.hpp"
#include "arithmetic/plan.hpp"
#include "bulk/control_state.hpp"
#include "bulk/kernels.hpp"
#include "format/validity.hpp"
#include "halfulp/arithmetic.hpp"
#include "halfulp/bulk.hpp"
#include "impl/elements.hpp"

namespace halfulp::bulk {
namespace {

/// The part of a batch from element `first` on.
OperandBatch operands_from(const OperandBatch& batch, const Conversion& conversion,
                           std::size_t first) {
  const std::size_t skipped = first * conversion.from.element_size();
  return {batch.a + skipped, batch.b + skipped, batch.c + skipped,
          batch.out + first * conversion.to.element_size(), batch.count - first};
}

void compute_one_by_one(const Operation& operation, const OperandBatch& batch,
                        std::uint64_t first_index) {
  const std::size_t in_size = operation.conversion.from.element_size();
  const std::size_t out_size = operation.conversion.to.element_size();
  for (std::size_t i = 0; i < batch.count; ++i) {
    const Operands operands = {load_element(batch.a, in_size, i), load_element(batch.b, in_size, i),
                               load_element(batch.c, in_size, i)};
    store_element(batch.out, out_size, i, compute(operation, operands, first_index + i).bits);
  }
}

}  // namespace

/// Widening is exact, and the kernel keeps all that the one rounding needs.
class WideRoute {
 public:
  WideRoute(const Operation& operation, const Format& working, ArithmeticKernel kernel)
      : widen_(widening(operation.conversion, working)),
        narrow_(narrowing(operation.conversion, working)),
        kernel_(kernel),
        lane_size_(working.element_size()) {}

  void run(const Operation& operation, const OperandBatch& batch, std::uint64_t first_index) const {
    const int taken = operand_count(operation.op);
    const std::size_t per_block = sizeof(Lanes) / lane_size_;
    alignas(group_size) std::array<Lanes, 3> lanes;
    for (std::size_t done = 0; done < batch.count; done += per_block) {
      const OperandBatch rest = operands_from(batch, operation.conversion, done);
      const std::size_t real = std::min(per_block, rest.count);
      const std::size_t padding = (0 - real) % group_size;
      const auto widened = [&](const std::uint8_t* operand, Lanes& into) {
        widen_.convert(operand, into.data(), real);
        if (padding != 0) std::memset(into.data() + real * lane_size_, 0, padding * lane_size_);
        return into.data();
      };
      std::uint8_t* const a = widened(rest.a, lanes[0]);
      kernel_(operation, {a, taken > 1 ? widened(rest.b, lanes[1]) : a,
                          taken > 2 ? widened(rest.c, lanes[2]) : a, a, real + padding});
      narrow_.convert(a, rest.out, real, first_index + done);
    }
  }

 private:
  /// Three of these stay in the first-level cache.
  using Lanes = std::array<std::uint8_t, 4096>;

  static Conversion widening(const Conversion& whole, const Format& working) {
    const Flush flush = detail::flushes_input(whole.policy) ? Flush::input : Flush::none;
    return {whole.from, working, Rounding::rne, {.flush = flush}};
  }

  static Conversion narrowing(Conversion whole, const Format& working) {
    whole.from = working;
    whole.policy.flush = detail::flushes_output(whole.policy) ? Flush::output : Flush::none;
    return whole;
  }

  Converter widen_;
  Converter narrow_;
  ArithmeticKernel kernel_;
  std::size_t lane_size_;
};

}  // namespace halfulp::bulk

namespace halfulp {

struct Calculator::State {
  explicit State(const Operation& wanted) : operation(wanted) {
    if (operation.op == Op::convert) {
      converter.emplace(operation.conversion);
      return;
    }
    if (bulk::suits_direct_kernel(operation)) {
      direct = bulk::direct_kernel(operation.op, operation.conversion.from);
    }
    if (const auto working = bulk::working_format(operation)) {
      if (const auto kernel = bulk::wide_kernel(operation.op, *working)) {
        wide.emplace(operation, *working, kernel);
      }
    }
  }

  void run(const bulk::OperandBatch& batch, std::uint64_t first_index) const {
    if (converter) {
      converter->convert(batch.a, batch.out, batch.count, first_index);
    } else if (wide) {
      const bulk::OwnControlState state;
      const std::size_t body = direct == nullptr ? 0 : batch.count - batch.count % bulk::group_size;
      if (body != 0) direct(operation, {batch.a, batch.b, batch.c, batch.out, body});
      wide->run(operation, bulk::operands_from(batch, operation.conversion, body),
                first_index + body);
    } else {
      bulk::compute_one_by_one(operation, batch, first_index);
    }
  }

  Operation operation;

 private:
  std::optional<Converter> converter;
  std::optional<bulk::WideRoute> wide;
  bulk::ArithmeticKernel direct = nullptr;
};

Calculator::Calculator(const Operation& operation) {
  require_valid(operation.conversion);
  if (operation.conversion.from.kind == FormatKind::text) {
    throw std::invalid_argument("from=decimal is text, which has no buffer form");
  }
  if (operation.op == Op::dot) {
    throw std::invalid_argument("op=dot takes lists, so it cannot be done element by element");
  }
  state_ = std::make_shared<const State>(operation);
}

const Operation& Calculator::operation() const { return state_->operation; }

void Calculator::compute(const void* a, const void* b, const void* c, void* out, std::size_t n,
                         std::uint64_t first_index) const {
  const int taken = operand_count(state_->operation.op);
  const auto bytes = [](const void* operand) { return static_cast<const std::uint8_t*>(operand); };
  state_->run({bytes(a), bytes(taken > 1 ? b : a), bytes(taken > 2 ? c : a),
               static_cast<std::uint8_t*>(out), n},
              first_index);
}

}  // namespace halfulp
