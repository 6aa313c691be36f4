#include "dots/search.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "checks/dots/inputs.hpp"
#include "checks/judge.hpp"
#include "diagnosis/dots.hpp"
#include "dots/summers.hpp"
#include "kinds.hpp"
#include "model/comparison.hpp"
#include "model/key_values.hpp"
#include "oracle/dot.hpp"

namespace halfulp::diagnosis {
namespace {

class DotSearch {
 public:
  explicit DotSearch(const Sample& sample) : sample_(sample), conversion_(sample.conversion()) {
    for (const Row* row : sample.rows()) {
      const Terms& terms = *std::get<const Terms*>(row->observation.input);
      longest_ = std::max(longest_, terms.a.size());
      cases_.emplace_back(
          conversion_, terms,
          observed_bits(row->observation, conversion_.to).value_or(undefined_output));
    }
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      if (is_plain(cases_[i])) {
        plain_cases_.push_back(&cases_[i]);
      } else {
        special_rows_.push_back(i);
      }
    }
  }

  Diagnosis run() {
    Diagnosis diagnosis{.declared = sample_.setting(), .of = cases_.size()};
    const std::vector<Summer> all = with_declared_first(all_summers(declared(), longest_));
    std::vector<const Summer*> fitting;
    for (const Summer& summer : all) {
      if (fitting.size() < most_considered && fits_plain_cases(summer)) fitting.push_back(&summer);
    }
    const Rows wrong = misses_under(declared());
    if (fitting.empty() && wrong.empty()) {
      diagnosis.models = {{.keys = sample_.keys()}};
      diagnosis.explained = diagnosis.confirmed = diagnosis.of;
      return diagnosis;
    }
    if (fitting.empty()) fitting = closest_of(all);
    keep_best_on_special_cases(fitting);
    const Rows missed = fitting.empty() ? wrong : misses_of(*fitting.front());
    diagnosis.explained = diagnosis.of - missed.size();
    if (missed.empty()) diagnosis.confirmed = plain_cases_.size() - refuting_.size();
    if (!missed.empty() && !fitting.empty()) fitting.resize(diagnosis.explained > 0 ? 1 : 0);
    diagnosis.models = models_of(fitting, wrong);
    if (!missed.empty()) {
      diagnosis.remainder = {
          {"dot products", missed.size(),
           witness(*missed.front(), fitting.empty() ? all.front() : *fitting.front())}};
    }
    return diagnosis;
  }

 private:
  static constexpr std::size_t most_considered = 512;

  [[nodiscard]] const Keys& declared() const { return sample_.setting().keys; }

  /// Whether nothing in it is special or tiny, so that every model gives it one answer.
  [[nodiscard]] bool is_plain(const DotCase& dot) const {
    const oracle::UnitAnswer answer =
        oracle::run_unit({}, conversion_, {dot.terms.a, dot.terms.b, dot.terms.operands.c});
    const auto is_number = [&](std::uint64_t bits) {
      return steps_between(conversion_.to, bits, 0).has_value();
    };
    return answer.doubtful_groups == 0 && is_number(dot.output) && is_number(answer.bits) &&
           detail::code_of(conversion_.to, dot.output) != detail::max_code(conversion_.to);
  }

  [[nodiscard]] std::vector<Summer> with_declared_first(std::vector<Summer> all) const {
    const auto unit = matrix_unit_of(declared());
    if (!declared().has("accumulate") && (unit || !detail::is_stochastic(conversion_.round)))
      all.insert(all.begin(),
                 {.unit = unit, .unit_name = declared().get("unit"), .round = conversion_.round});
    return all;
  }

  [[nodiscard]] bool gives(const Summer& summer, const DotCase& dot) const {
    return are_equal_sums(conversion_.to, dot.output, summer.sum(conversion_, dot));
  }

