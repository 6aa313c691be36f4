#include "checks/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <utility>

#include "checks/edge_operands.hpp"
#include "checks/edges.hpp"
#include "checks/probes.hpp"
#include "model/plot_window.hpp"
#include "support/bytes.hpp"
#include "sweep_checker.hpp"

namespace halfulp {
namespace {

/// Numbers the inputs of a sweep, and hands them out in rising order.
class Workload {
 public:
  Workload(const Keys& keys, const SweepOptions& options) : options_(options), op_(keys.op()) {
    if (op_ == Op::convert) {
      number_inputs(keys, options);
    } else {
      number_cases(keys.operation(), options);
    }
    next_ = options.shard.begin(total_);
    end_ = options.shard.end(total_);
    size_ = end_ - next_;
  }

  [[nodiscard]] bool is_range() const { return op_ == Op::convert && listed_.empty(); }
  [[nodiscard]] bool has_untried_combinations(const Conversion& conversion) const {
    return plan_ && !plan_->has_every_combination() &&
           (options_.wiring.lane_count() > 1 || conversion.random.seeded);
  }
  [[nodiscard]] std::uint64_t units() const { return (size_ + unit_ - 1) / unit_; }

  /// The first and the last input of this shard.
  [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> span() const {
    // The probes' operands are surely among the sweep's only if it has them all.
    if (op_ != Op::convert)
      return cases_.empty() && size_ == total_ ? std::pair(std::uint64_t{0}, ~std::uint64_t{0})
                                               : std::pair<std::uint64_t, std::uint64_t>(1, 0);
    if (listed_.empty()) return {end_ - size_, end_ - 1};
    // A share of a plan has inputs from all over.
    if (size_ == 0 || (plan_ && size_ < total_)) return {1, 0};
    // The inputs between two listed ones go with the lower.
    return {end_ == size_ ? 0 : listed_[end_ - size_],
            end_ == listed_.size() ? ~std::uint64_t{0} : listed_[end_] - 1};
  }

  /// Returns false when none is left.
  bool check_next(SweepChecker& checker, Subject& converter) {
    const std::uint64_t begin = next_.fetch_add(unit_);
    if (begin >= end_) return false;
    const std::uint64_t count = std::min(unit_, end_ - begin);
    if (plan_)
      checker.check_calls(converter, *plan_, plan_->size() * begin / total_,
                          plan_->size() * (begin + count) / total_);
    if (!cases_.empty()) {
      checker.check_terms(converter, std::span(cases_).subspan(begin, count), begin);
    } else if (op_ != Op::convert) {
      checker.check_cases(converter, begin, begin + count, options_.noise_seed);
    } else if (listed_.empty()) {
      for (std::size_t shift = 0; shift < converter.lanes(); ++shift) {
        converter.shift_lanes(shift);
        checker.check_range(converter, begin, begin + count - 1);
      }
    } else if (!plan_) {
      checker.check_list(converter, std::span(listed_).subspan(begin, count), begin);
    }
    if (options_.on_progress)
      options_.on_progress(static_cast<double>(count) / static_cast<double>(size_));
    return true;
  }

  void abandon() { next_ = end_; }

 private:
  void number_inputs(const Keys& keys, const SweepOptions& options) {
    const Conversion conversion = keys.resolve();
    constexpr int widest_listed_source = 20;
    const Format& from = conversion.from;
    if (options.cover == Cover::edges) {
      EdgeOptions edges{.seed = options.noise_seed};
      // Ties and sticky bits decide nothing there.
      if (keys.has_unknown_bits())
        edges = {.boundaries = 4096, .sticky_boundaries = 8, .noise = 1 << 14, .seed = edges.seed};
      listed_ = edge_inputs(conversion, edges);
    } else if (from.width() <= widest_listed_source) {
      listed_ = all_inputs(from);
    }
    if (const Wiring& wiring = options.wiring; wiring.has_other_operands()) {
      plan_.emplace(
          conversion, is_range() ? edge_inputs(conversion, {.seed = options.noise_seed}) : listed_,
          wiring.lane_count(),
          wiring.supplies_random ? CallPlan::Randomness::varied : CallPlan::Randomness::none);
    }
    total_ = listed_.empty() ? std::uint64_t{1} << from.width() : listed_.size();
    unit_ = listed_.empty() ? 1 << 23 : 1 << 16;
  }

  void number_cases(const Operation& operation, const SweepOptions& options) {
    if (options.cover == Cover::all) {
      total_ = std::uint64_t{1} << operand_bits(operation);
      unit_ = std::clamp<std::uint64_t>(total_ / 64, 1 << 16, 1 << 23);
      return;
    }
    cases_ = edge_operands(operation, {.seed = options.noise_seed, .length = options.length});
    total_ = cases_.size();
    unit_ = op_ == Op::dot ? 1 << 10 : 1 << 16;
  }

  const SweepOptions& options_;
  Op op_;
  std::vector<Terms> cases_;           // Of an operation. If empty, case_at() numbers them.
  std::vector<std::uint64_t> listed_;  // If empty, each input is its own number.
  std::optional<CallPlan> plan_;       // It takes the place of a list, or goes with a range.
  std::uint64_t total_ = 0;
  std::uint64_t unit_ = 0;
  std::atomic<std::uint64_t> next_;
  std::uint64_t end_ = 0;
  std::uint64_t size_ = 0;
};

struct Worker {
  std::unique_ptr<SweepChecker> checker;
  std::unique_ptr<Subject> converter = {};
  std::exception_ptr failure = {};
  std::string build = {};
  std::optional<std::uint64_t> fairness_seed = {};  // If this one is to test fairness.

