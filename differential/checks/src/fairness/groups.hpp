#pragma once

// The groups of values that must each be rounded fairly.

#include <span>
#include <string>
#include <vector>

#include "checks/fairness.hpp"

namespace halfulp {

struct ShareGroup {
  enum class Kind : std::uint8_t { by_value, by_fraction, tail, by_position };

  std::string name;  ///< Such as "negative values".
  std::vector<Share> shares;
  Kind kind = Kind::by_value;
};

Share sum_of(std::span<const Share> shares);

/// Those that are not empty. The first holds every value.
std::vector<ShareGroup> groups_of(const FairnessTally& tally);

}  // namespace halfulp
