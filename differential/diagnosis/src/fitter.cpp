#include "fitter.hpp"

#include <algorithm>

#include "credibility.hpp"
#include "formats.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/detail/layout.hpp"
#include "halfulp/scalar.hpp"
#include "kinds.hpp"
#include "model/comparison.hpp"
#include "support/ordering.hpp"

namespace halfulp::diagnosis {
namespace {

bool have_same_fault_names(const Hypothesis& a, const Hypothesis& b) {
  return std::ranges::is_permutation(a.faults, b.faults, {}, &Fault::name, &Fault::name);
}

bool is_complete(const Scored& scored) { return scored.missed.empty(); }

/// A model that costs more than this over another is no rival to it.
constexpr int most_extra_cost = 8;

/// Whether every output is the same number in both formats, or a NaN in both.
bool read_alike(const Rows& rows, const Format& a, const Format& b) {
  return std::ranges::all_of(rows, [&](const Row* row) {
    const auto* bits = std::get_if<std::uint64_t>(&row->observation.output);
    return bits != nullptr && is_code(a, *bits) && is_code(b, *bits) &&
           bits_match(f64, convert({a, f64}, *bits).bits, convert({b, f64}, *bits).bits);
  });
}

}  // namespace

void Fitter::use(const FaultModel& model, const Rows& rows, std::size_t most) {
  Rows unused = rows;
  std::erase_if(unused, [&](const Row* row) { return has_used(row); });
  for (const Row* row : spread(model, unused, most)) {
    working_.push_back(row);
    used_.insert(row);
  }
}

Scored Fitter::search(const Hypothesis& start, const Hypothesis& best, Effort effort,
                      bool has_failed) {
  if (effort == Effort::glance) return climb_briefly(space_, working_, start);
  Scored found =
      has_failed ? climb(space_, working_, start) : climb_in_every_mode(space_, working_, start);
  if (is_complete(found) || best == start) return found;
  Scored resumed = climb(space_, working_, best);
  return resumed.rank() < found.rank() ? resumed : found;
}

/// The misses in the result are among all the rows.
Scored Fitter::refine(const Hypothesis& start, Effort effort) {
  constexpr int most_rounds = 12;
  constexpr int most_failed_rounds = 2;
  const Rows& rows = sample_.rows();
  Scored best{start, Predictor(start).misses(rows), space_.cost(start)};
  // Half of the rows or more are kept back to confirm the choice, unless they refute it.
  if (working_.empty()) {
    const FaultModel model = Predictor(start).model();
    // Rows of every kind, and some as they come, so that the common kinds keep their weight.
    use(model, rows, std::min<std::size_t>(128, rows.size() / 3));
    use(model, shuffled(rows, 64), rows.size() / 6);
  }
  for (int round = 0, failed = 0;
       round < most_rounds && failed < most_failed_rounds && !is_complete(best); ++round) {
    use(Predictor(best.hypothesis).model(), best.missed,
        std::min<std::size_t>(32, (best.missed.size() + 3) / 4));
    Scored found = search(start, best.hypothesis, effort, failed > 0);
    const bool has_failed = !is_complete(found);
    if (has_failed && effort != Effort::closest) break;
    found.missed = Predictor(found.hypothesis).misses(rows);
    if (has_failed) ++failed;
    if (found.rank() < best.rank()) {
      best = std::move(found);
    } else {
      use(Predictor(found.hypothesis).model(), found.missed, 16);
    }
  }
  return best;
}

/// Under the wrong formats, hardly any ordinary number would be explained.
bool Fitter::bears_out_its_formats(const Scored& scored) const {
  const Predictor predictor(scored.hypothesis);
  const FaultModel declared(sample_.conversion(), {}, Arithmetic::quick);
  const Format& to = declared.conversion().to;
  std::size_t ordinary = 0;
  std::size_t explained = 0;
  for (const Row* row : shuffled(sample_.rows(), 4096)) {
    const auto [bits, flags] = declared.predict(row->operand()).result;
    const std::uint64_t code = detail::code_of(to, bits);
    if (flags.overflow || flags.underflow || flags.invalid || code == 0 ||
        code > detail::max_code(to))
      continue;
    ++ordinary;
    explained += predictor.explains(*row) ? 1U : 0U;
  }
  return 8 * explained > ordinary;
}

std::vector<Scored> Fitter::try_formats() {
  const Hypothesis declared = space_.declared();
  const Conversion& conversion = sample_.conversion();
  std::vector<Scored> results;
  if (sample_.has_declared_target()) {
    results.push_back(refine(declared, Effort::closest));
    if (is_complete(results.front()) && results.front().cost == 0) return results;
    if (sample_.keys().op() != Op::convert) return results;
  }
  // Then the declared formats, with regions, are a likelier story than others that also leave
  // something over, or than a custom one that needs faults as well.
  const bool is_declared_likely = !results.empty() && bears_out_its_formats(results.front());
  const auto attempt = [&](const Format& from, const Format& to) {
    const Hypothesis start = space_.with_formats(declared, from, to);
    const auto fitting = std::ranges::find_if(results, is_complete);
    // Once a model fits, only one that is about as simple is of interest.
    if (fitting != results.end() && space_.cost(start) > fitting->cost + 4) return;
    const Effort effort = fitting == results.end() ? Effort::closest : Effort::complete;
    Scored found = refine(start, is_declared_likely ? Effort::glance : effort);
    const bool is_contrived = to != conversion.to && is_custom(start.basis->keys.get("to")) &&
                              !found.hypothesis.faults.empty();
    if (!is_declared_likely || (is_complete(found) && !is_contrived))
      results.push_back(std::move(found));
  };
  for (const Format& to : likely_targets(sample_, is_declared_likely)) attempt(conversion.from, to);
  if (std::ranges::any_of(results, is_complete)) return results;
  for (const Format& from : likely_sources(sample_, is_declared_likely))
    attempt(from, conversion.to);
  return results;
}

/// Another target leads a close rival in the declared one only if some output shows it.
void Fitter::prefer_declared_target(std::vector<Hypothesis>& simplest_first) const {
  const Conversion& declared = sample_.conversion();
  const Format& to = simplest_first.front().conversion().to;
  if (!sample_.has_declared_target() || to == declared.to ||
      !read_alike(sample_.rows(), to, declared.to))
    return;
  const int most_cost = space_.cost(simplest_first.front()) + most_extra_cost;
  sort_by(simplest_first, [&](const Hypothesis& each) {
    return each.has_formats_of(declared) && space_.cost(each) <= most_cost ? 0 : 1;
  });
}

/// Simplest first. The rivals have been tried only on the working rows.
std::vector<Hypothesis> Fitter::with_rivals(std::vector<Hypothesis> fitting) {
  // If there are few rows, all of them may say which rivals are worth a look.
  const Rows& rows = working_.size() < 16 && sample_.rows().size() < 32 ? sample_.rows() : working_;
  std::set<Hypothesis> all(fitting.begin(), fitting.end());
  for (const Hypothesis& hypothesis : fitting) {
    for (Hypothesis& rival : rivals(space_, rows, hypothesis)) all.insert(std::move(rival));
  }
  fitting.assign(all.begin(), all.end());
  sort_by(fitting, [&](const Hypothesis& each) { return space_.cost(each); });
  prefer_declared_target(fitting);
  return fitting;
}

/// With enough changes, any format can be made to act like another.
bool Fitter::is_far_fetched(const Hypothesis& other, const Hypothesis& simplest) const {
  const int extra_cost = space_.cost(other) - space_.cost(simplest);
  const bool has_usual_formats =
      other.has_formats_of(simplest.conversion()) || other.has_formats_of(sample_.conversion());
  return !has_usual_formats && extra_cost > most_extra_cost;
}

std::vector<Fit::Candidate> Fitter::worth_listing(const std::vector<Hypothesis>& hypotheses,
                                                  const std::vector<Hypothesis>& confirmed) {
  constexpr std::size_t most_listed = 24;
  std::vector<Fit::Candidate> listed;
  for (const Hypothesis& next : hypotheses) {
    const auto is_other_form = [&](const Fit::Candidate& earlier) {
      return earlier.hypothesis.basis == next.basis &&
             have_same_fault_names(earlier.hypothesis, next);
    };
    // It is no news if it does just what a simpler one does, under the same names or more faults.
    const auto is_repeated_by = [&](const Fit::Candidate& earlier) {
      const Hypothesis& other = earlier.hypothesis;
      return next.has_formats_of(other.conversion()) &&
             (have_same_fault_names(other, next) ||
              (&earlier == &listed.front() && next.faults.size() > other.faults.size())) &&
             !separators_.separate(other, next);
    };
    if (listed.size() == most_listed) break;
    if (!listed.empty() && is_far_fetched(next, listed.front().hypothesis)) continue;
    if (std::ranges::count_if(listed, is_other_form) >= 2) continue;
    if (std::ranges::find(confirmed, next) == confirmed.end() &&
        !Predictor(next).misses(sample_.rows(), 0).empty())
      continue;
    if (std::ranges::any_of(listed, is_repeated_by)) continue;
    listed.push_back({next, listed.empty()
                                ? std::nullopt
                                : separators_.separate(listed.front().hypothesis, next)});
  }
  return listed;
}

/// Unspecified cases are no evidence, or the format with the most of them would win.
std::optional<Scored> Fitter::closest_of(const std::vector<Scored>& results) {
  const auto rows = std::ssize(sample_.rows());
  std::optional<Scored> closest;
  std::ptrdiff_t best_merit = 0;
  for (const Scored& result : results) {
    const Scored credible = without_luck(space_, sample_, result.hypothesis);
    const Predictor predictor(credible.hypothesis);
    std::ptrdiff_t hits = 0;
    bool has_telling_hit = false;
    for (const Row* row : sample_.rows()) {
      const oracle::Answer answer = predictor.model().predict(row->operand(), row->history);
      if (predictor.compare(*row, answer) != Agreement::exact ||
          predictor.leaves_open(row->operand(), answer))
        continue;
      ++hits;
      // Some format gives zero for almost any input, so zeros alone are no evidence.
      const auto* bits = std::get_if<std::uint64_t>(&row->observation.output);
      has_telling_hit = has_telling_hit || bits == nullptr || *bits != 0;
    }
    if (!has_telling_hit) continue;
    // Each point of cost must earn a five-hundredth of the rows.
    const std::ptrdiff_t merit = 500 * hits - rows * space_.cost(credible.hypothesis);
    if (4 * hits > std::ssize(credible.missed) && (!closest || merit > best_merit)) {
      closest = credible;
      best_merit = merit;
    }
  }
  return closest;
}

Fit Fitter::closest_fit(Scored credible) {
  const Scored closest =
      without_fragments(space_, sample_, with_hidden_causes(space_, sample_, std::move(credible)));
  if (is_complete(closest)) return complete_fit({closest.hypothesis});
  return Fit{{{closest.hypothesis}}};
}

Fit Fitter::reconsider(const Hypothesis& closest) {
  return closest_fit(without_luck(space_, sample_, closest));
}

Fit Fitter::fit() {
  const std::vector<Scored> results = try_formats();
  Fit best = best_fit(results);
  if (!sample_.has_declared_target() || best.candidates.empty()) return best;
  const Basis& basis = *best.candidates.front().hypothesis.basis;
  if (basis.conversion.to == sample_.conversion().to || !is_custom(basis.keys.get("to")))
    return best;
  // A free bias or encoding can mimic a fault, such as a factor of two.
  Fit declared = reconsider(results.front().hypothesis);
  if (leaves_plain_regions(space_, sample_, declared.candidates.front().hypothesis))
    return declared;
  return best;
}

Fit Fitter::best_fit(std::vector<Scored> results) {
  sort_by(results, &Scored::rank);
  std::vector<Hypothesis> fitting;
  for (const Scored& result : results) {
    if (is_complete(result) && !is_far_fetched(result.hypothesis, results.front().hypothesis))
      fitting.push_back(result.hypothesis);
  }
  if (!fitting.empty()) return complete_fit(std::move(fitting));
  const std::optional<Scored> closest = closest_of(results);
  return closest ? closest_fit(*closest) : Fit{};
}

Fit Fitter::complete_fit(std::vector<Hypothesis> fitting) {
  std::vector<Fit::Candidate> listed = worth_listing(with_rivals(fitting), fitting);
  const Hypothesis& simplest = listed.front().hypothesis;
  const bool is_new = std::ranges::find(fitting, simplest) == fitting.end();
  const std::size_t known = fitting.size();
  if (is_new) fitting.push_back(simplest);
  if (simplest.depends_on_order()) {
    // Rows that happen to be sorted may be explained without order too.
    space_.allow_order_dependence(false);
    const Scored pure = refine(space_.declared(), Effort::complete);
    space_.allow_order_dependence(true);
    if (is_complete(pure)) fitting.push_back(pure.hypothesis);
  }
  if (fitting.size() > known) listed = worth_listing(with_rivals(fitting), fitting);
  return {std::move(listed), true};
}

}  // namespace halfulp::diagnosis
