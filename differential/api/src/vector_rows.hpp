#pragma once

#include <span>
#include <vector>

#include "model/observation.hpp"

namespace halfulp::api {

/// A vector for each input. If `adds_random_edges` and R is drawn from a seed, more follow with the
/// boundary values of R.
std::vector<TestVector> vector_rows(const Keys& keys, std::span<const std::uint64_t> inputs,
                                    bool adds_random_edges);

/// The same for an operation. Throws std::invalid_argument if the keys allow several results.
std::vector<TestVector> vector_rows(const Keys& keys, std::vector<Terms> cases);

}  // namespace halfulp::api
