#pragma once

// Inputs with their results, written in the forms that other tools read.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "observations/observation.hpp"

namespace halfulp {

struct TestVector {
  std::uint64_t input = 0;
  Result result = {};
  std::uint64_t index = 0;  ///< The position that a seed draws R for.
};

struct VectorLayout {
  enum class Form : std::uint8_t { pairs, testfloat, raw, readmemh };
  enum class Part : std::uint8_t { both, inputs, outputs };

  Form form = Form::pairs;
  Part part = Part::both;  ///< Only raw and readmemh can have one part alone.

  /// Throws std::invalid_argument.
  static VectorLayout parse(std::string_view form, std::string_view part);
};

/// Only pairs carry R, so in the other forms each vector's index must be its position.
std::string write_vectors(const Setting& setting, std::span<const TestVector> vectors,
                          const VectorLayout& layout = {});

}  // namespace halfulp
