#include "model/forecast.hpp"

namespace halfulp {
namespace {

/// One version from each range within which nothing in the profile changes.
std::set<Version> distinct_versions(const Profile& profile) {
  std::set<Version> versions = {Version{}};
  const auto add = [&](const Scope& scope) {
    versions.insert(scope.versions.from);
    if (scope.versions.before) versions.insert(*scope.versions.before);
  };
  for (const Deviation& deviation : profile.deviations) add(deviation.scope);
  for (const Convention& convention : profile.conventions) add(convention.scope);
  return versions;
}

Forecast forecast_for(const Profile& profile, const Setting& setting, const Version& version,
                      bool version_is_stated) {
  Forecast forecast{.version = version};
  Keys keys = setting.keys;
  std::vector<const Fault*> faults;
  for (const Deviation& deviation : profile.deviations) {
    if (!deviation.scope.holds(setting, version)) continue;
    if (!deviation.exceptions.empty()) {
      forecast.with_exceptions.push_back(&deviation);
      continue;
    }
    keys = keys.overridden_by(deviation.keys);
    faults.insert(faults.end(), deviation.faults.begin(), deviation.faults.end());
    if (!are_monotonic(faults) || deviation.keys.has("from")) forecast.is_monotonic = false;
    const Conversion conversion = keys.resolve();
    if ((conversion.from.kind == FormatKind::text) != (setting.keys.get("from") == "decimal")) {
      throw std::invalid_argument(deviation.id + " swaps text and bits as the source");
    }
    forecast.steps.push_back({&deviation, FaultModel(conversion, faults),
                              version_is_stated || deviation.scope.versions.is_unbounded()});
    if (deviation.keys.has("negative")) forecast.fixes.insert(oracle::OpenCase::negative);
  }
  for (const Convention& convention : profile.conventions) {
    if (!convention.scope.holds(setting, version)) continue;
    if (convention.nan) forecast.nan = convention.nan;
    forecast.fixes.insert(convention.fixes.begin(), convention.fixes.end());
  }
  return forecast;
}

}  // namespace

std::vector<Forecast> make_forecasts(const Profile& profile, const Setting& setting) {
  const Setting complete{setting.keys.with_defaults(), setting.provenance};
  const auto text = setting.provenance.find("version");
  const auto stated = text == setting.provenance.end() ? std::nullopt : parse_version(text->second);
  std::vector<Forecast> forecasts;
  for (const Version& version : stated ? std::set{*stated} : distinct_versions(profile)) {
    forecasts.push_back(forecast_for(profile, complete, version, stated.has_value()));
  }
  return forecasts;
}

}  // namespace halfulp
