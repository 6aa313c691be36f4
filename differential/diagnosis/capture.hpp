#pragma once

#include <string>

#include "diagnosis/diagnosis.hpp"
#include "readers/read_options.hpp"

namespace halfulp::diagnosis {

/// Diagnoses each conversion in a file. "-" is standard input. Bad input is among the findings.
Findings diagnose_capture(const std::string& path, ReadOptions options);

}  // namespace halfulp::diagnosis
