#include "checks/dots/matrix_product.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "checks/dots/quick_unit.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/scalar.hpp"
#include "model/comparison.hpp"
#include "oracle/dot.hpp"
#include "support/parallel.hpp"
#include "verdict_counter.hpp"

namespace halfulp {
namespace {

/// What machine arithmetic can tell of one result.
struct Glance {
  bool is_right = false;
  BoundWidth width = BoundWidth::narrow;
  float share = 0;  // Of an accumulator's bound.
};

class ProductScreen {
 public:
  ProductScreen(const MatrixProduct& product, const Keys& keys,
                const std::optional<DotJudge>& claim)
      : conversion_(keys.resolve()), claim_(claim) {
    if (claim && claim->unit) {
      for (const auto& row : product.rows)
        row_factors_.emplace_back(conversion_, *claim->unit, row);
      for (const auto& column : product.columns)
        column_factors_.emplace_back(conversion_, *claim->unit, column);
      return;
    }
    // Then a double holds every product and every result.
    const auto fits = [](const Format& format, int precision) {
      return format.mantissa_bits < precision && format.exponent_bits <= 8 &&
             std::abs(format.bias) < 256;
    };
    uses_doubles_ = fits(conversion_.from, 26) && fits(conversion_.to, 52) &&
                    !detail::is_stochastic(conversion_.round) && detail::is_float(conversion_.to);
    if (!uses_doubles_) return;
    for (const auto& row : product.rows) row_values_.push_back(values_of(row));
    for (const auto& column : product.columns) column_values_.push_back(values_of(column));
  }

  [[nodiscard]] Glance glance(std::size_t row, std::size_t column, std::uint64_t c,
                              std::uint64_t result) const {
    if (claim_ && claim_->unit)
      return {run_quickly(*claim_->unit, conversion_, row_factors_[row], column_factors_[column],
                          c) == result &&
              detail::code_of(conversion_.to, result) != 0};
    return uses_doubles_ ? glance_in_doubles(row_values_[row], column_values_[column], c, result)
                         : Glance{};
  }

 private:
  [[nodiscard]] double value_of(const Format& format, std::uint64_t bits, Flush flush) const {
    return std::bit_cast<double>(
        convert({format, f64, Rounding::rne, {.flush = flush}}, bits).bits);
  }

  [[nodiscard]] std::vector<double> values_of(const std::vector<std::uint64_t>& line) const {
    std::vector<double> values;
    values.reserve(line.size());
    for (const std::uint64_t bits : line)
      values.push_back(value_of(conversion_.from, bits, conversion_.policy.flush));
    return values;
  }

  [[nodiscard]] Glance glance_in_doubles(const std::vector<double>& a, const std::vector<double>& b,
                                         std::uint64_t c, std::uint64_t result) const {
    const Format& to = conversion_.to;
    double sum = value_of(to, c, conversion_.policy.flush);
    double size = std::abs(sum);
    std::uint64_t terms = sum != 0 ? 1 : 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
      const double term = a[i] * b[i];
      sum += term;
      size += std::abs(term);
      terms += term != 0 ? 1 : 0;
    }
    const double value = value_of(to, result, Flush::none);
    if (!std::isfinite(size) || !std::isfinite(value) || !is_code(to, result)) return {};
    if (std::ilogb(std::abs(sum) + 0x1p-30 * size) >= detail::max_exponent(to)) return {};
    Conversion rounding{f64, to, conversion_.round, conversion_.policy};
    rounding.policy.overflow = OnOverflow::max;
    const auto rank = [&](double x) {
      return detail::rank_of(to, convert(rounding, std::bit_cast<std::uint64_t>(x)).bits);
    };
    // The exact sum is within this of ours, with room for the roundings below.
    const double doubt = static_cast<double>(terms + 4) * 0x1p-51 * size;
    const std::uint64_t observed = detail::rank_of(to, result);
    if (!claim_)
      return {value != 0 && rank(sum - doubt) == observed && rank(sum + doubt) == observed};

