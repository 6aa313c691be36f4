#include "readers/sweep_report.hpp"

#include <algorithm>
#include <bit>

#include "format/keys.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/names.hpp"
#include "halfulp/text.hpp"
#include "model/values.hpp"
#include "support/json.hpp"
#include "support/schema.hpp"

namespace halfulp {
namespace {

std::uint64_t read_count(const Json& number) {
  return number.located([&] { return parse_random(number.key(), number.scalar()); });
}

std::string read_optional_text(const Json& object, const std::string& key) {
  const Json* text = object.find(key);
  return text == nullptr || text->is(Json::Type::null) ? "" : text->string();
}

Counts read_counts(const Json& summary) {
  const Counts counts{.match = read_count(summary.at("match")),
                      .known = read_count(summary.at("known")),
                      .unspecified = read_count(summary.at("unspecified")),
                      .mismatch = read_count(summary.at("mismatch"))};
  if (counts.checked() != read_count(summary.at("checked")))
    throw summary.error("these counts do not add up");
  return counts;
}

std::size_t read_kind(const Json& name) {
  std::array<const char*, mismatch_kind_count> names = {};
  std::ranges::transform(mismatch_kinds, names.begin(), &MismatchKindText::name);
  return name.choice<std::size_t>(names);
}

Failure read_failure(const Json& entry) {
  const Conversion conversion =
      entry.located([&] { return parse_conversion(entry.at("conversion").string()); });
  const auto number = [&](const char* key, const Format& format) {
    return Number::of(format,
                      entry.located([&] { return parse_bits(format, entry.at(key).string()); }));
  };
  Failure failure{.location = {.object = entry.at("location").string()},
                  .claim = entry.at("conversion").string(),
                  .conversion = conversion,
                  .input = number("input", conversion.from),
                  .observed = entry.at("observed").string() == "x"
                                  ? Number::of("x")
                                  : number("observed", conversion.to),
                  .expected = number("expected", conversion.to),
                  .reason = read_optional_text(entry, "reason"),
                  .deviation = read_optional_text(entry, "deviation")};
  if (const Json* kind = entry.find("kind"))
    failure.kind = static_cast<MismatchKind>(read_kind(*kind));
  return failure;
}

ConversionReport read_conversion(const Json& entry) {
  ConversionReport conversion{.counts = read_counts(entry.at("summary"))};
  for (const Json& kind : entry.at("kinds").items())
    conversion.kinds.at(read_kind(kind.at("kind"))) = read_count(kind.at("count"));
  return conversion;
}

Fairness read_fairness(const Json& entry) {
  const auto number = [&](const char* key) {
    const Json& value = entry.at(key);
    return value.located(
        [&] { return std::bit_cast<double>(convert_text({decimal, f64}, value.scalar()).bits); });
  };
  Fairness fairness{entry.at("subject").string(),
                    read_count(entry.at("values")),
                    number("bias"),
                    number("allowed_bias"),
                    number("least_visible_bias"),
                    entry.at("conclusive").boolean()};
  for (const Json& fault : entry.at("faults").items())
    fairness.faults.push_back({fault.at("name").string(), fault.at("detail").string()});
  return fairness;
}

SweepReport read_sweep_keys(const Json& root) {
  const Json& scope = root.at("sweep");
  SweepReport sweep{.converter = scope.at("converter").string(),
                    .profile = scope.at("profile").string(),
                    .is_complete = scope.at("complete").boolean(),
                    .cover = scope.located([&] { return parse_cover(scope.at("cover").string()); }),
                    .noise_seed = read_count(scope.at("noise_seed")),
                    .shard_count = read_count(scope.at("shard_count")),
                    .shards = {}};
  sweep.build = read_optional_text(scope, "build");
  sweep.profile_checksum = read_optional_text(scope, "profile_checksum");
  if (const Json* count = scope.find("known_by_sample")) sweep.known_by_sample = read_count(*count);
  if (const Json* untried = scope.find("untried_combinations"))
    sweep.has_untried_combinations = untried->boolean();
  if (const Json* versions = scope.find("possible_versions")) {
    auto& possible = sweep.possible_versions.emplace();
    for (const Json& version : versions->items()) possible.insert(version.string());
  }
  for (const Json& shard : scope.at("shards").items()) {
    if (read_count(shard) == 0 || read_count(shard) > sweep.shard_count)
      throw shard.error("there is no such shard");
    sweep.shards.insert(read_count(shard));
  }
  for (const Json& probe : root.at("probes").items()) {
    sweep.probes.push_back({probe.at("probe").choice<Probe::Kind>(Probe::kind_names),
                            probe.at("result").choice<Probe::Result>(Probe::result_names),
                            read_optional_text(probe, "witness")});
  }
  return sweep;
}

}  // namespace

Report read_sweep_report(const std::string& path) {
  TextFile text(path);
  const Json root = Json::read(text);
  require_known_schema(root);
  if (root.find("sweep") == nullptr)
    throw InputError(
        text.name(), root.line(),
        message("this is not a report from '{}'", Invocation{"sweep", {}, {{"json"}}}));
  Report report{.strict = root.at("strict").boolean(),
                .sweep = read_sweep_keys(root),
                .converter_failure = read_optional_text(root, "converter_failure")};
  if (const Json* tolerance = root.find("tolerance")) {
    report.tolerance = read_count(tolerance->at("allowed"));
    report.largest_distance = read_count(tolerance->at("largest_distance"));
  }
  for (const Json& entry : root.at("files").items()) {
    FileReport& file = report.files.emplace_back(entry.at("path").string());
    file.counts = read_counts(entry.at("summary"));
    file.diagnose = read_optional_text(entry, "diagnose");
  }
  if (report.files.empty()) throw root.error("this report holds no conversion");
  const auto file_named = [&](const Json& name) -> FileReport& {
    const auto file = std::ranges::find(report.files, name.string(), &FileReport::path);
    if (file == report.files.end()) throw name.error("the report has no such conversion");
    return *file;
  };
  for (const Json& entry : root.at("failures").items())
    file_named(entry.at("conversion")).failures.push_back(read_failure(entry));
  if (const Json* tests = root.find("stochastic")) {
    for (const Json& entry : tests->items()) {
      FileReport& file = file_named(entry.at("location"));
      file.add_fairness(read_fairness(entry), {file.path});
    }
  }
  for (const Json& entry : root.at("stale").items())
    file_named(entry.at("location")).stale.push_back(entry.at("id").string());
  for (const Json& entry : root.at("conversions").items())
    report.conversions[entry.at("conversion").string()] = read_conversion(entry);
  for (const Json& entry : root.at("deviations").items()) {
    report.deviations[entry.at("id").string()] = {
        entry.at("kind").string(), entry.at("summary").string(), read_count(entry.at("count")),
        read_failure(entry.at("witness"))};
  }
  const Counts stated = read_counts(root.at("summary"));
  if (stated.checked() != report.totals().checked() || stated.mismatch != report.totals().mismatch)
    throw root.at("summary").error("this is not the sum of the report's conversions");
  return report;
}

}  // namespace halfulp
