#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "halfulp/catalogue.hpp"
#include "halfulp/operation.hpp"

namespace halfulp {

/// Does arithmetic on buffers, element by element, with the best vector instructions that this CPU
/// has. It gives the bits of the scalar compute() whatever the host's floating-point state, is
/// cheap to copy, and may be used from many threads at once.
///
/// Elements are laid out as for Converter. `out` must not overlap an operand, except that it may
/// be the same buffer when the result's elements are no larger than the operands'.
class HALFULP_API Calculator {
 public:
  /// Throws std::invalid_argument for an impossible conversion, one from text, or Op::dot.
  explicit Calculator(const Operation& operation);

  [[nodiscard]] const Operation& operation() const;

  /// Operands that the operation does not take are not read, and may be null. `first_index` is the
  /// position of out[0] in the whole job, from which a seeded stochastic rounding draws R.
  void compute(const void* a, const void* b, const void* c, void* out, std::size_t n,
               std::uint64_t first_index = 0) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace halfulp
