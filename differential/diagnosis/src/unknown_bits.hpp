#pragma once

// What a diagnosis says of stochastic rounding whose random bits are unknown.

#include "model/diagnosis.hpp"
#include "sample.hpp"

namespace halfulp::diagnosis {

Fairness fairness_of(const Sample& sample);

/// Makes its faults causes in the first model, and counts the results that are not a neighbour.
void add_fairness(Diagnosis& diagnosis, const Sample& sample, Fairness fairness);

}  // namespace halfulp::diagnosis
