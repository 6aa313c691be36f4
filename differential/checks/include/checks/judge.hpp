#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "checks/oracle_memo.hpp"
#include "model/engine.hpp"
#include "model/forecast.hpp"
#include "model/neighbours.hpp"
#include "model/observation.hpp"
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
};

/// Which of a profile's deviations a capture bore out, and which it had the inputs to show but did
/// not.
struct DeviationsSeen {
  std::set<const Deviation*> shown;
  std::set<const Deviation*> missed;
  /// For a capture with no version: those that fail on a value which another version explains.
  std::set<std::pair<const Profile*, Version>> ruled_out;

  /// Of those that were missed and never shown.
  [[nodiscard]] std::vector<std::string> stale_ids() const;
};

struct JudgeOptions {
  /// Steps between codes of the target that still count as a match.
  std::optional<std::uint64_t> tolerance = {};
  std::function<std::vector<Engine>(const Conversion&)> production = production_engines;
  Provenance provenance = {};  ///< This wins over a file's own.
  /// The outputs lie in the producer's own file, so it matters what the producer takes them for.
  bool is_read_back = false;
};

/// Judges the observations of one setting against the oracle, the production converters and a
/// profile.
class Judge {
 public:
  /// `profile` may be null. It and `evidence` must outlive the judge. Throws std::invalid_argument.
  Judge(const Setting& setting, const Profile* profile, const JudgeOptions& options,
        DeviationsSeen& evidence);

  [[nodiscard]] const Conversion& conversion() const { return conversion_; }

  [[nodiscard]] bool has_unknown_bits() const { return has_unknown_bits_; }
  /// Whether a profile has anything to say.
  [[nodiscard]] bool has_profile() const {
    return profile_ != nullptr && !(profile_->deviations.empty() && profile_->conventions.empty());
  }

  Judgement judge(const Observation& observation);

  /// The last input from `input` on that the profile's exceptions treat as they do `input`.
  [[nodiscard]] std::uint64_t last_with_same_exceptions(std::uint64_t input) const;
  /// Nothing until a version has been ruled out.
  [[nodiscard]] std::optional<std::set<std::string>> possible_versions() const;

 private:
  struct Candidate {
    Forecast forecast;
    std::vector<Engine> production;  ///< Given the forecast's policy.
  };

  Judgement judge_input(const Observation& observation, const Operand& operand);
  Judgement judge_output(const Observation& observation, const Operand& operand);
  Judgement judge_without_input(const Observation& observation);
  Judgement judge_by_any_version(const Observation& observation, const Operand& operand,
                                 const oracle::Answer& expected);
  /// `candidate` may be null. A known value's deviation is left open, unless it is an exception.
  [[nodiscard]] Judgement judge_under(const Candidate* candidate, const Observation& observation,
                                      const Operand& operand, const oracle::Answer& expected) const;
  [[nodiscard]] Judgement judge_difference(const Candidate* candidate,
                                           const Observation& observation, const Operand& operand,
                                           const oracle::Answer& expected) const;
  /// The deviation that makes the producer take this right code for an infinity or a NaN, or null.
  const Deviation* misreading(const Observation& observation);
  [[nodiscard]] bool is_ruled_out(const Candidate& candidate) const;
  [[nodiscard]] bool is_fixed(const Candidate* candidate, oracle::OpenCase open_case,
                              const Operand& operand) const;
  const Deviation* credit_deviations(const Forecast& forecast, const Observation& observation,
                                     const Operand& operand);
  void note_missed_deviations(const Observation& observation, const Operand& operand);

  const Profile* profile_;
  Keys stated_keys_;
  bool has_unknown_bits_;
  Conversion conversion_;
  std::optional<OracleMemo> memo_;  // Only a long series repays its memory.
  std::uint64_t calls_ = 0;
  std::optional<std::uint64_t> tolerance_;
  std::vector<Engine> production_;
  bool is_read_back_;
  std::vector<Candidate> candidates_;
  DeviationsSeen& evidence_;
};

}  // namespace halfulp
