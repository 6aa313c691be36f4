#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/neighbours.hpp"
#include "model/profile.hpp"
#include "model/report.hpp"

namespace halfulp {

struct Judgement {
  Verdict verdict = Verdict::match;
  std::optional<Result> expected = {};      ///< Nothing if the input is unknown.
  const Deviation* deviation = nullptr;     ///< What made it known.
  std::optional<std::uint64_t> steps = {};  ///< From the expected code, if a tolerance is set.
  std::string reason = {};      ///< For a mismatch that the values alone do not explain.
  bool rests_on_fault = false;  ///< It is known by a model that need not be monotonic.
  std::optional<Neighbours> neighbours = {};  ///< Where the random bits are unknown.
  std::optional<BoundShare> bound = {};       ///< Of a sum of unknown order.
};

}  // namespace halfulp
