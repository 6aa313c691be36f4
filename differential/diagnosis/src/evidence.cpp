#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "fitter.hpp"
#include "kinds.hpp"
#include "model/comparison.hpp"
#include "model/key_values.hpp"
#include "regions.hpp"
#include "support/ordering.hpp"
#include "witnesses.hpp"

namespace halfulp::diagnosis {
namespace {

class EvidenceCollector {
 public:
  EvidenceCollector(const Sample& sample, Fitter& fitter, const Fit& fit)
      : sample_(sample),
        fitter_(fitter),
        fit_(fit),
        first_(fit.candidates.empty() ? fitter.space().declared() : fit.candidates[0].hypothesis) {}

  Diagnosis gather(Subject* converter) {
    diagnosis_.declared = sample_.setting();
    count_rows();
    for (const Fit::Candidate& candidate : fit_.candidates)
      diagnosis_.models.push_back(describe(candidate));
    if ((!missed_.empty() || diagnosis_.depends_on_order()) && !sample_.keys().has_unknown_bits())
      find_conflict();
    if (has_target() && !missed_.empty()) {
      // A model may miss a right result, inside a region. That is nothing to show as wrong.
      std::erase_if(missed_, [&](const Row* row) { return grader_.is_right(*row); });
      group_remainder();
      diagnosis_.regions =
          find_regions(sample_, grader_, first_.depends_on_order() ? nullptr : converter);
    }
    return std::move(diagnosis_);
  }

 private:
  [[nodiscard]] bool has_target() const {
    return sample_.has_declared_target() || !fit_.candidates.empty();
  }

  [[nodiscard]] const Conversion& conversion() const { return best_.model().conversion(); }

  [[nodiscard]] Location location(const Row& row) const {
    return row.observation.place.in(sample_.file());
  }

  [[nodiscard]] const Row* smaller(const Row* known, const Row* next) const {
    return known == nullptr || is_smaller_input(source_, next->operand(), known->operand()) ? next
                                                                                            : known;
  }

  [[nodiscard]] Witness witness(const Row& row, const FaultModel& expecting) const {
    return witness_of(sample_, row, grader_, expecting);
  }

  void count_rows() {
    for (const Row* row : sample_.rows()) {
      const Agreement agreement = has_target() ? best_.compare(*row) : Agreement::none;
      (agreement == Agreement::none ? missed_ : explained_).push_back(row);
      if (agreement != Agreement::none && row->observation.is_repeat) continue;
      diagnosis_.of += row->weight();
      if (agreement == Agreement::none) continue;
      diagnosis_.explained += row->weight();
      if (agreement == Agreement::unspecified) diagnosis_.unspecified += row->weight();
      if (agreement == Agreement::exact && !fitter_.has_used(row))
        diagnosis_.confirmed += row->weight();
    }
  }

  /// The best witness is one that shows this cause and no other, or for a format, an everyday
  /// value.
  void add_witness(Cause& cause, const Hypothesis& without) {
    const Predictor lacking(without);
    const Predictor declared(fitter_.space().declared());
    const Row* smallest = nullptr;
    const Row* smallest_telling = nullptr;
    const auto is_telling = [&](const Row& row) {
      if (cause.key == "to")
        return !is_smaller_input(source_, row.operand(), {std::string_view("1")});
      return sample_.has_declared_target() &&
             lacking.model().predict(row.operand(), row.history).result.bits ==
                 declared.model().predict(row.operand()).result.bits;
    };
    for (const Row* row : lacking.misses(explained_)) {
      if (!row->observation.is_repeat) cause.count += row->weight();
      // Where this cause only undoes another, the result is right, and shows nothing.
      if (declared.compare(*row) == Agreement::exact && sample_.has_declared_target()) continue;
      smallest = smaller(smallest, row);
      if (smaller(smallest_telling, row) == row && is_telling(*row)) smallest_telling = row;
    }
    if (smallest_telling != nullptr) smallest = smallest_telling;
    if (smallest != nullptr) cause.witness = witness(*smallest, lacking.model());
  }

