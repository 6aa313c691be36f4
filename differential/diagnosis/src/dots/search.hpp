#pragma once

#include "model/diagnosis.hpp"
#include "sample.hpp"

namespace halfulp::diagnosis {

/// Finds the matrix unit or the running sum that gives a sample of dot products.
Diagnosis diagnose_dots(const Sample& sample);

}  // namespace halfulp::diagnosis
