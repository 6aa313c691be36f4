#pragma once

// Inputs with their results, written in the forms that other tools read.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "model/observation.hpp"

namespace halfulp {

struct VectorLayout {
  enum class Form : std::uint8_t { pairs, testfloat, raw, readmemh };
  enum class Part : std::uint8_t { both, inputs, outputs };

  Form form = Form::pairs;
  Part part = Part::both;  ///< Only raw and readmemh can have one part alone.
  // Further fields. R goes with the inputs, and the other two with the outputs.
  bool has_random = false;
  bool has_flags = false;
  bool has_mask = false;  ///< The bits of the result that a converter must match.

  /// `further` lists fields, with commas between. Throws std::invalid_argument.
  static VectorLayout parse(std::string_view form, std::string_view part,
                            std::string_view further = "");
};

/// Pairs carry a drawn R unasked. In a form that has no R, each vector's index must be its
/// position.
std::string write_vectors(const Setting& setting, std::span<const TestVector> vectors,
                          const VectorLayout& layout = {});

}  // namespace halfulp
