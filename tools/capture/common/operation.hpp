#pragma once

// A function of several operands: arithmetic, or a dot product.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "layout.hpp"

namespace halfulp::capture {

/// Codes without their padding.
using Codes = std::vector<std::uint64_t>;

/// In a dot product, `a` and `b` have a code for each product. Otherwise they have one.
struct Operands {
  Codes a;
  Codes b;
  std::uint64_t c = 0;
};

using OperandRows = std::vector<Operands>;

struct Operation {
  std::string name;
  std::string op;
  Layout from;
  Layout to;
  /// Gives a code for each row.
  std::function<Codes(const OperandRows&)> compute;
  /// For a dot product: their number, and the matrix unit if halfulp has a model of it.
  std::size_t products = 1;
  std::string unit = {};
};

using Operations = std::vector<Operation>;

}  // namespace halfulp::capture