  /// A case that refutes one model is likely to refute the next, so it moves to the front.
  bool fits_plain_cases(const Summer& summer) {
    const auto miss = std::ranges::find_if(
        plain_cases_, [&](const DotCase* dot) { return !gives(summer, *dot); });
    if (miss == plain_cases_.end()) return true;
    refuting_.insert(*miss);
    std::rotate(plain_cases_.begin(), miss, miss + 1);
    return false;
  }

  [[nodiscard]] Rows misses_under(const Keys& keys) const {
    DeviationsSeen evidence;
    Judge judge({keys}, nullptr, {}, evidence);
    Rows missed = sample_.rows();
    std::erase_if(missed, [&](const Row* row) {
      return judge.judge(row->observation).verdict != Verdict::mismatch;
    });
    return missed;
  }

  /// The oracle decides, unless it is a running sum, which no claim can state.
  [[nodiscard]] Rows misses_of(const Summer& summer) const {
    if (!summer.running) return misses_under(summer.model(declared()).keys);
    Rows missed;
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      if (!gives(summer, cases_[i])) missed.push_back(sample_.rows()[i]);
    }
    return missed;
  }

  /// Special values were left out of the search, and may still tell the candidates apart.
  void keep_best_on_special_cases(std::vector<const Summer*>& fitting) const {
    constexpr std::size_t most_tried = 64;
    if (special_rows_.empty()) return;
    const auto special = std::span(special_rows_).first(std::min(special_rows_.size(), most_tried));
    std::map<const Summer*, std::ptrdiff_t> misses;
    std::ptrdiff_t fewest = std::ssize(special);
    for (const Summer* summer : fitting) {
      const auto claim =
          summer->unit ? DotJudge::for_keys(summer->model(declared()).keys, {}) : std::nullopt;
      misses[summer] = std::ranges::count_if(special, [&](std::size_t i) {
        return !gives(*summer, cases_[i]) &&
               (!claim ||
                claim->judge(sample_.rows()[i]->observation).verdict == Verdict::mismatch);
      });
      fewest = std::min(fewest, misses[summer]);
    }
    std::erase_if(fitting, [&](const Summer* summer) { return misses[summer] > fewest; });
  }

  /// The one that gives most of some cases, if that is three quarters of them.
  [[nodiscard]] std::vector<const Summer*> closest_of(const std::vector<Summer>& all) const {
    constexpr std::size_t most_tried = 64;
    std::vector<const DotCase*> some = plain_cases_;
    some.resize(std::min(some.size(), most_tried));
    std::vector<const Summer*> closest;
    std::size_t fewest = some.size() / 4 + 1;
    for (const Summer& summer : all) {
      std::size_t misses = 0;
      for (auto dot = some.begin(); dot != some.end() && misses < fewest; ++dot)
        misses += gives(summer, **dot) ? 0 : 1;
      if (misses >= fewest) continue;
      fewest = misses;
      closest = {&summer};
    }
    return closest;
  }

  [[nodiscard]] Witness witness(const Row& row, const Summer& expecting) const {
    const DotCase dot(conversion_, *std::get<const Terms*>(row.observation.input));
    return {row.observation.place.in(sample_.file()), number_of(conversion_, dot.terms),
            Number::of(conversion_.to, observed_bits(row.observation, conversion_.to).value_or(0)),
            Number::of(conversion_.to, expecting.sum(conversion_, dot))};
  }

  const std::vector<DotCase>& pool_for(std::size_t length) {
    const auto [entry, is_new] = pools_.try_emplace(length);
    std::vector<DotCase>& pool = entry->second;
    if (!is_new) return pool;
    const DotInputOptions options{.length = std::min<std::size_t>(length, 2048),
                                  .count = 2048,
                                  .seed = 2,
                                  .has_specials = false};
    for (Terms& terms : dot_inputs(conversion_, options)) {
      if (DotCase dot(conversion_, std::move(terms)); is_plain(dot)) pool.push_back(std::move(dot));
    }
    return pool;
  }

