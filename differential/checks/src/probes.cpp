#include "checks/probes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <random>

#include "checks/edge_operands.hpp"
#include "checks/edges.hpp"
#include "checks/lanes.hpp"
#include "format/strings.hpp"
#include "halfulp/detail/layout.hpp"
#include "oracle/convert.hpp"
#include "support/ordering.hpp"

namespace halfulp {
namespace {

using Bits = std::vector<std::uint64_t>;
using Finding = Probe::Result;
using Kind = Probe::Kind;

struct Variation {
  CallConditions conditions;
  std::string description;
  /// How many elements to convert, going round the inputs. 0 is each input once.
  std::size_t count = 0;
};

/// Compares calls with one plain call on the same inputs.
class Prober {
 public:
  /// Without a judge, only NaNs may differ. With `cases`, each input is a place among them.
  Prober(Subject& converter, const Format& to, Bits inputs, Judge* judge = nullptr,
         std::span<const Terms> cases = {})
      : converter_(converter),
        judge_(judge),
        to_(to),
        inputs_(std::move(inputs)),
        cases_(cases),
        usual_(ask(inputs_)) {}

  Probe vary(Kind kind, const std::vector<Variation>& variations) {
    Probe probe{kind};
    std::size_t start = 0;
    for (const auto& [conditions, description, count] : variations) {
      if (!converter_.allows(conditions)) continue;
      probe.result = Finding::independent;
      // A seed draws R by position, so an input must then keep its own.
      if (is_seeded() || count == 0) start = 0;
      Bits batch(count == 0 || (is_seeded() && count > inputs_.size()) ? inputs_.size() : count);
      for (std::size_t at = 0; at < batch.size(); ++at)
        batch[at] = inputs_[(start + at) % inputs_.size()];
      const Bits varied = ask(batch, conditions);
      for (const std::uint64_t output : varied) {
        const std::size_t i = start;
        if (++start == inputs_.size()) start = 0;
        if (is_same(i, output, usual_[i])) continue;
        return {kind, Finding::dependent,
                fmt::format("{} gives {}, but {} {}", input_text(inputs_[i]),
                            output_text(usual_[i]), output_text(output), description)};
      }
    }
    return probe;
  }

  /// A sentence on the first wrong answer to the plain call among these inputs, or "".
  std::string wrong_answer(std::uint64_t first, std::uint64_t last) {
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      if (inputs_[i] < first || inputs_[i] > last) continue;
      const Judgement judgement = judged(i, usual_[i]);
      if (judgement.verdict != Verdict::mismatch) continue;
      return fmt::format("{} gives {} in a call of {} elements, and should give {}",
                         input_text(inputs_[i]), output_text(usual_[i]), inputs_.size(),
                         output_text(judgement.expected.value_or(Result{}).bits));
    }
    return "";
  }

  /// FNV-1a, by words.
  [[nodiscard]] std::uint64_t checksum() const {
    std::uint64_t sum = 0xcbf29ce484222325;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      if (ask_oracle(judge_->conversion(), asked(i).operand()).open_case != oracle::OpenCase::none)
        continue;
      sum =
          (sum ^ (detail::is_nan(to_, usual_[i]) ? ~std::uint64_t{0} : usual_[i])) * 0x100000001b3;
    }
    return sum;
  }

  Probe reorder() {
    for (const std::vector<std::size_t>& order : other_orders()) {
      Bits reordered;
      for (const std::size_t i : order) reordered.push_back(inputs_[i]);
      const Bits varied = ask(reordered);
      for (std::size_t at = 0; at < order.size(); ++at) {
        const std::size_t i = order[at];
        if (is_same(i, varied[at], usual_[i])) continue;
        std::string witness = blame_predecessor(reordered, at);
        if (witness.empty()) witness = blame_predecessor(inputs_, i);
        if (witness.empty())
          witness =
              fmt::format("{} gives {}, but {} when the batch is in another order",
                          input_text(inputs_[i]), output_text(usual_[i]), output_text(varied[at]));
        return {Kind::order, Finding::dependent, witness};
      }
    }
    return {Kind::order, Finding::independent};
  }

