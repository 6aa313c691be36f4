// Lays the blocks of each probe out as tensors.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>

#include "checks/quantizer_inputs.hpp"
#include "impl/elements.hpp"
#include "model/array_tensor.hpp"
#include "quantizers/block_sketches.hpp"
#include "support/host_environment.hpp"

namespace halfulp::tensors {
namespace {

/// Kernels ask for multiples of 128. A quantiser that is not told the shape may count on the width.
Layout least_layout(const QuantizerClaim& claim) {
  constexpr std::uint64_t side = 128;
  if (claim.tile_rows == whole_axis) return claim.layout(side, side);
  const std::uint64_t columns = claim.tile_columns == whole_axis ? 1 : claim.tile_columns;
  return claim.layout(rounded_up(side, claim.tile_rows),
                      rounded_up(2 * side, std::lcm<std::uint64_t>(columns, 4)));
}

/// Past the sizes at which reductions are split, and a multiple of none of them.
constexpr std::uint64_t long_side = 8192 + 256;

/// One position in each row and each column of a matrix, in no regular order.
std::vector<std::size_t> scattered_positions(std::uint64_t rows, std::uint64_t columns) {
  std::uint64_t stride = 37;
  while (std::gcd(stride, columns) != 1) ++stride;
  std::vector<std::size_t> positions(std::max(rows, columns));
  for (std::size_t i = 0; i < positions.size(); ++i)
    positions[i] = i % rows * columns + i * stride % columns;
  return positions;
}

/// The first ones, which are the simplest, and an even choice of the rest.
Sketches thinned(const Sketches& sketches, std::size_t most) {
  if (sketches.size() <= most) return sketches;
  const std::size_t head = most / 3;
  Sketches kept;
  for (std::size_t i = 0; i < most; ++i)
    kept.push_back(
        sketches[i < head ? i
                          : head + (i + 1 - head) * (sketches.size() - head) / (most - head) - 1]);
  return kept;
}

class DirectedTensors {
 public:
  DirectedTensors(const QuantizerClaim& claim, const DirectedOptions& options)
      : claim_(claim), options_(options), random_(options.noise_seed) {}

  std::vector<ProbeTensor> make() {
    add_noise();
    add_each("lanes", std::mem_fn(&BlockSketcher::lanes), Thinning::none);
    add_rows_and_columns();
    add_each("signs", std::mem_fn(&BlockSketcher::signs), Thinning::none);
    add_each("boundaries", std::mem_fn(&BlockSketcher::boundaries));
    add_each("ties", std::mem_fn(&BlockSketcher::ties));
    add_each("clipping", std::mem_fn(&BlockSketcher::clipping));
    add_each("zero-elements", std::mem_fn(&BlockSketcher::zero_elements));
    add_each("tiny", std::mem_fn(&BlockSketcher::tiny));
    add_each("subnormal", [](const BlockSketcher& each, double) { return each.subnormal(); });
    add("huge", thinned(sketcher_.huge(), most_sketches()));
    if (claim_.has_tensor_scale()) add_tensor_scales();
    if (!is_one_tile_)
      add_each(
          "zero-blocks",
          [&](const BlockSketcher& each, double t) {
            return each.zero_blocks(t, least_.tiles_across());
          },
          Thinning::none);
    for (const Sketch& zero : sketcher_.zeros()) add("zero-tensor", {zero});
    add_each("infinity", std::mem_fn(&BlockSketcher::infinities));
    add_each("nan", std::mem_fn(&BlockSketcher::nans));
    add("nan", sketcher_.only_nans());
    if (is_one_tile_ || derives_tensor_scale()) {
      add_large_tensors();
    } else if (!claim_.options.format && !options_.is_flat) {
      add_long_rows();
    }
    if (options_.has_partial_blocks) add_partial_blocks();
    number_the_calls();
    return std::move(tensors_);
  }

 private:
  enum class Thinning : std::uint8_t { none, to_budget };

  [[nodiscard]] std::size_t most_sketches() const {
    constexpr std::size_t most_values = 1 << 19;
    constexpr std::size_t most_calls = 12;
    return is_one_tile_ ? most_calls : std::max(most_calls, most_values / lanes_);
  }

  [[nodiscard]] bool derives_tensor_scale() const {
    return claim_.has_tensor_scale() && !claim_.options.tensor_scale_value;
  }

