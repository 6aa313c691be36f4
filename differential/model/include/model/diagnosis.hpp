#pragma once

// The outcome of a diagnosis, as plain data.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/fault.hpp"
#include "model/observation.hpp"
#include "model/report.hpp"

namespace halfulp::diagnosis {

struct Witness {
  Location location;  ///< Empty for a live converter.
  Number input;
  Number observed;
  Number expected;
};

/// A key that differs from the declared one, or a fault.
struct Cause {
  std::string_view key = {};
  const Fault* fault = nullptr;
  std::string name = {};  ///< Such as "round=rna" or "shift-wraps:32".
  std::string rule = {};

  // Only the first model has these. `expected` is what it would give without this cause.
  std::uint64_t count = 0;
  std::optional<Witness> witness = {};

  /// It is neither a key nor a fault of the library, but a finding on stochastic rounding.
  [[nodiscard]] bool is_statistical() const { return key.empty() && fault == nullptr; }
};

/// An input on which a model and the first one disagree.
struct Separation {
  Number input;
  bool is_after_subnormal = false;
  Number first_gives;
  Number this_gives;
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

/// What a region's wrong outputs have in common.
struct Pattern {
  /// constant, offset, factor, forced-bits, flipped-bits, passed-through or unknown.
  std::string_view name;
  std::string rule;
};

/// Consecutive inputs that gave one wrong output, as an exception in a profile states them.
struct WrongRun {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::uint64_t output = 0;
};

/// For each conversion.
inline constexpr std::size_t most_exceptions = 4096;

/// Why a region's runs do not hold all of its wrong inputs.
enum class Omission : std::uint8_t { none, too_many, no_one_code };

/// A range of inputs that no cause explains. Its ends are wrong, but not all between need be.
struct Region {
  Code first;
  Code last;
  std::uint64_t seen = 0;   ///< Distinct inputs that were seen to be wrong.
  std::uint64_t count = 0;  ///< With those that a converter was not asked, between two such.
  Pattern pattern;
  Witness witness;
  std::vector<WrongRun> runs = {};
  Omission omission = Omission::none;
};

/// One input that gave two outputs.
struct Conflict {
  Number input;
  Number first;
  Number second;
  Location first_location;
  Location second_location;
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
  std::vector<Region> regions;  ///< In the order of bit patterns. None if the source is text.
  std::optional<Conflict> conflict;
  std::string order_witness;  ///< From a live converter: which earlier element matters.
  bool looks_stochastic = false;
  // Where the random bits are unknown.
  std::optional<Fairness> fairness;
  std::uint64_t not_neighbours = 0;

  /// Its function, or any other key of its provenance. Empty if it has none.
  [[nodiscard]] std::string provenance(std::string_view key) const;
  [[nodiscard]] bool is_complete() const { return explained == of; }
  [[nodiscard]] bool depends_on_order() const {
    return conflict || (!models.empty() && models.front().depends_on_order);
  }
};

/// Of one file or live converter.
struct Findings : Remarks {
  Message subject;  ///< The name of the file, or the options that name the converter.
  std::vector<Diagnosis> conversions;
  std::vector<Remark> contradictions;  ///< Of a file. They count as unexplained.

  [[nodiscard]] std::uint64_t explained() const;
  [[nodiscard]] std::uint64_t of() const;
  [[nodiscard]] Status status() const;
};

/// The tensors of a report, grouped by the models that explain them. It points into the report.
struct TensorFindings {
  struct Group {
    TensorModel model;
    std::vector<const TensorReport*> tensors = {};
  };

  explicit TensorFindings(const Report& report);

  std::uint64_t explained = 0;
  std::uint64_t of = 0;
  std::vector<Group> groups;  ///< In the order in which their models first came up.
  Status status = Status::passed;
};

}  // namespace halfulp::diagnosis
