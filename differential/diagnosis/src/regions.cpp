#include "regions.hpp"

#include <algorithm>
#include <optional>

#include "model/comparison.hpp"
#include "patterns.hpp"
#include "probing.hpp"
#include "support/ordering.hpp"
#include "witnesses.hpp"

namespace halfulp::diagnosis {
namespace {

std::uint64_t inputs_before(const Point& point) {
  return point.row != nullptr ? point.row->inputs_before : 0;
}

class RegionFinder {
 public:
  RegionFinder(const Sample& sample, const Grader& grader, Subject* converter)
      : sample_(sample), grader_(grader), points_(grader.points()) {
    if (converter != nullptr) prober_.emplace(*converter, grader).explore(points_);
  }

  [[nodiscard]] std::vector<Region> regions() const {
    std::vector<Region> found;
    for (const Stretch stretch : find_stretches(points_, grader_.source()))
      found.push_back(describe(stretch));
    return found;
  }

 private:
  [[nodiscard]] Region describe(Stretch stretch) const {
    const Format& source = grader_.source();
    const FaultModel& model = grader_.predictor().model();
    const Point& first = stretch.front();
    const Row probe{.observation = {.input = first.input, .output = first.output}};
    Region region{
        .first = {source, first.input},
        .last = {source, stretch.back().input},
        .pattern = pattern_of(stretch, model.conversion()),
        .witness = witness_of(sample_, first.row != nullptr ? *first.row : probe, grader_, model)};
    for (std::size_t i = 0; i < stretch.size(); ++i) {
      if (!stretch[i].is_wrong) continue;
      const std::uint64_t in_run = inputs_before(stretch[i]);
      region.seen += 1 + in_run;
      const bool follows_wrong = prober_ && i > 0 && stretch[i - 1].is_wrong;
      region.count += follows_wrong
                          ? (stretch[i].input - stretch[i - 1].input) >> source.padding_bits
                          : 1 + in_run;
    }
    add_runs(stretch, region);
    return region;
  }

  void add_runs(Stretch stretch, Region& region) const {
    if (prober_ && !prober_->has_mapped(stretch)) {
      region.omission = Omission::too_many;
      return;
    }
    const Point* previous = nullptr;
    for (const Point& point : stretch) {
      const bool is_listed = point.is_wrong && can_list(point);
      if (point.is_wrong && !is_listed) region.omission = Omission::no_one_code;
      if (is_listed && previous != nullptr && previous->output == point.output &&
          (prober_ || previous->input + 1 + inputs_before(point) == point.input)) {
        region.runs.back().last = point.input;
      } else if (is_listed) {
        region.runs.push_back({point.input - inputs_before(point), point.input, point.output});
      }
      previous = is_listed ? &point : nullptr;
    }
  }

  /// Where R differs from row to row, the input does not decide the output.
  [[nodiscard]] bool can_list(const Point& point) const {
    return point.is_plain && is_code(grader_.target(), point.output) &&
           !sample_.conversion().random.seeded && !sample_.keys().has_unknown_bits() &&
           (point.row == nullptr || !point.row->observation.random);
  }

  const Sample& sample_;
  const Grader& grader_;
  Points points_;
  std::optional<Prober> prober_;
};

/// The regions with the fewest runs are kept, so that one large region does not cost the others.
void keep_within_limit(std::vector<Region>& regions) {
  std::vector<Region*> by_size;
  by_size.reserve(regions.size());
  for (Region& region : regions) by_size.push_back(&region);
  sort_by(by_size, [](const Region* region) { return region->runs.size(); });
  std::size_t total = 0;
  for (Region* region : by_size) {
    total += region->runs.size();
    if (total <= most_exceptions) continue;
    region->runs = {};
    region->omission = Omission::too_many;
  }
}

}  // namespace

std::vector<Region> find_regions(const Sample& sample, const Grader& grader, Subject* converter) {
  std::vector<Region> regions = RegionFinder(sample, grader, converter).regions();
  keep_within_limit(regions);
  return regions;
}

}  // namespace halfulp::diagnosis
