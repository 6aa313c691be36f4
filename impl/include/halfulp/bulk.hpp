#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "halfulp/catalogue.hpp"
#include "halfulp/conversion.hpp"

namespace halfulp {

/// Converts buffers, with the best vector instructions that this CPU has. It gives the scalar
/// converter's bits, is cheap to copy, and may be used from many threads at once.
///
/// Elements are bit patterns of Format::element_size() bytes, in the host's byte order, at any
/// alignment. `in` and `out` must not overlap, except that they may be the same buffer when the
/// target's elements are no larger than the source's.
class HALFULP_API Converter {
 public:
  /// Throws std::invalid_argument for an impossible conversion, or one from text.
  explicit Converter(const Conversion& conversion);

  [[nodiscard]] const Conversion& conversion() const;

  /// `first_index` is the position of in[0] in the whole job. A seeded stochastic conversion draws
  /// R from each element's position, so its results do not depend on how the job is split.
  void convert(const void* in, void* out, std::size_t count, std::uint64_t first_index = 0) const;

  /// Takes each element's R from the low N bits of an element of `random`, whose size is the
  /// smallest of 1, 2, 4 or 8 bytes that holds N bits.
  void convert_with_random(const void* in, void* out, std::size_t count, const void* random) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace halfulp
