#include <algorithm>
#include <cmath>

#include "checks/fairness.hpp"
#include "model/comparison.hpp"

namespace halfulp {
namespace {

template <std::size_t size>
Share& range_of(std::array<Share, size>& ranges, double fraction) {
  return ranges[std::min(static_cast<std::size_t>(fraction * size), size - 1)];
}

void add_shares(Share& whole, const Share& part) { whole += part; }

template <typename Part, std::size_t size>
void add_shares(std::array<Part, size>& whole, const std::array<Part, size>& part) {
  for (std::size_t i = 0; i < size; ++i) add_shares(whole[i], part[i]);
}

}  // namespace

Share& Share::operator+=(const Share& other) {
  count += other.count;
  ups += other.ups;
  expected += other.expected;
  return *this;
}

void FairnessTally::add(const Chance& chance, bool went_up) {
  const double fraction = chance.fraction;
  const Share one{1, went_up ? 1U : 0U, fraction};
  const std::size_t sign = chance.negative ? 1 : 0;
  range_of(by_sign[sign], fraction) += one;
  range_of(by_kind[sign][static_cast<std::size_t>(chance.zone)][chance.is_lower_odd ? 1 : 0],
           fraction) += one;
  range_of(by_binade[chance.binade], fraction) += one;

  const bool is_high = fraction > 0.5;
  const double margin = std::max(is_high ? 1 - fraction : fraction, 0x1p-25);
  tails[is_high ? 1 : 0][static_cast<std::size_t>(-std::ilogb(margin) - 1)] += one;
  if (went_up != is_high && fraction != 0.5) ++not_nearest;

  if (!unpaired_) {
    unpaired_ = {fraction, went_up};
    return;
  }
  const auto [low, high] = std::minmax({*unpaired_, std::pair(fraction, went_up)});
  unpaired_.reset();
  if (low.first < high.first)
    pairs += {1, low.second && !high.second ? 1U : 0U, low.first * (1 - high.first)};
}

void FairnessTally::add(const Observation& observation, const Format& to,
                        const Neighbours& neighbours) {
  if (!neighbours.chance) return;
  const bool is_lower = shows_value(observation, to, neighbours.lower.bits);
  const bool is_upper = shows_value(observation, to, neighbours.upper.bits);
  // A number that was printed with few digits may stand for both.
  is_lower == is_upper ? add_stray() : add(*neighbours.chance, is_upper);
}

FairnessTally& FairnessTally::operator+=(const FairnessTally& other) {
  add_shares(by_sign, other.by_sign);
  add_shares(by_kind, other.by_kind);
  add_shares(tails, other.tails);
  for (const auto& [binade, shares] : other.by_binade) add_shares(by_binade[binade], shares);
  strays += other.strays;
  not_nearest += other.not_nearest;
  pairs += other.pairs;
  return *this;
}

}  // namespace halfulp
