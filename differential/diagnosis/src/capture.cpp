#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <thread>

#include "diagnosis/conversions.hpp"
#include "fitter.hpp"
#include "halfulp/catalogue.hpp"
#include "model/report.hpp"
#include "runs.hpp"
#include "support/counts.hpp"
#include "support/parallel.hpp"
#include "unknown_bits.hpp"

namespace halfulp::diagnosis {
namespace {

class SampleSeries : public Series {
 public:
  SampleSeries(Sample& sample, std::uint64_t& inputless) : sample_(sample), inputless_(inputless) {
    sample.start_buffer();
  }

  [[nodiscard]] const Conversion& conversion() const override { return sample_.conversion(); }

  void observe(const Observation& observation) override {
    if (std::holds_alternative<UnknownInput>(observation.input)) {
      ++inputless_;
    } else if (observation.last_input) {
      if (add_run(sample_, observation) > 0)
        throw std::invalid_argument("this run crosses too many steps to be diagnosed whole");
    } else {
      sample_.add(observation);
    }
  }

 private:
  Sample& sample_;
  std::uint64_t& inputless_;
};

Diagnosis diagnose_sample(Sample& sample) {
  Fitter fitter(sample);
  const Fit fit = fitter.fit();
  const Hypothesis best =
      fit.candidates.empty() ? fitter.space().declared() : fit.candidates.front().hypothesis;
  split_runs(sample, best);
  for (const Departure& departure : fitter.space().departures(best))
    split_runs(sample, departure.without);
  Diagnosis diagnosis = gather_evidence(sample, fitter, fit);
  if (sample.keys().has_unknown_bits()) add_fairness(diagnosis, sample, fairness_of(sample));
  return diagnosis;
}

/// Each sample is diagnosed alone, so the result does not depend on the number of threads.
std::vector<Diagnosis> diagnose_each(const std::vector<Sample*>& samples) {
  std::vector<Diagnosis> diagnoses(samples.size());
  for_each_index(
      samples.size(), std::thread::hardware_concurrency(),
      [&](std::size_t /*thread*/, std::size_t i) { diagnoses[i] = diagnose_sample(*samples[i]); });
  return diagnoses;
}

/// Makes one sample of all that a file says of one converter under one conversion.
class SampleCollector : public Sink {
 public:
  SampleCollector(const std::string& name, Findings& findings) : name_(name), findings_(findings) {}

  std::unique_ptr<Series> open(const Setting& setting) override {
    if (setting.keys.has_unknown_bits() && !setting.keys.has("to"))
      throw std::invalid_argument("'to' is missing: stochastic rounding needs its target");
    Sample*& sample = by_identity_[setting.identity()];
    if (sample == nullptr) sample = &samples_.emplace_back(name_, setting, u64);
    return std::make_unique<SampleSeries>(*sample, inputless_);
  }

  void contradiction(const Place& place, const std::string& cause) override {
    findings_.contradictions.push_back({place.in(name_), cause});
  }

  void unchecked(const Place& /*place*/, std::uint64_t /*count*/, const Message& reason) override {
    note(message("some values were left out: {}", reason));
  }

  void error(const InputError& error) override { findings_.add_error(error); }

  void note(const Message& text) override { findings_.add_note(text); }

  void diagnose() {
    std::vector<Sample*> with_rows;
    for (Sample& sample : samples_) {
      if (!sample.rows().empty()) with_rows.push_back(&sample);
    }
    findings_.conversions = diagnose_each(with_rows);
    if (inputless_ > 0)
      note(fmt::format("{} values were left out, since they have no input", grouped(inputless_)));
    if (findings_.of() == 0 && findings_.errors.empty()) {
      error({name_, 0,
             inputless_ > 0
                 ? message("nothing was diagnosed: no value has an input; give them with {}",
                           Option{"inputs"})
                 : "nothing was diagnosed: the file holds no values"});
    }
  }

 private:
  const std::string& name_;
  Findings& findings_;
  std::deque<Sample> samples_;
  std::map<std::string, Sample*> by_identity_;
  std::uint64_t inputless_ = 0;
};

}  // namespace

Findings diagnose_capture(const std::string& name, const std::function<void(Sink&)>& read) {
  Findings findings;
  findings.subject = name;
  SampleCollector collector(name, findings);
  read(collector);
  collector.diagnose();
  return findings;
}

}  // namespace halfulp::diagnosis