  FittedModel describe(const Fit::Candidate& candidate) {
    const Hypothesis& hypothesis = candidate.hypothesis;
    FittedModel model{.keys = hypothesis.basis->keys,
                      .depends_on_order = hypothesis.depends_on_order()};
    for (const auto& [key, fault, without] : fitter_.space().departures(hypothesis)) {
      Cause cause{key, fault};
      if (fault != nullptr) {
        cause.name = fault->id();
        cause.rule = fault->rule;
      } else {
        cause.name = fmt::format("{}={}", key, model.keys.has(key) ? model.keys.get(key) : "none");
        cause.rule = describe_key(model.keys, key);
      }
      if (diagnosis_.models.empty()) add_witness(cause, without);
      model.causes.push_back(std::move(cause));
    }
    if (candidate.separator) {
      const auto& [operand, history] = *candidate.separator;
      model.separation = {input_of(source_, operand), history.has_seen_subnormal,
                          prediction_of(best_.model(), operand, history),
                          prediction_of(Predictor(hypothesis).model(), operand, history)};
    }
    return model;
  }

  /// Where R differs from row to row, one input may rightly give two outputs.
  void find_conflict() {
    const Format& to = conversion().to;
    std::unordered_map<std::uint64_t, const Row*> first_rows;
    const Row* found = nullptr;
    for (const Row* row : sample_.rows()) {
      const auto* input = std::get_if<std::uint64_t>(&row->observation.input);
      const auto* output = std::get_if<std::uint64_t>(&row->observation.output);
      if (input == nullptr || output == nullptr || sample_.conversion().random.seeded) continue;
      const Row& first = *first_rows.try_emplace(*input, row).first->second;
      if (first.observation.random == row->observation.random &&
          !shows_value(first.observation, grader_.target(), *output) &&
          smaller(found, row) == row) {
        found = row;
        diagnosis_.conflict = {input_of(source_, row->operand()), output_of(to, first.observation),
                               Number::of(to, *output), location(first), location(*row)};
      }
    }
  }

  void group_remainder() {
    std::map<std::pair<Zone, ErrorKind>, std::pair<std::uint64_t, const Row*>> groups;
    constexpr std::size_t enough_rows = 32;
    std::size_t neighbours = 0;
    for (const Row* row : missed_) {
      const Position position = position_of(conversion(), *row);
      const ErrorKind error = error_kind_of(best_.model(), *row);
      auto& [count, smallest] = groups[{position.zone, error}];
      count += row->weight();
      smallest = smaller(smallest, row);
      if (error == ErrorKind::neighbour && is_a_neighbour(*row)) ++neighbours;
    }
    diagnosis_.looks_stochastic = !sample_.keys().has_unknown_bits() && neighbours >= enough_rows &&
                                  10 * neighbours >= 9 * missed_.size() &&
                                  (diagnosis_.conflict || errs_both_ways());
    for (const auto& [kind, group] : groups) {
      diagnosis_.remainder.push_back({describe_kind(kind.first, kind.second), group.first,
                                      witness(*group.second, best_.model())});
    }
    sort_by(diagnosis_.remainder,
            [&](const RemainderGroup& group) { return UINT64_MAX - group.count; });
  }

  [[nodiscard]] bool is_rounded_by(Rounding round, const Row& row) const {
    Conversion directed = conversion();
    directed.round = round;
    return shows_value(row.observation, directed.to,
                       ask_oracle(directed, row.operand()).result.bits);
  }

  [[nodiscard]] bool is_a_neighbour(const Row& row) const {
    return is_rounded_by(Rounding::rtz, row) || is_rounded_by(Rounding::raz, row);
  }

  /// Whether the results that are not the nearest go now up and now down. A rule for ties has no
  /// such results, and a directed mode keeps to one way over a whole range.
  [[nodiscard]] bool errs_both_ways() const {
    constexpr int enough_turns = 8;
    int turns = 0;
    bool went_away = false;
    for (const Row* row : sample_.rows_by_input()) {
      if (!is_rounded_by(went_away ? Rounding::rtz : Rounding::raz, *row) ||
          is_rounded_by(Rounding::rna, *row) || is_rounded_by(Rounding::rnz, *row))
        continue;
      went_away = !went_away;
      if (++turns == enough_turns) return true;
    }
    return false;
  }

  const Sample& sample_;
  Fitter& fitter_;
  const Fit& fit_;
  Hypothesis first_;
  Grader grader_{sample_, first_, fitter_.space().declared()};
  const Predictor& best_ = grader_.predictor();
  const Format& source_ = grader_.source();
  Rows explained_;
  Rows missed_;
  Diagnosis diagnosis_;
};

}  // namespace

Diagnosis gather_evidence(const Sample& sample, Fitter& fitter, const Fit& fit,
                          Subject* converter) {
  return EvidenceCollector(sample, fitter, fit).gather(converter);
}

}  // namespace halfulp::diagnosis
