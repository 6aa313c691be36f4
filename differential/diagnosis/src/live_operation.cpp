#include "live_operation.hpp"

#include <array>
#include <set>

#include "checks/edge_operands.hpp"
#include "fitter.hpp"

namespace halfulp::diagnosis {
namespace {

class LiveOperation {
 public:
  LiveOperation(const Keys& declared, Subject& subject)
      : subject_(subject), sample_("", {declared}, {}), operation_(declared.operation()) {}

  Diagnosis run() {
    constexpr int most_rounds = 8;
    ask_new(edge_operands(operation_, {.count = 4096}));
    Fit fit = fitter_.fit();
    for (int round = 0; round < most_rounds; ++round) {
      const Hypothesis best =
          fit.candidates.empty() ? fitter_.space().declared() : fit.candidates.front().hypothesis;
      const std::size_t known = sample_.rows().size();
      ask_new(separators_of(fit));
      if (round == 0) {
        ask_new(edge_operands(operation_, {.count = 1U << 14U, .seed = 2}));
        if (fit.is_complete) ask_new(misses_in_a_sweep(best));
      }
      if (sample_.rows().size() == known) break;
      // More rows will not mend a search that has failed.
      if (fit.is_complete) {
        fit = fitter_.fit();
      } else if (!fit.candidates.empty()) {
        fit = fitter_.reconsider(best);
      }
    }
    return gather_evidence(sample_, fitter_, fit);
  }

 private:
  static std::vector<Terms> separators_of(const Fit& fit) {
    std::vector<Terms> cases;
    for (const Fit::Candidate& candidate : fit.candidates) {
      if (candidate.separator)
        cases.push_back(*std::get<const Terms*>(candidate.separator->operand.input));
    }
    return cases;
  }

  /// Whatever fails a sweep of the edges must be found here too. Those are too many to keep.
  std::vector<Terms> misses_in_a_sweep(const Hypothesis& best) {
    constexpr std::size_t most_kept = 4096;
    const std::vector<Terms> cases =
        operand_bits(operation_) <= 16 ? all_operands(operation_) : edge_operands(operation_);
    const std::vector<std::uint64_t> outputs = results_of(subject_, cases);
    const Predictor predictor(best);
    std::vector<Terms> missed;
    for (std::size_t i = 0; i < cases.size() && missed.size() < most_kept; ++i) {
      if (!predictor.explains(
              {.observation = {.input = &cases[i], .output = outputs.at(i), .index = i}}))
        missed.push_back(cases[i]);
    }
    return missed;
  }

  void ask_new(const std::vector<Terms>& all) {
    std::vector<Terms> cases;
    for (const Terms& terms : all) {
      const auto& [a, b, c] = terms.operands;
      if (asked_.insert({a, b, c}).second) cases.push_back(terms);
    }
    const std::vector<std::uint64_t> outputs = results_of(subject_, cases);
    sample_.start_buffer();
    for (std::size_t i = 0; i < cases.size(); ++i)
      sample_.add({.input = &cases[i], .output = outputs.at(i), .index = i});
  }

  Subject& subject_;
  Sample sample_;
  Operation operation_;
  Fitter fitter_{sample_};
  std::set<std::array<std::uint64_t, 3>> asked_;
};

}  // namespace

Diagnosis diagnose_operation(const Keys& declared, Subject& subject) {
  return LiveOperation(declared, subject).run();
}

}  // namespace halfulp::diagnosis