  void work(Workload& workload, const SubjectFactory& start) {
    try {
      converter = start();
      if (const auto files = converter->files(); !files.empty()) build = sha256_of_all(files);
      if (fairness_seed) checker->check_fairness(*converter, *fairness_seed);
      while (workload.check_next(*checker, *converter)) {
      }
    } catch (...) {
      failure = std::current_exception();
      workload.abandon();
    }
  }
};

/// Joins the rows of a range that continue each other.
void join_runs(std::vector<TestVector>& rows) {
  std::vector<TestVector> runs;
  for (const TestVector& row : rows) {
    if (!runs.empty() && runs.back().input + runs.back().length == row.input &&
        runs.back().result.bits == row.result.bits) {
      runs.back().length += row.length;
    } else {
      runs.push_back(row);
    }
  }
  rows = std::move(runs);
}

/// Runs from several lanes would overlap, so each is given by its ends.
void split_runs(std::vector<TestVector>& rows) {
  std::vector<TestVector> ends;
  for (TestVector row : rows) {
    const std::uint64_t length = std::exchange(row.length, 1);
    ends.push_back(row);
    row.input += length - 1;
    if (length > 1) ends.push_back(row);
  }
  rows = std::move(ends);
}

void shape_rows(const SweepOptions& options, bool can_be_runs) {
  if (options.rows == nullptr) return;
  if (options.wiring.has_other_operands()) {
    split_runs(*options.rows);
  } else if (can_be_runs) {
    join_runs(*options.rows);
  }
}

void gather(const std::vector<Worker>& workers, const SweepOptions& options, Report& report) {
  DeviationsSeen evidence;
  bool has_dropped_rows = false;
  for (const Worker& worker : workers) {
    SweepChecker& checker = *worker.checker;
    report.add_sweep(checker.report());
    evidence.shown.insert(checker.evidence().shown.begin(), checker.evidence().shown.end());
    evidence.missed.insert(checker.evidence().missed.begin(), checker.evidence().missed.end());
    has_dropped_rows = has_dropped_rows || checker.has_dropped_rows();
    if (options.rows != nullptr)
      options.rows->insert(options.rows->end(), checker.rows().begin(), checker.rows().end());
  }
  FileReport& file = report.files.back();
  file.stale = evidence.stale_ids();
  if (has_dropped_rows)
    file.notes.emplace_back("the saved capture has only some of the rows of each verdict");
  if (options.rows != nullptr) {
    std::sort(options.rows->begin(), options.rows->end(),
              [](const TestVector& a, const TestVector& b) { return a.index < b.index; });
  }
}

void note_untried_combinations(const SweepOptions& options, Report& report) {
  if (report.sweep) report.sweep->has_untried_combinations = true;
  if (options.cover != Cover::all) return;
  report.files.back().notes.emplace_back(
      options.wiring.lane_count() > 1
          ? "a whole sweep puts every input in every lane, but not beside every neighbour"
          : "a whole sweep tries every input, but not with every value of R");
}

/// Asks the converter about the inputs around each witness that will be plotted.
void sample_around_witnesses(Subject& converter, const Keys& keys, Report& report) {
  if (keys.op() != Op::convert) return;
  auto& samples = report.conversions[keys.text()].samples;
  for (const Failure* witness : witnesses_of(report, keys.text())) {
    const auto window = PlotWindow::around(*witness);
    if (!window) continue;
    const std::vector<std::uint64_t> outputs = converter.convert(window->inputs);
    for (std::size_t i = 0; i < outputs.size(); ++i)
      samples.emplace_back(window->inputs[i], outputs[i]);
  }
}

void probe_converter(Subject& converter, const Setting& setting, const SweepOptions& options,
                     const Workload& workload, Report& report) {
  if (!report.sweep) return;
  DeviationsSeen seen_by_probes;
  Judge judge(setting, options.profile, options.judging, seen_by_probes);
  const bool has_passed = report.files.back().counts.mismatch == 0;
  const auto [probes, answers] = run_probes(
      converter, judge,
      {has_passed ? workload.span() : std::pair<std::uint64_t, std::uint64_t>(1, 0),
       options.probes_long_buffers && !judge.has_unknown_bits(), report.files.back().failures});
  report.sweep->probes = probes;
  if (options.records_answers && !judge.has_unknown_bits())
    report.sweep->build += fmt::format("/{:016x}", answers);
}

}  // namespace

Report blank_sweep_report(const Message& converter, const SweepOptions& options, bool strict) {
  return {.strict = strict,
          .tolerance = options.judging.tolerance,
          .sweep = SweepReport{.converter = converter,
                               .cover = options.cover,
                               .noise_seed = options.noise_seed,
                               .shard_count = options.shard.count,
                               .shards = {options.shard.index}}};
}

void sweep(const Setting& setting, const SubjectFactory& start, const SweepOptions& options,
           Report& report) {
  constexpr std::size_t most_saved_rows = 1 << 22;
  const Conversion conversion = setting.keys.resolve();
  Workload workload(setting.keys, options);
  std::vector<Worker> workers(
      std::max<std::size_t>(std::min<std::uint64_t>(workload.units(), options.threads), 1));
  for (Worker& worker : workers) {
    worker.checker = std::make_unique<SweepChecker>(
        setting, options.profile, options.judging, blank_sweep_report("", options, report.strict),
        options.rows != nullptr ? most_saved_rows / workers.size() : 0);
  }
  const bool has_unknown_bits = setting.keys.has_unknown_bits();
  if (has_unknown_bits && options.shard.index == 1) workers[0].fairness_seed = options.noise_seed;
  {
    std::vector<std::jthread> others;
    for (std::size_t i = 1; i < workers.size(); ++i)
      others.emplace_back([&, i] { workers[i].work(workload, start); });
    workers[0].work(workload, start);
  }
  gather(workers, options, report);
  if (has_unknown_bits && options.shard.index != 1)
    report.files.back().add_note("this shard checks only for neighbours; shard 1 tests fairness");
  shape_rows(options, workload.is_range() && !conversion.random.seeded && !has_unknown_bits);
  if (workload.has_untried_combinations(conversion)) note_untried_combinations(options, report);
  try {
    for (const Worker& worker : workers) {
      if (!worker.failure) continue;
      if (report.sweep) report.sweep->is_complete = false;
      std::rethrow_exception(worker.failure);
    }
    if (report.sweep) report.sweep->build = workers[0].build;
    if (!std::ranges::all_of(
            workers, [&](const Worker& worker) { return worker.build == workers[0].build; }))
      throw ConverterFailure("the converter's files changed while its copies were starting");
    const auto overrunning = std::find_if(workers.begin(), workers.end(), [](const Worker& worker) {
      return worker.converter->has_written_out_of_bounds();
    });
    Subject& converter = *(overrunning == workers.end() ? workers[0] : *overrunning).converter;
    if (report.samples_wanted > 0) sample_around_witnesses(converter, setting.keys, report);
    if (options.runs_probes) probe_converter(converter, setting, options, workload, report);
  } catch (const ConverterFailure& failure) {
    report.converter_failure = failure.cause();
  }
}

}  // namespace halfulp
