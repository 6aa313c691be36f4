#include "diagnosis/live.hpp"

#include <algorithm>
#include <unordered_set>

#include "diagnosis/evidence.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/detail/layout.hpp"
#include "sweeps/edges.hpp"

namespace halfulp::diagnosis {
namespace {

using Inputs = std::vector<std::uint64_t>;

constexpr EdgeOptions for_choosing = {.boundaries = 256, .sticky_boundaries = 8, .noise = 2048};
constexpr EdgeOptions for_confirming = {
    .boundaries = 2048, .sticky_boundaries = 64, .noise = 1U << 14U, .seed = 2};

class Interview {
 public:
  Interview(const Keys& declared, BatchConverter& converter)
      : converter_(converter),
        sample_("", {declared},
                detail::unsigned_integer(8 * static_cast<int>(converter.sizes().out))) {}

  Diagnosis run() {
    // Any float's edges will do to show what an unknown target is.
    const Conversion& declared = sample_.conversion();
    const Inputs first = edge_inputs(
        sample_.has_declared_target() ? declared : Conversion{declared.from, f16}, for_choosing);
    const bool is_pure = ask_in_two_orders(first);
    if (is_pure) ask_new(first);
    Fit fit = fitter_.fit();
    constexpr int most_rounds = 8;
    for (int round = 0; round < most_rounds && is_pure && !fit.candidates.empty(); ++round) {
      const std::size_t known = sample_.rows().size();
      ask_separators(fit);
      ask_new(every_code_or_edges(fit.candidates.front().hypothesis.conversion()));
      if (sample_.rows().size() == known) break;
      fit = fitter_.fit();
    }
    return gather_evidence(sample_, fitter_, fit);
  }

 private:
  static Inputs every_code_or_edges(const Conversion& conversion) {
    const Format& from = conversion.from;
    if (from.width() > 16) return edge_inputs(conversion, for_confirming);
    Inputs inputs;
    for (std::uint64_t code = 0; code <= detail::ones(from.width()); ++code)
      inputs.push_back(code << from.padding_bits);
    return inputs;
  }

  /// In one call.
  Inputs ask(const Inputs& inputs) {
    Inputs outputs = converter_.convert(inputs);
    sample_.start_buffer();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      sample_.add({.input = inputs[i], .output = outputs.at(i), .index = i});
      asked_.insert(inputs[i]);
    }
    return outputs;
  }

  void ask_new(Inputs inputs) {
    std::erase_if(inputs, [&](std::uint64_t input) { return asked_.contains(input); });
    if (!inputs.empty()) ask(inputs);
  }

  /// Returns whether the order made no difference. The calls are short, since a long one may reach
  /// the converter in pieces, and then nobody knows what came before an element.
  bool ask_in_two_orders(const Inputs& all) {
    constexpr std::size_t length = 1024;
    const Conversion& declared = sample_.conversion();
    if (declared.random.seeded) return true;
    Inputs inputs;
    for (std::size_t i = 0; i < std::min(length, all.size()); ++i)
      inputs.push_back(all[i * all.size() / std::min(length, all.size())]);
    const Inputs rising = ask(inputs);
    std::ranges::reverse(inputs);
    const Inputs falling = ask(inputs);
    const auto are_alike = [&](std::uint64_t a, std::uint64_t b) {
      return a == b || (detail::is_nan(declared.to, a) && detail::is_nan(declared.to, b));
    };
    if (std::equal(rising.begin(), rising.end(), falling.rbegin(), are_alike)) return true;
    for (std::size_t start = 0; start < all.size() && start < 16 * length; start += length) {
      inputs.clear();
      for (std::size_t i = start / length; i < all.size() && inputs.size() < length;
           i += all.size() / length + 1)
        inputs.push_back(all[i]);
      ask(inputs);
    }
    return false;
  }

  void ask_separators(const Fit& fit) {
    for (const Fit::Candidate& candidate : fit.candidates) {
      if (!candidate.separator) continue;
      Inputs inputs = {std::get<std::uint64_t>(candidate.separator->request.input)};
      if (candidate.separator->history.has_seen_subnormal)
        inputs.insert(inputs.begin(), std::uint64_t{1} << sample_.conversion().from.padding_bits);
      ask(inputs);
    }
  }

  BatchConverter& converter_;
  Sample sample_;
  Fitter fitter_{sample_};
  std::unordered_set<std::uint64_t> asked_;
};

}  // namespace

Diagnosis diagnose_converter(const Keys& declared, BatchConverter& converter) {
  return Interview(declared, converter).run();
}

}  // namespace halfulp::diagnosis
