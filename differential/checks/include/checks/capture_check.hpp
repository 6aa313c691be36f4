#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "checks/fairness.hpp"
#include "checks/judge.hpp"
#include "model/observation.hpp"
#include "model/report.hpp"

namespace halfulp {

/// The profile of a producer, or null. It must outlive the check.
using ProfileFinder = std::function<const Profile*(const std::string& producer)>;

/// Has one file's observations judged, and counts the verdicts into a report.
class CaptureCheck : public Sink {
 public:
  CaptureCheck(const std::string& file_name, ProfileFinder find_profile,
               const JudgeOptions& options, Report& report);

  std::unique_ptr<Series> open(const Setting& stated) override;
  void contradiction(const Place& place, const std::string& cause) override;
  void unchecked(const Place& place, std::uint64_t count, const Message& reason) override;
  void error(const InputError& error) override { file_.add_error(error); }
  void note(const Message& text) override { file_.add_note(text); }
  void gap(Gap::Kind kind, const Place& place, const Message& text, std::uint64_t count) override;
  bool ignores(const std::string& object) override;
  void dump_of(const std::string& file) override { dumped_files_.insert(file); }
  void runs_cover(const RunCoverage& coverage) override { file_.coverage = coverage; }

  [[nodiscard]] const std::set<std::string>& dumped_files() const { return dumped_files_; }

  /// Draws the conclusions that need the whole file, and adds it to the report.
  void finish();

 private:
  class JudgedSeries;

  void judge_tallies();
  void suspect_precision(const oracle::Precision& precision);

  ProfileFinder find_profile_;
  const JudgeOptions& options_;
  Report& report_;
  FileReport file_;
  DeviationsSeen evidence_;
  std::set<std::string> dumped_files_;
  std::set<std::string> ignored_;
  std::uint64_t values_in_earlier_files_;
  std::map<std::string, std::pair<Keys, FairnessTally>> tallies_;  // By converter.

  // Mismatches that would go if the file's numbers were printed with a coarser format.
  std::optional<oracle::Precision> suspected_precision_;
  std::uint64_t explained_by_precision_ = 0;
};

}  // namespace halfulp
