#pragma once

// The ways to reach a converter under test.

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "converters/batch.hpp"
#include "halfulp/conversion.hpp"

namespace halfulp {

/// At most one route is named. With none, the converter is halfulp's own.
struct ConverterSpec {
  std::optional<std::string> engine;  ///< Of halfulp's own: bulk or scalar.
  std::optional<std::string> lib;
  std::optional<std::string> symbol;
  std::optional<std::string> cmd;
  std::optional<std::string> text_cmd;
  std::optional<std::string> expr;
  std::vector<std::string> includes;
  std::optional<std::string> cxxflags;
  std::optional<std::string> python;
  std::vector<std::string> imports;

  /// How long foreign code may go without a sign of progress.
  std::chrono::seconds timeout{10};

  [[nodiscard]] bool is_foreign() const { return lib || cmd || text_cmd || expr || python; }

  /// The flags that name it, quoted for a shell.
  [[nodiscard]] std::string flags() const;
};

/// A foreign converter is told only the source's type and the size of the target's elements.
/// Throws std::invalid_argument for flags that do not fit together, and ConverterFailure.
ConverterFactory prepare_converter(const ConverterSpec& spec, const Conversion& conversion);

}  // namespace halfulp
