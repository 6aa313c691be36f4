#pragma once

// The tensors' part of the report, and their diagnosis.

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "reports/report.hpp"

namespace halfulp {

/// A table, with a row for each tensor. The lines are not escaped.
std::vector<std::string> tensor_lines(const FileReport& file);

/// Adds "tensors", if there are any.
void add_tensors_json(nlohmann::ordered_json& document, const Report& report);

/// A model, and what it was the best model of.
struct TensorGroup {
  TensorModel model;
  std::vector<const TensorReport*> tensors;
};

struct TensorDiagnosis {
  std::uint64_t explained = 0;
  std::uint64_t of = 0;
  std::vector<TensorGroup> groups;  ///< In the order in which their models first came up.
  Status status = Status::passed;
};

/// It points into `report`.
TensorDiagnosis diagnose_tensors(const Report& report);

std::string tensor_diagnosis_text(const Report& report);
std::string tensor_diagnosis_json(const Report& report);

}  // namespace halfulp
