#include "arithmetic/plan.hpp"

#include <algorithm>

#include "halfulp/catalogue.hpp"
#include "halfulp/detail/layout.hpp"
#include "halfulp/detail/operate.hpp"

namespace halfulp::bulk {
namespace {

/// The bits that the working format needs, for operands of p bits. The target's rounding changes
/// only at numbers of k bits, and a wide result must be on the same side of each as the exact one.
int working_precision(const Operation& operation) {
  const int p = operation.conversion.from.mantissa_bits + 1;
  const int k = detail::deciding_bits(operation.conversion);
  switch (operation.op) {
    // A product is exact.
    case Op::mul: return 2 * p;
    // If t has k bits and a - t * b is not 0, it is over 2^-(p + k) of a. So rounding a / b cannot
    // reach t. The same goes for a - t * t and a square root.
    case Op::div: return p + k + 1;
    case Op::sqrt: return std::max(p, 2 * k) + 2;
    // A sum is rounded to odd, which takes one more bit.
    case Op::fma: return std::max(2 * p, k + 1);
    default: return std::max(p, k + 1);
  }
}

/// No operand or result, nor the error of a sum, lies more binades from 1 than this.
int working_reach(const Operation& operation) {
  const Format& from = operation.conversion.from;
  const int reach = detail::is_float(from)
                        ? std::max(from.mantissa_bits - detail::min_exponent(from),
                                   detail::max_exponent(from) + 1)
                        : from.width();
  const Op op = operation.op;
  return (op == Op::mul || op == Op::div || op == Op::fma ? 2 * reach : reach) + 2;
}

}  // namespace

std::optional<Format> working_format(const Operation& operation) {
  for (const Format& wide : {f32, f64}) {
    if (working_precision(operation) <= wide.mantissa_bits + 1 &&
        working_reach(operation) <= -detail::min_exponent(wide)) {
      return wide;
    }
  }
  return std::nullopt;
}

bool suits_direct_kernel(const Operation& operation) {
  const Conversion& conversion = operation.conversion;
  const Policy& policy = conversion.policy;
  return (conversion.from == f16 || conversion.from == bf16) && conversion.to == conversion.from &&
         conversion.round == Rounding::rne && policy.flush == Flush::none &&
         policy.overflow != OnOverflow::max && policy.infinity != OnInfinity::max;
}

}  // namespace halfulp::bulk
