#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "format/keys.hpp"
#include "support/message.hpp"

namespace halfulp {

/// The fault of a converter whose results come out in other lanes than their inputs went in.
inline constexpr std::string_view swapped_lanes = "swapped-lanes";

/// How a converter takes and gives its values, where that is not one whole element for another.
struct Wiring {
  std::optional<std::uint64_t> lanes = {};      ///< The values of one call.
  std::optional<std::string> lane_order = {};   ///< Of the result: low-first or high-first.
  std::optional<std::uint64_t> lane_bits = {};  ///< Of a packed lane that is narrower than a byte.
  bool supplies_random = false;                 ///< Each element comes with its R.
  bool ignores_spare_bits = false;

  [[nodiscard]] std::size_t lane_count() const { return lanes.value_or(1); }
  /// Whether a result has more to depend on than its own input.
  [[nodiscard]] bool has_other_operands() const { return lane_count() > 1 || supplies_random; }
  /// `keys`, with a seed if R is to be supplied and they name no source for it.
  [[nodiscard]] Keys with_source_of_random(Keys keys) const {
    if (supplies_random && !keys.has("random") && !keys.has("seed")) keys.set("seed", "1");
    return keys;
  }
  /// Those that state it.
  [[nodiscard]] std::vector<Option> options() const {
    std::vector<Option> all;
    if (lanes) all.push_back({"lanes", std::to_string(*lanes)});
    if (lane_order) all.push_back({"lane-order", lane_order});
    if (lane_bits) all.push_back({"lane-bits", std::to_string(*lane_bits)});
    if (supplies_random) all.push_back({"supply-random"});
    if (ignores_spare_bits) all.push_back({"ignore-spare-bits"});
    return all;
  }
};

}  // namespace halfulp
