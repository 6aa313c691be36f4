#pragma once

// From a stream of single values to the calls that a converter takes.

#include <memory>

#include "halfulp/operation.hpp"
#include "model/converter_spec.hpp"
#include "subjects/call_shape.hpp"

namespace halfulp {

/// Throws UsageError if the wiring does not fit the converter or the operation.
CallShape call_shape_of(const ConverterSpec& spec, const Operation& operation);

/// A subject for any number of inputs, which fills up the calls of `route` and draws their R.
std::unique_ptr<Subject> with_whole_calls(std::unique_ptr<Subject> route,
                                          std::optional<Random> random);

}  // namespace halfulp
