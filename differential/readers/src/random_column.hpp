#pragma once

#include <cstdint>
#include <string_view>

#include "model/observation.hpp"

namespace halfulp {

/// The `random` column of a pairs file. It is decimal beside columns of hex, so this watches for a
/// file that meant it to be hex too.
class RandomColumn {
 public:
  /// R for `row`, which has all else. Throws std::invalid_argument.
  std::uint64_t read(std::string_view cell, const Conversion& conversion, const Observation& row);

  /// Gives a note if hex would have fitted.
  void finish(Sink& sink) const;

 private:
  void weigh(std::string_view cell, const Conversion& conversion, const Observation& row);

  bool fits_as_hex_ = true;
  std::uint64_t failing_as_decimal_ = 0;
};

}  // namespace halfulp
