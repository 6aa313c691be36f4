#pragma once

#include <string>

#include "judging/judge.hpp"
#include "observations/observation.hpp"
#include "reports/report.hpp"

namespace halfulp {

/// "file:line", then the object and index where there is one: "a.ddl:12 /weights[3,4]".
std::string location_of(const std::string& file, const Place& place);

/// Spells out an observation that did not pass, apart from its location and conversion.
Failure describe_failure(const Conversion& conversion, const Observation& observation,
                         const Judgement& judgement);

}  // namespace halfulp
