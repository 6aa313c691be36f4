#include "tensors/checking/finding.hpp"

#include <limits>

#include "halfulp/names.hpp"

namespace halfulp::tensors {
namespace {

Finding check_under(const Layout& layout, const TensorOptions& options, Answers& answers,
                    bool is_sample) {
  Pieces pieces(layout, is_sample);
  const Bench bench{layout, options, answers, pieces};
  Finding finding = layout.is_scaled() ? check_scaled(bench) : check_cast(bench);
  finding.layout = layout;
  finding.report.name = layout.parts.name;
  finding.report.from = format_name(layout.from);
  finding.report.layout = layout.description();
  return finding;
}

}  // namespace

Finding check_tensor(const Parts& parts, const Tensor& original, const TensorOptions& options,
                     Answers& answers) {
  const std::vector<Layout> layouts = possible_layouts(parts, original, options);
  const Layout* best = &layouts.front();
  std::uint64_t fewest = std::numeric_limits<std::uint64_t>::max();
  for (const Layout& layout : layouts) {
    if (layouts.size() == 1 || fewest == 0) break;
    const std::uint64_t misses = check_under(layout, options, answers, true).report.unexplained;
    if (misses >= fewest) continue;
    best = &layout;
    fewest = misses;
  }
  return check_under(*best, options, answers, false);
}

}  // namespace halfulp::tensors
