#pragma once

// What a capture program offers. These headers are C++17 and need only the standard library, so
// that one compiler command builds a program on the machine that has the device.

#include <cstddef>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "layout.hpp"
#include "operation.hpp"
#include "scan.hpp"

namespace halfulp::capture {

using Bytes = std::vector<unsigned char>;

/// The conversion that a function promises, in the words of halfulp's keys.
struct Promise {
  Layout from;
  Layout to;
  std::string round = "rne";
  std::string overflow = "nosat";
};

/// One of the vendor's functions, with its mode arguments chosen.
struct Function {
  std::string name;
  Promise promise;
  std::size_t lanes = 1;
  /// From little-endian elements to the same. Their number is a multiple of `lanes`, and not 0.
  std::function<Bytes(const Bytes&)> convert;
  /// Converts a window of inputs where the function runs. Empty for a source of over 32 bits.
  std::function<Findings(const Window&)> scan = {};

  [[nodiscard]] std::string id() const {
    return name + '/' + promise.from.name + '/' + promise.to.name + '/' + promise.round + '/' +
           promise.overflow;
  }
};

using KeyValues = std::vector<std::pair<std::string, std::string>>;

struct Producer {
  KeyValues provenance;
  std::vector<Function> functions;
  /// These are listed only when they are wanted, since that runs kernels.
  std::function<Operations()> arithmetic = {};
  std::function<Operations()> matrix = {};
};

}  // namespace halfulp::capture
