#pragma once

// The outcome of a diagnosis, as plain data for the writers.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "faults/fault.hpp"
#include "observations/observation.hpp"
#include "reports/report.hpp"

namespace halfulp::diagnosis {

struct Witness {
  std::string location;  ///< Empty for a live converter.
  Shown input;
  Shown observed;
  Shown expected;
};

/// A key that differs from the declared one, or a fault.
struct Cause {
  std::string_view key;
  const Fault* fault = nullptr;
  std::string name;  ///< Such as "round=rna" or "shift-wraps:32".
  std::string rule;

  // Only the first model has these. `expected` is what it would give without this cause.
  std::uint64_t count = 0;
  std::optional<Witness> witness = {};
};

/// An input on which a model and the first one disagree.
struct Separation {
  Shown input;
  bool is_after_subnormal = false;
  Shown first_gives;
  Shown this_gives;
};

struct FittedModel {
  Keys keys;  ///< With every default filled in.
  std::vector<Cause> causes;
  bool depends_on_order = false;
  std::optional<Separation> separation = {};
};

struct RemainderGroup {
  std::string kind;
  std::uint64_t count = 0;
  Witness witness;
};

/// One input that gave two outputs.
struct Conflict {
  Shown input;
  Shown first;
  Shown second;
  std::string first_location;
  std::string second_location;
};

/// Of one declared conversion.
struct Diagnosis {
  Setting declared;
  std::uint64_t explained = 0;
  std::uint64_t of = 0;  ///< None, if the rows only repeat values that are counted elsewhere.
  std::uint64_t unspecified = 0;  ///< Of those explained.
  std::uint64_t confirmed = 0;    ///< Of those explained, how many the search never looked at.

  /// All that fit, simplest first. Failing that, the closest, or none.
  std::vector<FittedModel> models;
  std::vector<RemainderGroup> remainder;
  std::optional<Conflict> conflict;
  std::string order_witness;  ///< From a live converter: which earlier element matters.
  bool looks_stochastic = false;

  [[nodiscard]] bool is_complete() const { return explained == of; }
  [[nodiscard]] bool depends_on_order() const {
    return conflict || (!models.empty() && models.front().depends_on_order);
  }
};

/// Of one file or live converter.
struct Findings {
  std::string subject;
  std::vector<Diagnosis> conversions;
  std::vector<Remark> contradictions;  ///< Of a file. They count as unexplained.
  std::vector<Remark> errors;
  std::vector<std::string> notes;

  [[nodiscard]] std::uint64_t explained() const;
  [[nodiscard]] std::uint64_t of() const;
  [[nodiscard]] Status status() const;
};

}  // namespace halfulp::diagnosis
