#pragma once

// The outcome of a run, as plain data for the writers.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace halfulp {

struct Counts {
  std::uint64_t match = 0;
  std::uint64_t known = 0;
  std::uint64_t unspecified = 0;
  std::uint64_t mismatch = 0;
  std::uint64_t unchecked = 0;
  std::uint64_t weak = 0;  ///< Of those checked, how many had no input.

  [[nodiscard]] std::uint64_t checked() const { return match + known + unspecified + mismatch; }

  Counts& operator+=(const Counts& other);
};

/// A number in a report. What is not known of it is empty.
struct Shown {
  std::string bits;
  std::string value;
  std::string flags;
};

struct Failure {
  std::string location;
  std::string conversion;
  Shown input;
  Shown observed;
  Shown expected;
  std::string reason;
  std::string deviation;  ///< The id, if it fails only because the run is strict.
};

struct Remark {
  std::string location;
  std::string text;
  std::uint64_t count = 0;  ///< Of values, for unchecked ones.
};

/// Lists are capped. Counts never are.
struct FileReport {
  std::string path;
  Counts counts;
  std::vector<Failure> failures;
  std::vector<Remark> errors;
  std::uint64_t error_count = 0;
  std::vector<Remark> unchecked;
  std::vector<std::string> notes;
  std::vector<std::string> stale;  ///< Ids of entries that applied but did not show.
  bool is_skipped = false;         ///< It was in a folder, and is not a capture.
};

struct DeviationCount {
  std::string kind;
  std::string summary;
  std::uint64_t count = 0;
};

enum class Status : std::uint8_t { passed = 0, failed = 1, unusable = 2 };

struct Report {
  bool strict = false;
  std::optional<std::uint64_t> tolerance;
  std::uint64_t largest_distance = 0;  ///< In steps, if a tolerance is set.
  std::vector<FileReport> files;
  std::map<std::string, DeviationCount> deviations;

  [[nodiscard]] Counts totals() const;
  [[nodiscard]] std::uint64_t error_count() const;
  [[nodiscard]] Status status() const;
};

}  // namespace halfulp
