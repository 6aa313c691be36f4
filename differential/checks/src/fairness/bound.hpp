#pragma once

#include <span>

#include "checks/fairness.hpp"

namespace halfulp {

/// Minus the logarithm of Chernoff's bound on the chance that fair rounding sends `ups` of these
/// values up, or a number further from what is expected on that side. Fair rounding takes each
/// value independently, with a chance within `allowance` of its fraction.
double surprise_at(double ups, std::span<const Share> shares, double allowance);

}  // namespace halfulp