 private:
  Bits ask(const Bits& inputs, const CallConditions& conditions = {}) {
    if (cases_.empty()) return converter_.convert(inputs, 0, conditions);
    std::vector<Terms> chosen;
    chosen.reserve(inputs.size());
    for (const std::uint64_t place : inputs) chosen.push_back(cases_[place]);
    return results_of(converter_, chosen, 0, conditions);
  }

  [[nodiscard]] Observation asked(std::size_t i, std::uint64_t output = 0) const {
    Observation observation{.input = inputs_[i], .output = output, .index = i};
    if (!cases_.empty()) observation.input = &cases_[inputs_[i]];
    return observation;
  }

  /// Shuffled, falling and rising. If one input spoils all later results, a shuffle meets it early
  /// and looks like the first call. One of the sorted orders meets it late.
  [[nodiscard]] std::array<std::vector<std::size_t>, 3> other_orders() const {
    std::vector<std::size_t> shuffled(inputs_.size());
    std::iota(shuffled.begin(), shuffled.end(), 0);
    std::shuffle(shuffled.begin(), shuffled.end(), std::mt19937_64(shuffled.size()));
    const std::uint64_t magnitude = detail::ones(8 * static_cast<int>(converter_.sizes().in) - 1);
    std::vector<std::size_t> rising = shuffled;
    sort_by(rising, [&](std::size_t i) { return inputs_[i] & magnitude; });
    return {shuffled, {rising.rbegin(), rising.rend()}, rising};
  }

  [[nodiscard]] bool is_seeded() const {
    return judge_ != nullptr && judge_->conversion().random.seeded;
  }

  Judgement judged(std::size_t i, std::uint64_t output) { return judge_->judge(asked(i, output)); }

  [[nodiscard]] bool are_alike(std::uint64_t a, std::uint64_t b) const {
    return a == b || (detail::is_nan(to_, a) && detail::is_nan(to_, b));
  }

  bool is_same(std::size_t i, std::uint64_t a, std::uint64_t b) {
    if (a == b || judge_ == nullptr) return are_alike(a, b);
    const auto [known, is_new] = excused_.try_emplace({i, a});
    if (!is_new) return known->second;
    return known->second = are_same_answer(*judge_, asked(i), a, b);
  }

  [[nodiscard]] std::string input_text(std::uint64_t bits) const {
    if (!cases_.empty()) return number_of(judge_->conversion(), cases_[bits]).text;
    return fmt::format("0x{:0{}x}", bits, 2 * converter_.sizes().in);
  }
  [[nodiscard]] std::string output_text(std::uint64_t bits) const {
    return fmt::format("0x{:0{}x}", bits, 2 * converter_.sizes().out);
  }

  /// Bisects for one earlier input that changes the result at `at`. Returns "" if there is none.
  std::string blame_predecessor(const Bits& batch, std::size_t at) {
    const auto after = [&](std::span<const std::uint64_t> before) {
      Bits both(before.begin(), before.end());
      both.push_back(batch[at]);
      return ask(both).back();
    };
    const std::uint64_t alone = after({});
    std::span<const std::uint64_t> suspects(batch.data(), at);
    while (suspects.size() > 1) {
      const auto earlier = suspects.first(suspects.size() / 2);
      suspects = are_alike(after(earlier), alone) ? suspects.subspan(earlier.size()) : earlier;
    }
    const std::uint64_t changed = after(suspects);
    if (suspects.empty() || are_alike(changed, alone)) return "";
    return fmt::format("{} gives {} alone, but {} after {} in the same batch",
                       input_text(batch[at]), output_text(alone), output_text(changed),
                       input_text(suspects[0]));
  }

  Subject& converter_;
  Judge* judge_;
  Format to_;
  Bits inputs_;
  std::span<const Terms> cases_;
  Bits usual_;
  std::map<std::pair<std::size_t, std::uint64_t>, bool> excused_;  // By input and answer.
};

