#pragma once

#include <cstdint>
#include <vector>

#include "model/fairness.hpp"
#include "model/observation.hpp"
#include "model/subject.hpp"

namespace halfulp {

struct FairnessTrial {
  Fairness fairness;
  std::vector<Observation> strays;  ///< For each input, the first result that is not a neighbour.
  std::vector<std::uint64_t> inputs;
  std::vector<std::uint64_t> outputs;
};

/// Asks a converter some thousands of inexact inputs, many times each and at random positions.
/// Throws ConverterFailure.
FairnessTrial try_fairness(Subject& converter, const Keys& keys, std::uint64_t noise_seed);

}  // namespace halfulp
