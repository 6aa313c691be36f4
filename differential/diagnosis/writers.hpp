#pragma once

#include <string>

#include "diagnosis/diagnosis.hpp"
#include "diagnosis/explanation.hpp"

namespace halfulp::diagnosis {

/// For standard output. The errors are not in it.
std::string findings_text(const Findings& findings);
std::string findings_json(const Findings& findings);

/// A profile under which what the findings explain is known. Throws std::invalid_argument if there
/// is nothing that a profile could state.
std::string profile_json(const Findings& findings);

std::string explanation_text(const Explanation& explanation);
std::string explanation_json(const Explanation& explanation);

}  // namespace halfulp::diagnosis
