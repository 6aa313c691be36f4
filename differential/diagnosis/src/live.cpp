#include <algorithm>
#include <unordered_map>
#include <utility>

#include "checks/edges.hpp"
#include "checks/fairness_trial.hpp"
#include "checks/probes.hpp"
#include "checks/random_edges.hpp"
#include "diagnosis/conversions.hpp"
#include "fitter.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/detail/layout.hpp"
#include "live_operation.hpp"
#include "model/comparison.hpp"
#include "model/cover.hpp"
#include "unknown_bits.hpp"

namespace halfulp::diagnosis {
namespace {

using Inputs = std::vector<std::uint64_t>;

constexpr EdgeOptions for_choosing = {.boundaries = 256, .sticky_boundaries = 8, .noise = 2048};
constexpr EdgeOptions for_confirming = {
    .boundaries = 2048, .sticky_boundaries = 64, .noise = 1U << 14U, .seed = 2};

/// Of a converter that has a state, no answer is worth keeping as an exception.
void forget_runs(Diagnosis& diagnosis) {
  for (Region& region : diagnosis.regions) {
    region.runs = {};
    region.omission = Omission::no_one_code;
  }
}

class LiveDiagnosis {
 public:
  LiveDiagnosis(const Keys& declared, Subject& converter)
      : converter_(converter),
        sample_("", {declared},
                detail::unsigned_integer(8 * static_cast<int>(converter.sizes().out))) {}

  Diagnosis run() {
    // Any float's edges will do to show what an unknown target is.
    const Conversion& declared = sample_.conversion();
    const Inputs first = edge_inputs(
        sample_.has_declared_target() ? declared : Conversion{declared.from, f16}, for_choosing);
    ask_in_several_orders(first);
    ask_new(first);
    if (converter_.takes_random() && declared.random.seeded) ask_at_edges_of_random(first);
    std::optional<Fairness> fairness;
    if (sample_.keys().has_unknown_bits()) fairness = ask_fairness();
    Fit fit = fitter_.fit();
    constexpr int most_rounds = 8;
    for (int round = 0; round < most_rounds && is_pure_; ++round) {
      if (fit.candidates.empty() && !sample_.has_declared_target()) break;
      const Hypothesis best =
          fit.candidates.empty() ? fitter_.space().declared() : fit.candidates.front().hypothesis;
      const std::size_t known = sample_.rows().size();
      ask_separators(fit);
      ask_new(every_code_or_edges(best.conversion()));
      if (sample_.rows().size() == known) screen(best);
      if (sample_.rows().size() == known) break;
      // More rows of the same formats will not mend a search that has failed.
      if (fit.is_complete || !best.has_formats_of(declared)) {
        fit = fitter_.fit();
      } else if (!fit.candidates.empty()) {
        fit = fitter_.reconsider(best);
      }
    }
    const bool can_probe = is_pure_ && !draws_noise();
    Diagnosis diagnosis = gather_evidence(sample_, fitter_, fit, can_probe ? &converter_ : nullptr);
    if (!is_pure_) forget_runs(diagnosis);
    diagnosis.order_witness = order_witness_;
    if (fairness) add_fairness(diagnosis, sample_, *fairness);
    return diagnosis;
  }

 private:
  [[nodiscard]] bool draws_noise() const {
    return sample_.conversion().random.seeded || sample_.keys().has_unknown_bits();
  }

  Fairness ask_fairness() {
    const FairnessTrial trial = try_fairness(converter_, sample_.keys(), 1);
    for (const Observation& stray : trial.strays) sample_.add(stray);
    return trial.fairness;
  }

  static Inputs every_code_or_edges(const Conversion& conversion) {
    return conversion.from.width() > 16 ? edge_inputs(conversion, for_confirming)
                                        : all_inputs(conversion.from);
  }

  /// Every `stride`th of the inputs, from `first`.
  static Inputs thinned(const Inputs& inputs, std::size_t first, std::size_t stride) {
    Inputs some;
    for (std::size_t i = first; i < inputs.size(); i += stride) some.push_back(inputs[i]);
    return some;
  }

