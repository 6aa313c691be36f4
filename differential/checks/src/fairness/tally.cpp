#include <algorithm>
#include <bit>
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

void FairnessTally::add(const Chance& chance, bool went_up, std::uint64_t position,
                        std::uint64_t length) {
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

  if (length > 0) {
    range_of(by_lane[position % by_lane.size()], fraction) += one;
    range_of(by_part[position * by_part.size() / length], fraction) += one;
    if (const std::size_t bits = std::bit_width(position); bits < by_start.size())
      range_of(by_start[bits], fraction) += one;
  }
  if (position >= most_draws) return;
  if (position >= first_draws.size()) first_draws.resize(position + 1);
  first_draws[position] = {static_cast<float>(fraction), went_up};
}

Share FairnessTally::crossed_pairs(std::size_t lag) const {
  Share pairs;
  for (std::size_t i = 0; i + lag < first_draws.size(); ++i) {
    const auto [low, high] =
        std::ranges::minmax(first_draws[i], first_draws[i + lag], {}, &Draw::fraction);
    // No value is in two pairs, so that they are independent.
    if ((i & lag) == 0 && low.fraction >= 0 && low.fraction < high.fraction)
      pairs += {1, low.went_up && !high.went_up ? 1U : 0U, low.fraction * (1.0 - high.fraction)};
  }
  return pairs;
}

void FairnessTally::add(const Observation& observation, const Format& to,
                        const Neighbours& neighbours) {
  if (!neighbours.chance) return;
  const bool is_lower = shows_value(observation, to, neighbours.lower.bits);
  const bool is_upper = shows_value(observation, to, neighbours.upper.bits);
  // A number that was printed with few digits may stand for both.
  is_lower == is_upper ? add_stray() : add(*neighbours.chance, is_upper, first_draws.size(), 0);
}

FairnessTally& FairnessTally::operator+=(const FairnessTally& other) {
  add_shares(by_sign, other.by_sign);
  add_shares(by_kind, other.by_kind);
  add_shares(tails, other.tails);
  for (const auto& [binade, shares] : other.by_binade) add_shares(by_binade[binade], shares);
  strays += other.strays;
  not_nearest += other.not_nearest;
  add_shares(by_lane, other.by_lane);
  add_shares(by_part, other.by_part);
  add_shares(by_start, other.by_start);
  first_draws.resize(std::max(first_draws.size(), other.first_draws.size()));
  for (std::size_t i = 0; i < other.first_draws.size(); ++i) {
    if (other.first_draws[i].fraction >= 0) first_draws[i] = other.first_draws[i];
  }
  return *this;
}

}  // namespace halfulp
