#pragma once

#include "diagnosis/diagnosis.hpp"
#include "diagnosis/fitter.hpp"

namespace halfulp::diagnosis {

/// Spells out what `fitter` found in `sample`: the counts, the witnesses and the remainder.
Diagnosis gather_evidence(const Sample& sample, Fitter& fitter, const Fit& fit);

}  // namespace halfulp::diagnosis