    const auto [gain, loss] = oracle::error_growth(claim_->accumulator, terms);
    const double above = (gain * (size + sum) + loss * (size - sum)) / 2;
    const double below = (gain * (size - sum) + loss * (size + sum)) / 2;
    const auto sure = [&](double bound) { return bound * (1 - 0x1p-20) - doubt * (1 + gain); };
    const double bound = value < sum ? below : above;
    const int step =
        std::max(std::ilogb(std::abs(sum) + bound), detail::min_exponent(to)) - to.mantissa_bits;
    const double last_rounding =
        std::ldexp(1.0, conversion_.round <= Rounding::rnz ? step - 1 : step);
    return {rank(sum - sure(below)) <= observed && observed <= rank(sum + sure(above)),
            bound_width(claim_->accumulator, terms),
            static_cast<float>(std::abs(value - sum) / (bound + last_rounding))};
  }

  Conversion conversion_;
  const std::optional<DotJudge>& claim_;
  bool uses_doubles_ = false;
  std::vector<Factors> row_factors_;
  std::vector<Factors> column_factors_;
  std::vector<std::vector<double>> row_values_;
  std::vector<std::vector<double>> column_values_;
};

}  // namespace

void check_product(const MatrixProduct& product, const Keys& keys, std::size_t threads,
                   const std::function<void(double)>& on_progress, FileReport file,
                   Report& report) {
  DeviationsSeen evidence;
  Judge judge({keys}, nullptr, {.tolerance = report.tolerance}, evidence);
  const auto claim = DotJudge::for_keys(keys, report.tolerance);
  const std::size_t width = product.results.size() / product.rows.size();
  const auto column_at = [&](std::size_t index) {
    const std::size_t matrix = index / width / product.rows_in_a_matrix;
    return (matrix * width + index % width) % product.columns.size();
  };
  const auto addend_at = [&](std::size_t index) {
    return product.addends.empty() ? 0 : product.addends[index];
  };

  const ProductScreen screen(product, keys, claim);
  std::vector<Glance> glances(product.results.size());
  const double half_a_row = 0.5 / static_cast<double>(product.rows.size());
  for_each_index(product.rows.size(), threads, [&](std::size_t /*thread*/, std::size_t row) {
    for (std::size_t index = row * width; index < (row + 1) * width; ++index)
      glances[index] =
          screen.glance(row, column_at(index), addend_at(index), product.results[index]);
    on_progress(half_a_row);
  });
  const auto worst = std::ranges::max_element(glances, {}, &Glance::share);
  worst->is_right = false;

  // The sample's stride is a prime, so that it meets every row and column in time.
  constexpr std::size_t stride = 1021;
  // The oracle would take hours over a large product that is wrong all through.
  const std::uint64_t enough_mismatches =
      std::max<std::uint64_t>((1U << 20U) / product.rows.front().size(), 20);
  VerdictCounter counter(keys, report, file);
  std::uint64_t plainly_right = 0;
  std::map<BoundWidth, std::uint64_t> widths;
  for (std::size_t index = 0; index < glances.size(); ++index) {
    if (index % width == 0) on_progress(half_a_row);
    if (glances[index].is_right && index % stride != 0) {
      ++plainly_right;
      ++widths[glances[index].width];
      continue;
    }
    if (file.counts.mismatch >= enough_mismatches && !glances[index].is_right &&
        &glances[index] != &*worst) {
      ++file.counts.unchecked;
      continue;
    }
    const Terms terms{Op::dot,
                      {.c = addend_at(index)},
                      product.rows[index / width],
                      product.columns[column_at(index)]};
    const Observation observation{
        .place = {.object = "result", .shape = product.shape, .element = index},
        .input = &terms,
        .output = product.results[index],
        .index = index};
    counter.count(observation, judge.judge(observation));
  }
  counter.count_matches(plainly_right);
  for (const auto& [bound, count] : widths) counter.count_bounds(bound, count);
  if (file.counts.unspecified == glances.size())
    file.add_gap({Gap::Kind::sampled,
                  {file.path},
                  "the claim fixes none of these results",
                  file.counts.unspecified});
  if (file.counts.unchecked > 0)
    file.unchecked.push_back({Location{file.path},
                              "after so many mismatches, those not plainly right were not judged",
                              file.counts.unchecked});
  report.files.push_back(std::move(file));
}

}  // namespace halfulp
