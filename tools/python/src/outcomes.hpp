#pragma once

#include <variant>

#include "model/diagnosis.hpp"

namespace halfulp::python {

/// Tensors are diagnosed in a report.
struct Diagnosed {
  std::variant<diagnosis::Findings, Report> findings;
};

}  // namespace halfulp::python
