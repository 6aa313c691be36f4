#include "reports/phrases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "format/strings.hpp"
#include "halfulp/text.hpp"
#include "model/comparison.hpp"
#include "model/values.hpp"
#include "tensors/probes.hpp"

namespace halfulp {
namespace {

std::string coverage_phrase(const Report& report, const SweepReport& sweep) {
  if (report.is_exhaustive() && is_of_live_quantizer(report))
    return "Coverage: exhaustive; every pair of a block's maximum and an element was checked.";
  if (report.is_exhaustive()) return "Coverage: exhaustive; every input was checked.";
  std::string text = "Coverage: sampled";
  if (sweep.cover != Cover::all)
    text += fmt::format("; edges, and noise from seed {}", sweep.noise_seed);
  if (sweep.shards.size() == 1 && sweep.shard_count > 1) {
    text += fmt::format("; only shard {}/{}", *sweep.shards.begin(), sweep.shard_count);
  } else if (sweep.shards.size() < sweep.shard_count) {
    text += fmt::format("; only {} of {} shards", sweep.shards.size(), sweep.shard_count);
  }
  if (sweep.known_by_sample > 0)
    text += fmt::format(
        "; the profile's faults were asked only about the ends and middles of runs, which leaves "
        "out {}",
        counted(sweep.known_by_sample, "known value"));
  return text + (sweep.is_complete ? "." : "; the converter failed before the end.");
}

std::string run_coverage_phrase(const Report& report) {
  if (report.is_exhaustive()) return "Coverage: exhaustive; the runs hold every input.";
  RunCoverage sum;
  for (const FileReport& file : report.files) {
    const RunCoverage own = file.coverage.value_or(RunCoverage{});
    sum.converters += own.converters;
    sum.whole += own.whole;
  }
  if (sum.whole == 0) return "Coverage: sampled; the runs do not hold every input.";
  return fmt::format("Coverage: sampled; runs hold every input of {}.",
                     counted(sum.whole, "conversion"));
}

/// Of all the tests of a run, it gives the largest bias and the weakest test.
std::optional<Fairness> worst_fairness(const Report& report) {
  std::optional<Fairness> worst;
  for (const FileReport& file : report.files) {
    for (const Fairness& each : file.fairness) {
      if (!worst) worst = Fairness{};
      worst->values += each.values;
      if (std::abs(each.bias) > std::abs(worst->bias)) worst->bias = each.bias;
      worst->allowed_bias = std::max(worst->allowed_bias, each.allowed_bias);
      worst->least_visible_bias = std::max(worst->least_visible_bias, each.least_visible_bias);
    }
  }
  return worst;
}

}  // namespace

std::string fairness_phrase(const Fairness& fairness) {
  return fmt::format(
      "{} had a bias of {:+.2g} of a step; {:.2g} is allowed, and {}.",
      counted(fairness.values, "inexact value"), fairness.bias, fairness.allowed_bias,
      fairness.least_visible_bias < 1 ? fmt::format("the least that could have been seen is {:.2g}",
                                                    fairness.least_visible_bias)
                                      : "none could have been seen");
}

std::string counts_phrase(const Counts& counts) {
  return fmt::format("{} match, {} known, {} unspecified, {} mismatch", grouped(counts.match),
                     grouped(counts.known), grouped(counts.unspecified), grouped(counts.mismatch));
}

std::string_view verdict_word(const Report& report) {
  const Status status = report.status();
  if (status == Status::passed) return "PASS";
  return status == Status::failed ? "FAIL" : "ERROR";
}

std::string_view verdict_word(const TensorReport& tensor) {
  if (tensor.has_error) return "error";
  if (tensor.counts.mismatch > 0) return "mismatch";
  return tensor.reason.empty() ? "match" : "unchecked";
}

std::string verdict_phrase(const Report& report) {
  const Counts sum = report.totals();
  const auto files = static_cast<std::uint64_t>(
      std::count_if(report.files.begin(), report.files.end(),
                    [](const FileReport& file) { return file.counts.checked() > 0; }));
  std::string text =
      sum.checked() == 0
          ? "nothing was checked"
          : fmt::format("{} checked in {}: {}", counted(sum.checked(), "value"),
                        counted(files, report.sweep ? "conversion" : "file"), counts_phrase(sum));
  for (std::size_t kind = 0; kind < Gap::kinds.size(); ++kind) {
    if (const std::uint64_t count = report.gap_count(static_cast<Gap::Kind>(kind)); count > 0)
      text += "; " + counted(count, Gap::kinds.at(kind).one, Gap::kinds.at(kind).many);
  }
  std::uint64_t ignored = 0;
  for (const FileReport& file : report.files) ignored += file.ignored.size();
  if (ignored > 0) text += fmt::format("; {} ignored", grouped(ignored));
  if (report.sweep && !report.is_exhaustive()) text += "; not exhaustive";
  if (report.writing != Status::passed) text += "; a file could not be written";
  if (report.error_count() > 0) text += "; " + counted(report.error_count(), "error");
  if (!report.converter_failure.empty()) text += "; the converter failed";
  if (report.sweep && report.sweep->fits_no_version())
    text += "; no one version of the profile explains them all";
  for (const Probe& probe : report.probes()) {
    if (probe.fails(report.strict)) text += fmt::format("; the {} probe failed", probe.name());
  }
  return text;
}

std::vector<std::string> caveats(const Report& report) {
  std::vector<std::string> lines;
  if (report.sweep) lines.push_back(coverage_phrase(report, *report.sweep));
  if (report.has_runs()) lines.push_back(run_coverage_phrase(report));
  if (const auto worst = worst_fairness(report)) {
    const std::size_t tests = report.fairness_tests();
    lines.push_back(
        fmt::format("Stochastic rounding{}: {}",
                    tests > 1 ? fmt::format(", at worst in {} tests", grouped(tests)) : "",
                    fairness_phrase(*worst)));
  }
  if (const std::uint64_t weak = report.totals().weak; weak > 0)
    lines.push_back(fmt::format(
        "Weak check: {} had no inputs, so were only checked for being values of their type.",
        counted(weak, "value")));
  if (report.bound) {
    const auto& [share, worst] = *report.bound;
    // A sweep's place is a list of all the operands, which is left to the JSON.
    lines.push_back(fmt::format(
        "Bound: the worst result {}{}: {}, where the exact sum rounds to {}.",
        share < 1000 ? fmt::format("used {:.1f}% of it", 100 * share) : "is far outside it",
        report.sweep ? "" : ", at " + worst.location.text(), show(worst.observed).phrase(),
        show(worst.expected).phrase()));
  }
  if (report.tolerance)
    lines.push_back(fmt::format("Tolerance: {}; the largest distance seen is {}.",
                                counted(*report.tolerance, "step"),
                                counted(report.largest_distance, "step")));
  return lines;
}

std::string Shown::phrase() const {
  return (bits.empty() ? value : fmt::format("{} ({})", bits, value)) +
         (flags.empty() ? "" : " [" + flags + "]");
}

Shown show(const Number& number, Digits digits) {
  Shown shown{number.operands, number.text, number.flags ? show_flags(*number.flags) : ""};
  if (!number.code) return shown;
  const auto& [format, bits] = *number.code;
  shown.bits = show_bits(format, bits);
  if (number.text.empty())
    shown.value = digits == Digits::all ? exact_text(format, bits) : show_value(format, bits);
  return shown;
}

Shown show_output(const Number& number) {
  Shown shown = show(number);
  if (number.code && !is_code(number.code->format, number.code->bits)) shown.value = "no code";
  return shown;
}

std::string unchecked_phrase(const Remark& remark, const Spelling& spell) {
  return counted(remark.count, "value") + " unchecked: " + spell(remark.text);
}

std::string gap_phrase(const Gap& gap, const Spelling& spell) {
  return counted(gap.count, gap.words().one, gap.words().many) + ": " + spell(gap.text);
}

std::string failure_phrase(const Failure& failure) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view label, const Shown& shown) {
    if (!shown.value.empty()) parts.push_back(fmt::format("{} {}", label, shown.phrase()));
  };
  add("input", show(failure.input));
  add("observed", show(failure.observed));
  add("expected", show(failure.expected));
  if (!failure.reason.empty()) parts.push_back(failure.reason);
  if (!failure.deviation.empty()) parts.push_back("known deviation " + failure.deviation);
  return join(parts) + (failure.claim.empty() ? "" : " (" + failure.claim + ")");
}

}  // namespace halfulp
