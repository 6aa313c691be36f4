#pragma once

#include <string_view>

#include "converters/engine.hpp"

namespace halfulp::props {

/// A converter with one of the kinds of fault in corpus/regressions/field-reports.csv, for showing
/// that the properties would catch it. Throws std::out_of_range for an unknown kind.
Engine engine_with_fault(std::string_view kind, const Conversion& conversion);

}  // namespace halfulp::props
