#pragma once

// The outcome of a check, as plain data.

#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "halfulp/conversion.hpp"
#include "model/cover.hpp"
#include "model/fairness.hpp"
#include "model/gap.hpp"
#include "model/mismatch_kind.hpp"
#include "model/number.hpp"
#include "model/observation.hpp"
#include "support/errors.hpp"

namespace halfulp {

// Lists are capped, so that a report does not grow with a damaged file. Counts never are.
inline constexpr std::size_t most_failures = 100;  ///< Of a file, besides the first of each kind.
inline constexpr std::size_t most_remarks = 20;

enum class Verdict : std::uint8_t { match, known, unspecified, mismatch };

struct Counts {
  std::uint64_t match = 0;
  std::uint64_t known = 0;
  std::uint64_t unspecified = 0;
  std::uint64_t mismatch = 0;
  std::uint64_t unchecked = 0;
  std::uint64_t weak = 0;  ///< Of those checked, how many had no input.

  [[nodiscard]] std::uint64_t checked() const { return match + known + unspecified + mismatch; }
  std::uint64_t& operator[](Verdict verdict);
  Counts& operator+=(const Counts& other);
  friend bool operator==(const Counts&, const Counts&) = default;
};

struct Failure {
  Location location;
  std::string claim;                          ///< As keys, such as "from=f32 to=f16".
  std::optional<Conversion> conversion = {};  ///< If the claim is one from input to output.
  Number input = {};
  Number observed = {};
  Number expected = {};
  std::string reason = {};
  std::string deviation = {};  ///< The id, if it is a known deviation.
  MismatchKind kind = MismatchKind::other;
};

/// How the bound on a sum of unknown order compares with a usual one of its terms, and with their
/// usual sum if they have random signs.
enum class BoundWidth : std::uint8_t { narrow, hides_a_term, hides_the_sum };

/// How much of that bound a result used.
struct BoundShare {
  /// Stands for infinity, which JSON lacks.
  static constexpr double past_any = std::numeric_limits<double>::max();

  double share = 0;
  BoundWidth width = BoundWidth::narrow;
};

struct BoundUse {
  double share = 0;  ///< The largest.
  Failure worst;     ///< The result with that share, which may well be right.
};

struct Remark {
  Location location;
  Message text;
  std::uint64_t count = 0;  ///< Of values, for unchecked ones.
};

/// What came up in a file besides its values.
struct Remarks {
  std::vector<Remark> errors = {};
  std::uint64_t error_count = 0;
  std::vector<Message> notes = {};

  void add_error(const InputError& error);
  /// Each note is kept once.
  void add_note(const Message& note);
};

/// How a tensor could have been made, by the names of its rules. What does not apply is empty.
struct TensorModel {
  std::string to;
  std::string round;
  std::string overflow;
  std::string scale;
  std::string tensor_scale;  ///< "given", if it is not the one that the tensor itself gives.
  std::string recipe;
  std::string packing;
  std::vector<std::string> faults;  ///< Each is NAME or NAME:FORM.

  /// Such as "to=mxfp4 scale=floor packing=low-first". It leaves out faults and default rounding.
  [[nodiscard]] std::string keys() const;
  friend bool operator==(const TensorModel&, const TensorModel&) = default;
};

/// Where a tensor's recipe came from.
enum class ClaimSource : std::uint8_t { flags, config, identified };
inline constexpr auto claim_source_names =
    std::to_array<const char*>({"flags", "config", "identified"});

struct TensorReport {
  std::string name;
  std::string from = {};
  std::string layout = {};
  Message reason = {};  ///< Why its values were not compared. `counts` may still hold mismatches.
  bool has_error = false;
  Counts counts = {};  ///< A wrong scale is a mismatch. A right one is not counted.
  std::uint64_t values = 0;
  std::uint64_t scales = 0;
  std::uint64_t trusted_scales = 0;  ///< They are among the unchecked in `counts`.
  ClaimSource claim = ClaimSource::identified;
  std::string declared_in = {};  ///< The config or metadata that describes it, if any does.
  TensorModel judged_by = {};
  std::string departure = {};  ///< How a tool's recipe differs from the exact rule, if it does.