  /// With every product set to zero that the difference does not need.
  std::optional<Separation> separate(const Summer& first, const Summer& other) {
    const auto differ = [&](const DotCase& dot) {
      return !are_equal_sums(conversion_.to, first.sum(conversion_, dot),
                             other.sum(conversion_, dot));
    };
    for (const std::size_t length : {longest_, 2 * longest_}) {
      const std::vector<DotCase>& pool = pool_for(length);
      const auto found = std::ranges::find_if(pool, differ);
      if (found == pool.end()) continue;
      Terms terms = found->terms;
      for (std::size_t i = terms.a.size(); i-- > 0;) {
        Terms fewer = terms;
        fewer.a[i] = fewer.b[i] = 0;
        if (fewer != terms && differ({conversion_, fewer})) terms = std::move(fewer);
      }
      const DotCase dot(conversion_, terms);
      return Separation{number_of(conversion_, terms), false,
                        Number::of(conversion_.to, first.sum(conversion_, dot)),
                        Number::of(conversion_.to, other.sum(conversion_, dot))};
    }
    return std::nullopt;
  }

  /// A cut of the sum is news only in the first model, or where no simpler unit fits.
  static bool is_variant(const Summer& summer, const std::vector<const Summer*>& listed) {
    return summer.unit_name.empty() && std::ranges::any_of(listed, [&](const Summer* earlier) {
             if (!summer.unit || !earlier->unit) return false;
             MatrixUnit unit = *summer.unit;
             unit.sum_bits = earlier->unit->sum_bits;
             return unit == earlier->unit;
           });
  }

  std::vector<FittedModel> models_of(const std::vector<const Summer*>& fitting, const Rows& wrong) {
    constexpr std::size_t most_listed = 24;
    constexpr std::size_t most_separated = 96;
    std::vector<const Summer*> listed;
    std::vector<FittedModel> models;
    std::size_t separated = 0;
    for (const Summer* summer : fitting) {
      FittedModel model = summer->model(declared());
      if (models.size() == most_listed || separated == most_separated) break;
      if (is_variant(*summer, listed) || std::ranges::any_of(models, [&](const FittedModel& each) {
            return each.keys == model.keys;
          }))
        continue;
      if (!listed.empty()) {
        ++separated;
        model.separation = separate(*listed.front(), *summer);
        if (!model.separation && summer->unit_name.empty()) continue;
      }
      listed.push_back(summer);
      models.push_back(std::move(model));
    }
    if (models.empty()) return models;
    std::vector<Cause>& causes = models.front().causes;
    if (wrong.empty() && !declared().has("accumulate")) causes.clear();
    for (Cause& cause : causes) cause.count = wrong.size();
    if (!wrong.empty())
      causes.front().witness = witness(*wrong.front(), {.unit = matrix_unit_of(declared())});
    return models;
  }

  const Sample& sample_;
  const Conversion& conversion_;
  std::size_t longest_ = 0;
  std::vector<DotCase> cases_;  // One for each row.
  std::vector<const DotCase*> plain_cases_;
  std::vector<std::size_t> special_rows_;  // Those whose cases are not plain.
  std::set<const DotCase*> refuting_;
  std::map<std::size_t, std::vector<DotCase>> pools_;  // Directed inputs, by length.
};

}  // namespace

Diagnosis diagnose_dots(const Sample& sample) { return DotSearch(sample).run(); }

Diagnosis diagnose_dot_function(const Keys& declared, const DotFunction& function,
                                std::size_t length) {
  Sample sample("", {declared}, {});
  const std::vector<Terms> inputs = dot_inputs(sample.conversion(), {.length = length});
  const std::vector<std::uint64_t> outputs = function(inputs);
  for (std::size_t i = 0; i < inputs.size(); ++i)
    sample.add({.input = &inputs[i], .output = outputs.at(i), .index = i});
  return diagnose_dots(sample);
}

}  // namespace halfulp::diagnosis