  void ask(const Inputs& inputs, const CallConditions& conditions = {}) {
    const Conversion& declared = sample_.conversion();
    const Inputs outputs = converter_.convert(inputs, 0, conditions);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (i == 0 || conditions.batch_length == 1) sample_.start_buffer();
      const Observation observation{.input = inputs[i], .output = outputs.at(i), .index = i};
      sample_.add(observation);
      const std::uint64_t earlier = answers_.try_emplace(inputs[i], outputs[i]).first->second;
      if (!draws_noise() && !shows_value(observation, declared.to, earlier)) is_pure_ = false;
    }
  }

  void ask_at_edges_of_random(const Inputs& all) {
    const RandomEdges edges(sample_.conversion());
    Inputs inputs;
    Inputs random;
    for (const std::uint64_t input : all) {
      inputs.insert(inputs.end(), RandomEdges::count, input);
      for (const std::uint64_t edge : edges.of(input)) random.push_back(edge);
    }
    const Inputs outputs = converter_.apply({inputs, random}, 0, {});
    sample_.start_buffer();
    for (std::size_t i = 0; i < inputs.size(); ++i)
      sample_.add({.input = inputs[i], .output = outputs.at(i), .random = random[i]});
  }

  void ask_new(Inputs inputs) {
    std::erase_if(inputs, [&](std::uint64_t input) { return answers_.contains(input); });
    if (!inputs.empty()) ask(inputs);
  }

  /// Whatever fails a sweep of the edges must be found here too. Those inputs are too many to hold,
  /// so this keeps only the first of each run of misses.
  void screen(const Hypothesis& best) {
    constexpr std::size_t most_kept = 4096;
    if (best.conversion().from.width() <= 16 || best.depends_on_order() ||
        std::exchange(has_screened_, true))
      return;
    const Inputs inputs = edge_inputs(best.conversion());
    const Inputs outputs = converter_.convert(inputs);
    const Predictor predictor(best);
    Inputs missed;
    bool follows_miss = false;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const bool is_miss = !predictor.explains(
          {.observation = {.input = inputs[i], .output = outputs.at(i), .index = i}});
      if (is_miss && !follows_miss) missed.push_back(inputs[i]);
      follows_miss = is_miss;
    }
    ask_new(thinned(missed, 0, missed.size() / most_kept + 1));
  }

  /// The calls are short, since a long one may reach the converter in pieces, and then nobody knows
  /// what came before an element.
  void ask_in_several_orders(const Inputs& all) {
    const std::size_t stride = all.size() / 1024 + 1;
    Inputs inputs = thinned(all, 0, stride);
    ask(inputs);
    std::ranges::reverse(inputs);
    ask(inputs);
    if (converter_.allows({.batch_length = 1})) ask(inputs, {.batch_length = 1});
    if (is_pure_) return;
    order_witness_ = probe_order(converter_, sample_.conversion().to, inputs).witness;
    for (std::size_t first = 1; first < stride; ++first) ask(thinned(all, first, stride));
  }

  void ask_separators(const Fit& fit) {
    for (const Fit::Candidate& candidate : fit.candidates) {
      if (!candidate.separator) continue;
      Inputs inputs = {std::get<std::uint64_t>(candidate.separator->operand.input)};
      if (candidate.separator->history.has_seen_subnormal)
        inputs.insert(inputs.begin(), std::uint64_t{1} << sample_.conversion().from.padding_bits);
      ask(inputs);
    }
  }

  Subject& converter_;
  Sample sample_;
  Fitter fitter_{sample_};
  std::unordered_map<std::uint64_t, std::uint64_t> answers_;
  bool is_pure_ = true;
  bool has_screened_ = false;
  std::string order_witness_;
};

}  // namespace

Diagnosis diagnose_converter(const Keys& declared, Subject& converter) {
  if (declared.op() != Op::convert) return diagnose_operation(declared, converter);
  return LiveDiagnosis(declared, converter).run();
}

}  // namespace halfulp::diagnosis