  // The tensor as a loader decodes it, against the finite values of its original.
  std::uint64_t clipped = 0;
  std::uint64_t zeroed = 0;
  double largest_error = 0;
  std::string largest_error_at = {};
  double relative_error = 0;  ///< RMS. It is infinite if a value decodes to NaN or infinity.
  std::optional<double> error_limit = {};  ///< Going over it is one mismatch.

  /// Where its mismatches lie, such as "rows 3 to 7, in 12 of 640 blocks".
  std::string extent = {};
  /// The models that leave least unexplained, faulty ones included, simplest first.
  std::vector<TensorModel> models = {};
  std::string fault_detail = {};  ///< The first model's numbers, such as "each scale is 2 too low".
  std::uint64_t unexplained = 0;
};

/// A capture, a tensor file, or one conversion of a sweep.
struct FileReport : Remarks {
  explicit FileReport(std::string file_path) : path(std::move(file_path)) {}

  std::string path;
  std::string part_of;  ///< The folder of the checkpoint that it is a shard of, if that was named.
  Counts counts;
  std::vector<Failure> failures;
  std::vector<Remark> unchecked;
  std::vector<std::string> stale;  ///< Ids of profile entries that applied but did not show.
  Message diagnose;                ///< What to run to learn why it has mismatches.
  bool is_skipped = false;         ///< It was not read.
  bool may_be_old_report = false;  ///< Only such a file may be replaced by this run's report.
  std::vector<TensorReport> tensors;
  std::map<std::string, std::set<std::string>> provenance;  ///< The values of each key.
  std::string filed_as;                                     ///< Its new path in a corpus.
  std::vector<Location> ignored;        ///< The file itself, or objects or tensors in it.
  bool is_beside_weak_dump = false;     ///< It is an inputs file that such a dump may have lacked.
  std::optional<RunCoverage> coverage;  ///< If it is a file of runs.
  std::vector<Fairness> fairness;  ///< Of each conversion or tensor whose random bits are unknown.

  /// Whether it has runs that hold every input, and all of them were checked.
  [[nodiscard]] bool is_exhaustive() const;
  /// Gives it a note too. Unchecked and weakly checked values go into `counts` instead.
  void add_gap(const Gap& gap);
  /// The first few of each kind, those in `counts` included.
  [[nodiscard]] std::vector<Gap> gaps() const;
  /// Lists a test of fairness. Too small a sample is a gap. Returns the mismatch, if it is one.
  std::optional<Failure> add_fairness(const Fairness& tested, const Location& location);
  [[nodiscard]] std::uint64_t gap_count(Gap::Kind kind) const;

 private:
  std::vector<Gap> gaps_;
  std::array<std::uint64_t, Gap::kinds.size()> gap_counts_ = {};
};

struct DeviationCount {
  std::string kind;
  std::string summary;
  std::uint64_t count = 0;
  Failure witness = {};
};

/// The inputs of one sign from 2^exponent up to twice that, or one class of special inputs.
struct Binade {
  static constexpr int zero = -1'000'000;
  static constexpr int infinity = 1'000'000;
  static constexpr int nan = infinity + 1;

  bool negative = false;
  int exponent = zero;

  friend auto operator<=>(const Binade&, const Binade&) = default;
};

struct ConversionReport {
  std::optional<Conversion> conversion;  ///< Nothing if it sums several, or was read from a file.
  Counts counts;
  std::array<std::uint64_t, mismatch_kind_count> kinds = {};
  std::map<Binade, Counts> differences;  ///< Only mismatches and known deviations are counted.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> samples;  ///< Inputs and outputs, for plots.
};

/// Whether a converter's results change with something other than its input.
struct Probe {
  enum class Kind : std::uint8_t {
    repetition,
    order,
    batch_length,
    alignment,
    host_rounding,
    flush_to_zero,
    output_guard,
    lanes
  };
  enum class Result : std::uint8_t { not_probed, independent, dependent };
  // As reports store them.
  static constexpr auto kind_names =
      std::to_array<const char*>({"repetition", "order", "batch-length", "alignment",
                                  "host-rounding", "flush-to-zero", "output-guard", "lanes"});
  static constexpr auto result_names =
      std::to_array<const char*>({"not-probed", "independent", "dependent"});