  /// NVFP4's probes come once for a tensor scale under which ties are exact, and once for another.
  void add_each(const char* probe, const std::function<Sketches(const BlockSketcher&, double)>& of,
                Thinning thinning = Thinning::to_budget) {
    const auto& stated = claim_.options.tensor_scale_value;
    if (!claim_.has_tensor_scale() || stated) {
      const Sketches sketches = of(sketcher_, stated.value_or(1));
      return add(probe, thinning == Thinning::none ? sketches : thinned(sketches, most_sketches()));
    }
    for (const double peak : {2688.0 / 4, 1000.0}) {
      const double t = static_cast<float>(peak / 2688);
      const Sketch anchor = sketcher_.anchor(t);
      Sketches sketches = of(sketcher_, t);
      std::erase_if(sketches, [&](const Sketch& sketch) {
        const std::uint32_t magnitude = sketch.maximum & ~sketcher_.sign();
        return magnitude > anchor.maximum && magnitude <= sketcher_.largest();
      });
      sketches.push_back(anchor);
      add(probe, sketches);
    }
  }

  /// The tensor's own maximum, in several places and signs, and of every size.
  void add_tensor_scales() {
    const std::size_t tiles = least_.tile_count();
    add_peak("tensor-maximum", least_, 1, 0);
    add_peak("tensor-maximum", least_, -3.3, (tiles / 2 + 1) * lanes_ + 5);
    add_peak("tensor-maximum", least_, 0.217, least_.own_count() - 1);
    add_peak("tensor-maximum", least_, -30000, least_.columns - 1);
    if (derives_tensor_scale()) {
      const Layout square = options_.is_flat ? least_ : claim_.layout(least_.rows, least_.rows);
      std::vector<std::size_t> positions = scattered_positions(square.rows, square.columns);
      positions.resize(square.rows);
      for (const std::size_t position : positions) add_peak("tensor-maximum", square, 1, position);
    }
    const double normal = sketcher_.value_of(sketcher_.least_normal());
    // The tensor scale is normal, then subnormal, then zero.
    for (const double peak :
         {normal * 0x1.4p20, normal * 0x1.4p7, normal * 0.75, sketcher_.value_of(3)})
      add_peak("tiny-tensor", least_, std::min(peak, 0x1.4p-5), 0);
  }

  /// All other values are at most half as large.
  void add_peak(const char* probe, const Layout& layout, double peak, std::size_t position) {
    constexpr int sizes = 61;
    Sketches sketches;
    for (int i = 0; i < sizes; ++i)
      sketches.push_back(sketcher_.plain(std::abs(peak) * std::exp2(-1 - i / 7.0)));
    std::vector<std::uint32_t> codes = codes_of(layout, sketches);
    codes[position] = sketcher_.code_of(peak);
    keep(probe, layout, codes);
  }

  /// For a tile that is too large to have its maximum in each lane.
  void add_rows_and_columns() {
    constexpr std::size_t most_values = 1 << 24;
    const auto lanes = scattered_positions(least_.tile_rows, least_.tile_columns);
    if (sketcher_.lanes(1).size() < lanes_ && lanes.size() * lanes_ <= most_values)
      add("lanes", sketcher_.maxima_in(lanes, 1));
  }

  void add_large_tensors() {
    const Layout tall = claim_.layout(long_side / 2, 256);
    add_peak("large", tall, 1, tall.own_count() - 1);
    add_peak("large", tall, 1, tall.own_count() / 8 * 5 + 77);
    if (options_.is_flat) return;
    const Layout wide = claim_.layout(least_.rows, long_side);
    add_peak("large", wide, 1, wide.own_count() / 2 - 1);
  }

  /// From tile to tile, the maximum moves on from the first lane to the last.
  void add_long_rows() {
    const Layout layout = claim_.layout(least_.rows, rounded_up(long_side, least_.columns));
    const std::size_t last = layout.tile_rows * layout.tile_columns - 1;
    std::vector<std::size_t> lanes(least_.rows);
    for (std::size_t i = 0; i < lanes.size(); ++i) lanes[i] = i * last / (lanes.size() - 1);
    keep("large", layout, codes_of(layout, sketcher_.maxima_in(lanes, 1)));
  }

  void add(const char* probe, const Sketches& sketches) {
    if (!is_one_tile_) return lay_out(probe, sketches);
    for (const Sketch& sketch : sketches) lay_out(probe, {sketch});
  }

  void lay_out(const char* probe, const Sketches& sketches) {
    if (sketches.empty()) return;
    const Layout layout = claim_.layout(
        divided_up(sketches.size(), least_.tile_count()) * least_.rows, least_.columns);
    keep(probe, layout, codes_of(layout, sketches));
  }

