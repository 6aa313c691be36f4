#pragma once

#include "command.hpp"
#include "converters/routes.hpp"

namespace halfulp::verify {

/// The flags that name a converter under test.
class ConverterOptions {
 public:
  void declare(Options& options);

  /// Throws std::invalid_argument.
  [[nodiscard]] ConverterSpec spec() const;

 private:
  ConverterSpec spec_;
  std::optional<std::uint64_t> timeout_;
};

}  // namespace halfulp::verify