  Kind kind;
  Result result = Result::not_probed;
  std::string witness = {};  ///< A sentence.

  [[nodiscard]] std::string name() const { return kind_names.at(static_cast<std::size_t>(kind)); }
  [[nodiscard]] const char* result_name() const {
    return result_names.at(static_cast<std::size_t>(result));
  }
  /// C lets a conversion follow the floating-point environment, so only a strict run fails on that.
  [[nodiscard]] bool fails(bool strict) const {
    return result == Result::dependent &&
           (strict || (kind != Kind::host_rounding && kind != Kind::flush_to_zero));
  }
};

struct SweepReport {
  Message converter = {};    ///< The options that name it. It is empty for halfulp's own.
  std::string profile = {};  ///< Its name, and the provenance that chose its entries.
  bool is_complete = true;   ///< False if the converter failed before the last input.
  Cover cover = Cover::all;
  std::uint64_t noise_seed = 0;
  std::uint64_t shard_count = 1;
  std::set<std::uint64_t> shards = {1};  ///< Those that were run, from 1.
  std::vector<Probe> probes = {};
  /// Checksums of the files that a foreign converter ran from, and of its answers to the probes.
  std::string build = {};
  std::string profile_checksum = {};
  /// Inputs that count as known because a fault of the profile predicted their neighbours.
  std::uint64_t known_by_sample = 0;
  /// A call has several lanes or random bits, and not all of their values were tried together.
  bool has_untried_combinations = false;
  /// If no version was stated: those of the profile's that explain every input so far.
  std::optional<std::set<std::string>> possible_versions = {};

  [[nodiscard]] bool fits_no_version() const {
    return possible_versions && possible_versions->empty();
  }
};

enum class Status : std::uint8_t { passed = 0, failed = 1, unusable = 2, converter_failed = 3 };

struct Report {
  bool strict = false;
  bool wants_complete = false;
  IgnorePatterns ignore = {};
  std::optional<IgnorePatterns> only = {};  ///< Tensors that match none of these are ignored too.
  std::optional<std::uint64_t> tolerance;
  std::uint64_t largest_distance = 0;  ///< In steps, if a tolerance is set.
  std::optional<BoundUse> bound;
  std::size_t samples_wanted = 0;  ///< How many more observations to keep for plots.
  std::vector<FileReport> files;
  std::map<std::string, DeviationCount> deviations;
  std::map<std::string, ConversionReport> conversions;  ///< By their keys.
  std::optional<SweepReport> sweep;
  Message converter_failure;        ///< It may have several lines.
  Status writing = Status::passed;  ///< Of the files that the run was to write.

  [[nodiscard]] Counts totals() const;
  [[nodiscard]] std::uint64_t error_count() const;
  [[nodiscard]] std::uint64_t gap_count(Gap::Kind kind) const;
  /// Whether everything was checked in full, apart from what was ignored. It may still be wrong.
  [[nodiscard]] bool is_complete() const;
  /// Whether gaps of this kind in `file` would fail the run.
  [[nodiscard]] bool objects_to(Gap::Kind kind, const FileReport& file) const;
  /// Whether a file's verdicts or gaps fail the run.
  [[nodiscard]] bool fails(const FileReport& file) const;
  [[nodiscard]] Status status() const;
  [[nodiscard]] std::size_t fairness_tests() const;
  [[nodiscard]] bool has_runs() const;
  /// Whether it is a whole sweep of every input, or every file has runs that hold them all.
  [[nodiscard]] bool is_exhaustive() const;
  [[nodiscard]] std::span<const Probe> probes() const {
    return sweep ? sweep->probes : std::span<const Probe>();
  }

  /// Lists a file that was passed over. That leaves a gap, unless it is not data.
  FileReport& skip(const std::string& path, const Message& cause, std::optional<Gap::Kind> gap);
  /// Lists a file or folder as ignored, if it is to be.
  bool ignores_file(const std::string& path);
  /// Adds the findings of another part of the same sweep. The result does not depend on how the
  /// inputs were split.
  void add_sweep(const Report& part);
};

}  // namespace halfulp