std::vector<Variation> batch_lengths(bool tries_long_buffers) {
  std::vector<Variation> variations;
  const auto add = [&](std::size_t length, std::size_t count) {
    variations.push_back(
        {{.batch_length = length}, fmt::format("in batches of {}", length), count});
  };
  for (const std::size_t length : {1U, 2U, 3U, 7U, 15U, 17U, 31U, 63U, 65U, 257U}) add(length, 0);
  add(filter_batch_length, 0);
  // Every length up to four of the widest vectors of bytes, and every tail of such a loop after
  // many rounds of it.
  constexpr std::size_t unrolled = 4 * std::size_t{64};
  for (std::size_t length = 4; length <= unrolled + 4; ++length)
    add(length, length * std::max<std::size_t>(8, 1024 / length));
  for (std::size_t tail = 0; tail < unrolled; ++tail) add(8 * unrolled + tail, 8 * unrolled + tail);
  if (!tries_long_buffers) return variations;
  // Libraries hand long buffers to threads, or write them past the cache.
  for (const std::size_t length : {(1U << 14U) + 5, 1U << 17U, (1U << 19U) + 37, (1U << 22U) + 91})
    add(length, length);
  // Few inputs fall in what is left over from the threads' shares, so that is tried many times.
  constexpr std::size_t ragged = (1U << 17U) + unrolled - 1;
  add(ragged, 16 * ragged);
  return variations;
}

std::vector<Variation> misalignments(bool tries_long_buffers) {
  std::vector<Variation> variations;
  const auto add = [&](std::size_t in, std::size_t out, std::size_t length, std::size_t count) {
    variations.push_back({{.batch_length = length, .input_offset = in, .output_offset = out},
                          fmt::format("when the input starts {} and the output {} elements past a "
                                      "cache line, in batches of {}",
                                      in, out, length),
                          count});
  };
  for (std::size_t offset = 1; offset < 64; ++offset) {
    for (const auto& [in, out] : {std::pair<std::size_t, std::size_t>(offset, offset),
                                  {0, offset},
                                  {offset, 0},
                                  {offset, (5 * offset + 3) % 64}}) {
      add(in, out, 1000, 1000);
      add(in, out, 1 + offset % 5, 60);
    }
  }
  // Every input must meet the code that runs up to the first aligned element, and the code after
  // it.
  for (const std::size_t length : {3U, 70U, 8192U}) add(1, 1, length, 0);
  if (tries_long_buffers) {
    for (const std::size_t length : {(1U << 17U) + 3, (1U << 21U) + 70}) add(1, 1, length, length);
  }
  return variations;
}

Probe probe_lanes(Subject& converter, Judge& judge, Bits inputs,
                  std::span<const Failure> failures) {
  for (const Failure& failure : failures) {
    if (failure.input.code) inputs.push_back(failure.input.code->bits);
  }
  const LaneSurvey survey = survey_lanes(converter, judge.conversion(), std::move(inputs), &judge);
  std::vector<std::string> findings;
  if (survey.swapped)
    findings.push_back(fmt::format("{}: {}", swapped_lanes, survey.swapped->sentence));
  if (survey.unlike) findings.push_back("the lanes differ: " + survey.unlike->sentence);
  if (survey.cross_talk) findings.push_back("cross-talk: " + survey.cross_talk->sentence);
  return {Kind::lanes, findings.empty() ? Finding::independent : Finding::dependent,
          join(findings, "; ")};
}

Probe probe_output_guard(const Subject& converter) {
  if (converter.has_written_out_of_bounds())
    return {Kind::output_guard, Finding::dependent, "it writes outside its output buffer"};
  return {Kind::output_guard,
          converter.guards_output() ? Finding::independent : Finding::not_probed};
}

/// A sum may well take another order in another call, so only its output buffer is watched.
ProbeFindings probe_dots(const Subject& converter) {
  ProbeFindings findings;
  for (const Kind kind : {Kind::repetition, Kind::order, Kind::batch_length, Kind::alignment,
                          Kind::host_rounding, Kind::flush_to_zero})
    findings.probes.push_back({kind});
  findings.probes.push_back(probe_output_guard(converter));
  return findings;
}

}  // namespace

