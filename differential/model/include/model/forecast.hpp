#pragma once

#include <optional>
#include <set>
#include <vector>

#include "model/fault_model.hpp"
#include "model/observation.hpp"
#include "model/profile.hpp"

namespace halfulp {

/// What a profile says that one version of its producer does in one setting.
struct Forecast {
  struct Step {
    const Deviation* deviation;
    FaultModel
        model;  ///< With this deviation and all before it, so the last is the whole producer.
    bool surely_applies;  ///< False if that depends on a version which the capture does not give.
  };

  Version version;
  std::vector<Step> steps;
  std::vector<const Deviation*> with_exceptions;
  /// Its model reads the source as declared, and its faults, if any, are_monotonic().
  bool is_monotonic = true;
  std::optional<NanBits> nan;
  std::set<oracle::OpenCase> fixes;
};

/// One forecast if the setting has a version, and otherwise one for each range of versions that the
/// profile tells apart. Throws std::invalid_argument if an entry makes an impossible conversion.
std::vector<Forecast> make_forecasts(const Profile& profile, const Setting& setting);

}  // namespace halfulp
