#pragma once

#include "model/diagnosis.hpp"
#include "model/subject.hpp"

namespace halfulp::diagnosis {

/// As diagnose_converter(), for one with several lanes. Each group of lanes that answer alike has a
/// diagnosis, and the first has what concerns them all. The subject is left to the caller.
Findings diagnose_lanes(const Keys& declared, Subject& converter);

}  // namespace halfulp::diagnosis
