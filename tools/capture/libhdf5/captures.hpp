#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "hdf5.hpp"

namespace halfulp::capture {

/// Stores every code of `types` in STEM.h5, and returns what libhdf5 reads back, as libhdf5 JSON.
std::string capture_decoding(const std::string& stem, const std::vector<FloatType>& types);

/// Has libhdf5 narrow values at every boundary of `types` into STEM.h5, and returns the inputs
/// file.
template <typename Source>
std::string capture_narrowing(const std::string& stem, const std::vector<FloatType>& types);

/// A JSON array of strings, a few to a line, so that a line number is of use in a report.
inline std::string string_array(const std::vector<std::string>& items) {
  constexpr std::size_t per_line = 8;
  std::string text = "[";
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += ',';
    if (i % per_line == 0 && items.size() > per_line) text += "\n   ";
    text.append("\"").append(items[i]).append("\"");
  }
  return text + ']';
}

}  // namespace halfulp::capture
