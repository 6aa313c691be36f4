#include "checks/tensors/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "impl/elements.hpp"
#include "model/comparison.hpp"
#include "model/neighbours.hpp"
#include "tensors/vector_screen.hpp"

namespace halfulp::tensors {
namespace {

double in_f32(double x) { return static_cast<float>(x); }

/// Nothing for an exact value, or one that may overflow.
std::optional<Chance> chance_between(Numbers& numbers, const Format& format, std::uint64_t lower,
                                     std::uint64_t upper, double value) {
  if (lower == upper) return std::nullopt;
  const double low = std::abs(numbers.value_of(lower));
  const double step = std::abs(numbers.value_of(upper)) - low;
  if (!std::isfinite(step) || step <= 0) return std::nullopt;
  return chance_in(format, lower, value < 0, std::max(std::ilogb(value), std::ilogb(step) - 1),
                   (std::abs(value) - low) / step);
}

}  // namespace

struct ElementComparison::Buffers {
  std::vector<double> scaled;
  std::vector<bool> is_meaningless;  // The element's scale leaves it no meaning.
  std::vector<std::uint64_t> expected;
  std::vector<std::uint8_t> production;
  // Where the random bits are unknown.
  std::vector<std::uint64_t> lower;
  std::vector<std::uint64_t> upper;
  std::vector<std::optional<Chance>> chances;
};

void ElementComparison::Tally::keep(std::uint64_t position, const Miss& miss) {
  first_misses[position] = miss;
  if (first_misses.size() > most_failures) first_misses.erase(std::prev(first_misses.end()));
}

void ElementComparison::Tally::add(const Tally& other) {
  counts += other.counts;
  for (const auto& [position, miss] : other.first_misses) keep(position, miss);
  largest_distance = std::max(largest_distance, other.largest_distance);
  imbalance += other.imbalance;
}

ElementComparison::ElementComparison(TensorCheckContext& context, const TensorClaim& claim)
    : context_(context),
      layout_(context.layout),
      claim_(claim),
      rounding_(claim.rounding.resolve()),
      round_(context.answers.memo(rounding_, claim.fault)),
      screen_(std::make_unique<VectorScreen>(context, claim, rounding_)) {}

ElementComparison::~ElementComparison() = default;

void ElementComparison::scale_run(const Piece& piece, std::size_t begin, std::size_t end,
                                  const Tile& tile, Buffers& buffers) const {
  const ElementRecipe& recipe = claim_.element;
  const double scale = context_.scale_of(claim_, tile);
  const double* const values = piece.values.data();
  double* const out = buffers.scaled.data();
  if (!std::isfinite(scale) || scale == 0 || (!tile.is_finite() && layout_.lacks_scales)) {
    Numbers& stored = context_.answers.numbers(layout_.stored_format());
    for (std::size_t i = begin; i < end; ++i) {
      out[i] = 0;
      // Under a scale of zero, NaN and infinity do not decode to zero. A decoded value has a
      // meaning whatever its scale was.
      const bool is_number = std::isfinite(stored.value_of(piece.observed[i]));
      buffers.is_meaningless[i] = layout_.holder
                                      ? !tile.is_finite()
                                      : scale != 0 || is_number || claim_.excuses_zero_scales;
    }
    return;
  }
  const auto [multiplier, divisor, ratio] = factors_of(context_, claim_, tile, scale);
  if (recipe.precision == ElementRecipe::Precision::exact) {
    for (std::size_t i = begin; i < end; ++i) out[i] = values[i] * multiplier / divisor;
  } else {
    for (std::size_t i = begin; i < end; ++i)
      out[i] = in_f32(in_f32(values[i]) * multiplier / divisor);
  }
  using Zeros = ElementRecipe::Zeros;
  if (recipe.zeros == Zeros::positive_input || recipe.zeros == Zeros::negative_input ||
      (recipe.zeros == Zeros::positive_in_zero_tiles && tile.largest == 0))
    std::replace(out + begin, out + end, 0.0, recipe.zeros == Zeros::negative_input ? -0.0 : 0.0);
  if (recipe.precision != ElementRecipe::Precision::source) return;
  for (std::size_t i = begin; i < end; ++i) out[i] = context_.source.nearest(out[i]);
}

void ElementComparison::predict(const Piece& piece, Buffers& buffers) const {
  buffers.scaled.resize(layout_.is_scaled() ? piece.count : 0);
  if (layout_.is_scaled()) {
    buffers.is_meaningless.assign(piece.count, false);
    piece.for_each_run([&](std::size_t begin, std::size_t end, std::size_t tile) {
      scale_run(piece, begin, end, piece.tiles[tile], buffers);
    });
    // MX integers are symmetric.
    if (!detail::is_float(layout_.element)) {
      for (double& value : buffers.scaled) value = std::clamp(value, -127.0, 127.0);
    }
  }
  if (claim_.rounding.has_unknown_bits()) return allow_neighbours(piece, buffers);
  round_elements(piece, buffers, round_, buffers.expected);
  store_elements(piece, buffers.expected);
}

void ElementComparison::round_elements(const Piece& piece, const Buffers& buffers,
                                       OracleMemo& round, std::vector<std::uint64_t>& codes) const {
  const void* inputs = piece.inputs.data();
  if (layout_.is_scaled()) inputs = buffers.scaled.data();
  const bool is_copy = claim_.fault == nullptr &&
                       rounding_ == Conversion{layout_.from, layout_.from} && !layout_.is_scaled();
  const std::size_t count = piece.count;
  codes.resize(count);
  with_element_type(rounding_.from.element_size(), [&, out = codes.data()](auto input) {
    for (std::size_t i = 0; i < count; ++i) {
      std::memcpy(&input, static_cast<const std::uint8_t*>(inputs) + i * sizeof input,
                  sizeof input);
      out[i] = is_copy ? input : round(input, piece.first + i);
    }
  });
}

/// Turns rounded elements into what the file must hold.
void ElementComparison::store_elements(const Piece& piece,
                                       std::vector<std::uint64_t>& codes) const {
  if ((claim_.loses_zero_sign || claim_.element.zeros == ElementRecipe::Zeros::positive_output) &&
      detail::has_negative_zero(layout_.element))
    std::ranges::replace(codes, detail::sign_bit(layout_.element), std::uint64_t{0});
  if (layout_.holder) decode(piece, codes);
}

/// Expects the neighbour that the file has, or if it has neither, the nearer.
void ElementComparison::allow_neighbours(const Piece& piece, Buffers& buffers) const {
  Answers& answers = context_.answers;
  auto [lower, upper, chances] = std::tie(buffers.lower, buffers.upper, buffers.chances);
  round_elements(piece, buffers, answers.memo(to_lower_neighbour(rounding_), claim_.fault), lower);
  round_elements(piece, buffers, answers.memo(to_upper_neighbour(rounding_), claim_.fault), upper);
  Numbers& numbers = answers.numbers(layout_.element);
  chances.assign(piece.count, std::nullopt);
  for (std::size_t i = 0; fairness_ != nullptr && i < piece.count; ++i) {
    const auto chance = chance_between(numbers, layout_.element, lower[i], upper[i],
                                       layout_.is_scaled() ? buffers.scaled[i] : piece.values[i]);
    if (chance &&
        (chance->zone != Chance::Zone::subnormal || !detail::flushes_output(rounding_.policy)))
      chances[i] = chance;
  }
  store_elements(piece, lower);
  store_elements(piece, upper);
  const Format format = layout_.stored_format();
  const std::uint64_t length = layout_.own_rows() * layout_.pitch;
  buffers.expected.resize(piece.count);
  for (std::size_t i = 0; i < piece.count; ++i) {
    const std::uint64_t observed = piece.observed[claim_.swaps_nibbles ? i ^ 1U : i];
    const bool went_up = bits_match(format, observed, upper[i]);
    const bool is_stray = !went_up && observed != lower[i];
    const std::optional<Chance>& chance = chances[i];
    const bool is_nearer_upper = chance && chance->fraction > 0.5;
    buffers.expected[i] = went_up || (is_stray && is_nearer_upper) ? upper[i] : lower[i];
    if (chance && lower[i] != upper[i])
      is_stray ? fairness_->add_stray()
               : fairness_->add(*chance, went_up, (piece.first + i) % length, length);
  }
}

/// Turns the expected elements into the values that a wide tensor must hold.
void ElementComparison::decode(const Piece& piece, std::vector<std::uint64_t>& codes) const {
  Numbers& elements = context_.answers.numbers(layout_.element);
  Numbers& holder = context_.answers.numbers(layout_.stored_format());
  const Decoding decoding = claim_.decoding;
  piece.for_each_run([&](std::size_t begin, std::size_t end, std::size_t tile) {
    double unit = 1;
    if (layout_.is_scaled())
      unit = context_.unit_of(claim_, context_.scale_of(claim_, piece.tiles[tile]),
                              claim_.tensor_scale);
    if (decoding == Decoding::f32_steps) unit = in_f32(unit);
    if (decoding == Decoding::narrow_scale) unit = holder.nearest(unit);
    for (std::size_t i = begin; i < end; ++i) {
      const double value = elements.value_of(codes[i]) * unit;
      codes[i] = holder.bits_of(decoding == Decoding::exact ? value : in_f32(value));
    }
  });
}

bool ElementComparison::is_open(const Piece& piece, const Buffers& buffers, std::size_t i) const {
  if (!layout_.is_scaled()) {
    const std::uint64_t input = load_element(piece.inputs.data(), layout_.from.element_size(), i);
    return is_left_open(claim_.rounding, round_.ask({input}).answer.open_case);
  }
  // Where a NaN should have made the scale NaN, it is the scale that is wrong.
  return buffers.is_meaningless[i] || std::isinf(piece.values[i]) ||
         (std::isnan(piece.values[i]) && (!detail::has_nan(layout_.element) ||
                                          (layout_.block_format && !claim_.scale.is_given())));
}

bool ElementComparison::add_if_identical(std::size_t index) {
  if (claim_.rounding.has_unknown_bits()) return false;
  const Piece& piece = context_.pieces.with_codes(index);
  if (!screen_->agrees_with(piece)) return false;
  tally_.counts.match += piece.count - piece.padding;
  return true;
}

std::uint64_t ElementComparison::add_by_oracle(std::size_t index, const Production& production,
                                               const OnMiss& on_miss) {
  // A search holds hundreds of comparisons, so they share their buffers.
  thread_local Buffers shared_buffers;
  Buffers& buffers = shared_buffers;
  const Piece& piece = context_.pieces.with_elements(index);
  const std::size_t count = piece.count;
  const Format format = layout_.stored_format();
  const std::size_t size = format.element_size();
  predict(piece, buffers);
  bool has_own_fault = false;
  if (production) {
    buffers.production.resize(count * size);
    production(buffers.scaled, buffers.production.data());
    has_own_fault = with_element_type(size, [&, own = buffers.production.data()](auto code) {
      std::uint64_t differences = 0;
      for (std::size_t i = 0; i < count; ++i)
        differences |= buffers.expected[i] ^ load_element(own, sizeof code, i);
      return differences != 0;
    });
  }

  Counts& counts = tally_.counts;
  if (!has_own_fault && !claim_.swaps_nibbles && piece.observed == buffers.expected) {
    counts.match += count - piece.padding;
    return 0;
  }
  const std::uint64_t earlier_mismatches = counts.mismatch;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t observed = piece.observed[claim_.swaps_nibbles ? i ^ 1U : i];
    const std::uint64_t expected = buffers.expected[i];
    const std::uint64_t own =
        has_own_fault ? load_element(buffers.production.data(), size, i) : expected;
    Verdict verdict = own == expected ? Verdict::match : Verdict::mismatch;
    if (own == expected && observed != expected) {
      const CodeVerdict judged = judge_code(format, observed, expected, context_.workers.tolerance,
                                            is_open(piece, buffers, i));
      verdict = judged.verdict;
      tally_.largest_distance = std::max(tally_.largest_distance, judged.steps.value_or(0));
    }
    const std::uint64_t position = piece.first + i;
    if (verdict == Verdict::mismatch || piece.padding == 0 || !layout_.is_padding(position))
      ++counts[verdict];
    if (verdict != Verdict::mismatch) continue;
    if (on_miss) on_miss(position);
    tally_.imbalance += fingerprint_of(observed) - fingerprint_of(expected);
    if (counts.mismatch - earlier_mismatches <= most_failures)
      tally_.keep(position, {load_element(piece.inputs.data(), layout_.from.element_size(), i),
                             observed, expected, own});
  }
  return counts.mismatch - earlier_mismatches;
}

}  // namespace halfulp::tensors