bool are_same_answer(Judge& judge, Observation asked, std::uint64_t a, std::uint64_t b) {
  const auto verdict_on = [&](std::uint64_t output) {
    asked.output = output;
    return judge.judge(asked).verdict;
  };
  const auto [better, worse] = std::minmax({verdict_on(a), verdict_on(b)});
  const Format& to = judge.conversion().to;
  return a == b || (detail::is_nan(to, a) && detail::is_nan(to, b)) || judge.has_unknown_bits()
             ? (better == Verdict::mismatch) == (worse == Verdict::mismatch)
             : worse == Verdict::unspecified;
}

Probe probe_order(Subject& converter, const Format& to, const Bits& inputs) {
  return Prober(converter, to, inputs).reorder();
}

ProbeFindings run_probes(Subject& converter, Judge& judge, const ProbeOptions& options) {
  if (judge.op() == Op::dot) return probe_dots(converter);
  const Conversion& conversion = judge.conversion();
  // Shuffled, so that the ends of batches fall on inputs of every sort.
  // With unknown random bits, a probe can find only what is not a neighbour, so fewer are run.
  const std::size_t thinning = judge.has_unknown_bits() ? 17 : 1;
  const std::size_t most_inputs = 20'000 / thinning;
  std::vector<Terms> cases;
  Bits inputs;
  if (judge.op() == Op::convert) {
    inputs = edge_inputs(conversion, {.boundaries = 512, .sticky_boundaries = 16, .noise = 2048});
  } else {
    cases = edge_operands({judge.op(), conversion}, {.count = 2048});
    inputs.resize(cases.size());
    std::iota(inputs.begin(), inputs.end(), 0);
  }
  std::shuffle(inputs.begin(), inputs.end(), std::mt19937_64(inputs.size()));
  inputs.resize(std::min(inputs.size(), most_inputs));
  Prober prober(converter, conversion.to, inputs, &judge, cases);

  std::vector<Probe> probes = {
      prober.vary(Kind::repetition, {{{}, "when the same call is repeated"}})};
  // A converter that differs from call to call, or from lane to lane, would seem to depend on
  // everything.
  const bool is_repeatable = probes[0].result == Finding::independent;
  if (converter.lanes() > 1)
    probes.push_back(is_repeatable ? probe_lanes(converter, judge, inputs, options.failures)
                                   : Probe{Kind::lanes});
  const bool is_steady = probes.back().result == Finding::independent;
  const auto vary = [&](Kind kind, std::vector<Variation> variations) {
    constexpr std::size_t always_kept = 16;
    constexpr std::size_t most_cases = 1 << 17;
    std::erase_if(variations, [&, index = std::size_t{0}](const Variation& variation) mutable {
      ++index;
      return (index > always_kept && index % thinning != 0) ||
             (!cases.empty() && variation.count > most_cases);
    });
    probes.push_back(is_steady ? prober.vary(kind, variations) : Probe{kind});
  };
  probes.push_back(is_steady && !conversion.random.seeded ? prober.reorder() : Probe{Kind::order});
  vary(Kind::batch_length, batch_lengths(options.tries_long_buffers));
  if (probes.back().result != Finding::dependent) {
    const std::string witness =
        prober.wrong_answer(options.passed_inputs.first, options.passed_inputs.second);
    if (!witness.empty()) probes.back() = {Kind::batch_length, Finding::dependent, witness};
  }
  vary(Kind::alignment, misalignments(options.tries_long_buffers));
  vary(Kind::host_rounding,
       {{{.rounding = HostRounding::up}, "when the host's rounding mode is FE_UPWARD"},
        {{.rounding = HostRounding::down}, "when the host's rounding mode is FE_DOWNWARD"},
        {{.rounding = HostRounding::toward_zero},
         "when the host's rounding mode is FE_TOWARDZERO"}});
  vary(Kind::flush_to_zero, {{{.flush_to_zero = true}, "under FTZ and DAZ"}});

  probes.push_back(probe_output_guard(converter));
  return {probes, is_repeatable ? prober.checksum() : 0};
}

}  // namespace halfulp