  /// Rows are made up by starting again, with the other values moved on by one lane.
  static std::vector<std::uint32_t> codes_of(const Layout& layout, const Sketches& sketches) {
    const std::size_t lanes = layout.tile_rows * layout.tile_columns;
    std::vector<std::uint32_t> codes(layout.own_count());
    for (std::size_t tile = 0; tile < layout.tile_count(); ++tile) {
      const Sketch& sketch = sketches[tile % sketches.size()];
      const std::size_t corner = tile / layout.tiles_across() * layout.tile_rows * layout.columns +
                                 tile % layout.tiles_across() * layout.tile_columns;
      std::size_t next = tile / sketches.size();
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        codes[corner + lane / layout.tile_columns * layout.columns + lane % layout.tile_columns] =
            lane == sketch.lane ? sketch.maximum : sketch.others[next++ % sketch.others.size()];
      }
    }
    return codes;
  }

  void keep(const char* probe, const Layout& layout, const std::vector<std::uint32_t>& codes) {
    const std::size_t size = claim_.from.element_size();
    std::vector<std::uint8_t> bytes(codes.size() * size);
    for (std::size_t i = 0; i < codes.size(); ++i) store_element(bytes.data(), size, i, codes[i]);
    tensors_.push_back(
        {probe, probe, owning_array({layout.rows, layout.columns}, claim_.from, std::move(bytes))});
  }

  /// From 0 to 1. The standard's distributions differ between libraries.
  double uniform() { return static_cast<double>(random_() >> 11U) * 0x1p-53; }

  /// Roughly normal, with a size of its own in each tile.
  std::vector<std::uint32_t> noise(const Layout& layout) {
    constexpr double binades = 8;
    const double least = 0x1p-3 * claim_.options.tensor_scale_value.value_or(1);
    std::vector<double> sizes(layout.tile_count());
    for (double& size : sizes)
      size = std::ldexp(least * (1 + uniform()), static_cast<int>(binades * uniform()));
    std::vector<std::uint32_t> codes(layout.own_count());
    for (std::size_t i = 0; i < codes.size(); ++i) {
      double sum = -2;
      for (int term = 0; term < 4; ++term) sum += uniform();
      codes[i] = sketcher_.code_of(sum * sizes[layout.tile_at(i)]);
    }
    return codes;
  }

  void add_noise() {
    const Layout layout = is_one_tile_ ? least_ : claim_.layout(2 * least_.rows, least_.columns);
    keep("noise", layout, noise(layout));
  }

  void add_partial_blocks() {
    const std::uint64_t block = claim_.tile_columns == whole_axis ? 128 : claim_.tile_columns;
    // Packed elements fill whole bytes.
    const std::uint64_t least = claim_.element.width() < 8 ? 4 : 1;
    const std::uint64_t rows =
        options_.is_flat ? 1 : (least_.tile_rows > 1 ? least_.tile_rows : 0) + 5;
    for (const std::uint64_t columns :
         {block + least, 4 * block + 3 * least, 3 * block - least, std::uint64_t{12}}) {
      for (const bool ends_with_peak : {false, true}) {
        const Layout layout = claim_.layout(rows, rounded_up(std::max(columns, least), least));
        std::vector<std::uint32_t> codes = noise(layout);
        const double peak = -200 * claim_.options.tensor_scale_value.value_or(1);
        for (std::size_t row = 0; row < rows && ends_with_peak; row += 2)
          codes[(rows - row) * layout.columns - 1] = sketcher_.code_of(peak);
        keep("partial-blocks", layout, codes);
      }
    }
  }

  void number_the_calls() {
    std::size_t call = 0;
    for (std::size_t i = 0; i < tensors_.size(); ++i) {
      ProbeTensor& tensor = tensors_[i];
      const bool has_more = i + 1 < tensors_.size() && tensors_[i + 1].probe == tensor.probe;
      if (has_more || call > 0) tensor.name += fmt::format(".{}", call);
      call = has_more ? call + 1 : 0;
    }
  }

  const QuantizerClaim& claim_;
  DirectedOptions options_;
  std::mt19937_64 random_;
  Layout least_ = least_layout(claim_);
  bool is_one_tile_ = claim_.tile_rows == whole_axis;
  std::size_t lanes_ = least_.tile_rows * least_.tile_columns;
  BlockSketcher sketcher_{claim_, lanes_};
  std::vector<ProbeTensor> tensors_;
};

}  // namespace

std::vector<ProbeTensor> directed_tensors(const QuantizerClaim& claim,
                                          const DirectedOptions& options) {
  const HostEnvironment default_environment;
  return DirectedTensors(claim, options).make();
}

}  // namespace halfulp::tensors
