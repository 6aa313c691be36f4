#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "checks/fairness.hpp"
#include "fairness/bound.hpp"
#include "fairness/groups.hpp"
#include "format/strings.hpp"
#include "support/counts.hpp"
#include "support/host_environment.hpp"

namespace halfulp {
namespace {

double bias_of(const Share& share) {
  return (static_cast<double>(share.ups) - share.expected) / static_cast<double>(share.count);
}

/// Further digits would depend on the order in which threads added the fractions.
double in_millionths(double bias) { return std::round(bias * 1e6) / 1e6; }

bool goes_one_way(const Share& share) { return share.ups == 0 || share.ups == share.count; }

class FairnessJudge {
 public:
  FairnessJudge(const FairnessTally& tally, const FairnessClaim& claim)
      : tally_(tally),
        claim_(claim),
        groups_(groups_of(tally)),
        allowance_(std::ldexp(1.0, -claim.random_bits)) {
    // Test n of a run gets 1/(n(n+1)) of the one chance in 10^9, and those parts add up to 1.
    // Each group has two sides. The pairs at 14 distances, and a live converter's other tests, take
    // 16 more parts.
    const auto n = static_cast<double>(claim.earlier_tests + 1);
    limit_ = std::log(1e9 * n * (n + 1) * 2 * static_cast<double>(groups_.size() + 8));
  }

  [[nodiscard]] Fairness judge() const {
    Fairness fairness{.allowed_bias = allowance_, .least_visible_bias = 1};
    fairness.is_conclusive = groups_.empty();
    if (groups_.empty()) return fairness;
    const Share whole = sum_of(groups_.front().shares);
    fairness.values = whole.count;
    fairness.bias = in_millionths(bias_of(whole));
    fairness.least_visible_bias = in_millionths(least_visible_bias());
    fairness.is_conclusive = would_expose_fixed_rounding();
    const ShareGroup* worst = worst_of(groups_);
    if (worst != nullptr || (claim_.has_positions && lag_of_shared_noise() > 0))
      fairness.faults.push_back(cause_of(worst));
    return fairness;
  }

 private:
  /// A stray may have stood for either neighbour, so each is given the benefit of the doubt.
  [[nodiscard]] double surprise(const ShareGroup& group, double ups) const {
    const double expected = sum_of(group.shares).expected;
    const auto doubt = static_cast<double>(tally_.strays);
    return surprise_at(std::clamp(expected, ups - doubt, ups + doubt), group.shares, allowance_);
  }

  /// The group that is furthest past the limit, or null.
  [[nodiscard]] const ShareGroup* worst_of(std::span<const ShareGroup> groups) const {
    const ShareGroup* worst = nullptr;
    double most = limit_;
    for (const ShareGroup& group : groups) {
      const double own = surprise(group, static_cast<double>(sum_of(group.shares).ups));
      // A part of a group is named only if it is clearly worse.
      if (own <= most * (worst == nullptr ? 1 : 1.05)) continue;
      most = own;
      worst = &group;
    }
    return worst;
  }

  [[nodiscard]] double least_visible_bias() const {
    const ShareGroup& all = groups_.front();
    const Share whole = sum_of(all.shares);
    const auto count = static_cast<double>(whole.count);
    const auto shows = [&](double bias) {
      const double ups = whole.expected + bias * count;
      return ups >= 0 && ups <= count && surprise(all, ups) > limit_;
    };
    double hidden = 0;
    double visible = std::max(whole.expected, count - whole.expected) / count * (1 - 1e-9);
    if (!shows(visible) && !shows(-visible)) return 1;
    for (int round = 0; round < 32; ++round) {
      const double bias = (hidden + visible) / 2;
      const bool must_go_up = whole.expected < bias * count;
      const bool must_go_down = whole.expected + bias * count > count;
      ((shows(bias) || must_go_down) && (shows(-bias) || must_go_up) ? visible : hidden) = bias;
    }
    return visible;
  }

  /// Whether some group would fail if values went up exactly when `goes_up` says so of their mean.
  [[nodiscard]] bool would_expose(bool (*goes_up)(double fraction)) const {
    return std::ranges::any_of(groups_, [&](const ShareGroup& group) {
      double ups = 0;
      for (const Share& share : group.shares) {
        const auto count = static_cast<double>(share.count);
        if (goes_up(share.expected / count)) ups += count;
      }
      return surprise(group, ups) > limit_;
    });
  }

  [[nodiscard]] bool would_expose_fixed_rounding() const {
    return would_expose([](double fraction) { return fraction > 0.5; }) &&
           would_expose([](double /*fraction*/) { return false; });
  }

  /// With E crossed pairs expected, the chance of an eighth of that or fewer is below e^(-0.6E).
  [[nodiscard]] bool shares_noise_at(std::size_t lag) const {
    const Share pairs = tally_.crossed_pairs(lag);
    const double expected = pairs.expected - allowance_ * static_cast<double>(pairs.count);
    return 0.6 * expected > limit_ && 8 * static_cast<double>(pairs.ups) <= expected;
  }

  /// The least distance at which values share their noise, or 0.
  [[nodiscard]] std::size_t lag_of_shared_noise() const {
    for (std::size_t lag = 1; tally_.strays == 0 && lag < tally_.first_draws.size(); lag *= 2) {
      if (shares_noise_at(lag)) return lag;
    }
    return 0;
  }

  /// The mode that gives every result, or "".
  [[nodiscard]] std::string_view fixed_rounding() const {
    // A quantiser's own arithmetic may move a few values across a midpoint.
    if (100 * tally_.not_nearest < sum_of(groups_.front().shares).count) return "to nearest";
    std::array<Share, 2> by_sign = {};
    std::array<Share, 2> by_parity = {};
    for (std::size_t kind = 0; kind < 12; ++kind) {
      const Share share = sum_of(tally_.by_kind[kind / 6][kind / 2 % 3][kind % 2]);
      by_sign[kind / 6] += share;
      by_parity[kind % 2] += share;
    }
    const Share whole = sum_of(by_sign);
    if (goes_one_way(whole)) return whole.ups == 0 ? "toward zero" : "away from zero";
    if (std::ranges::all_of(by_sign, goes_one_way))
      return by_sign[0].ups == 0 ? "toward -infinity" : "toward +infinity";
    return std::ranges::all_of(by_parity, goes_one_way) ? "by the parity of its neighbours" : "";
  }

  /// Whether the chances are the fractions, cut to `bits` bits after `offset` of one is added.
  [[nodiscard]] bool follows_few_bits(int bits, double offset) const {
    Share certain;  // Its ups are the values that went the impossible way.
    FairnessTally cut;
    cut.by_sign = tally_.by_sign;
    for (auto& shares : cut.by_sign) {
      for (Share& share : shares) {
        if (share.count == 0) continue;
        const auto count = static_cast<double>(share.count);
        const double steps = std::ldexp(share.expected / count, bits);
        const double chance = std::ldexp(std::floor(steps + offset), -bits);
        if (chance == 0 || chance == 1)
          certain += {share.count, chance == 0 ? share.ups : share.count - share.ups};
        share.expected = chance * count;
      }
    }
    return 200 * certain.ups <= certain.count && worst_of(groups_of(cut)) == nullptr;
  }

  [[nodiscard]] bool fails_among(ShareGroup::Kind kind) const {
    std::vector<ShareGroup> some = groups_;
    std::erase_if(some, [&](const ShareGroup& group) { return group.kind != kind; });
    return worst_of(some) != nullptr;
  }

  /// How many random bits the results fit, or 0.
  [[nodiscard]] int bits_that_fit() const {
    constexpr int most_told_apart = 8;
    // The exact fractions must not fit where the few bits are said to.
    FairnessTally by_fraction;
    by_fraction.by_sign = tally_.by_sign;
    if (worst_of(groups_of(by_fraction)) == nullptr) return 0;
    for (int bits = 1; bits < claim_.random_bits && bits <= most_told_apart; ++bits) {
      for (const double offset : {0.0, 0.5, 1 - 1e-9}) {
        if (follows_few_bits(bits, offset)) return bits;
      }
    }
    return 0;
  }

  /// `worst` is null only if the noise is shared.
  [[nodiscard]] Fairness::Fault cause_of(const ShareGroup* worst) const {
    if (const std::string_view mode = fixed_rounding(); !mode.empty())
      return {"not-random", fmt::format("The values were rounded {}.", mode)};
    if (const std::size_t lag = lag_of_shared_noise(); lag > 0 || worst == nullptr) {
      const Share pairs = tally_.crossed_pairs(lag);
      return {
          "same-noise",
          fmt::format("Values that are {} apart get the same noise: in only {} of {} did the lower "
                      "fraction go up and the higher down, where about {} should have.",
                      lag, grouped(pairs.ups), counted(pairs.count, "pair"),
                      grouped(static_cast<std::uint64_t>(pairs.expected)))};
    }
    const Share share = sum_of(worst->shares);
    const auto count = static_cast<double>(share.count);
    const std::string evidence = fmt::format(
        "Of {} {}, {:.3g}% went away from zero, where {:.3g}% should have: a bias of {:+.3g} of a "
        "step.",
        grouped(share.count), worst->name, 100 * static_cast<double>(share.ups) / count,
        100 * share.expected / count, bias_of(share));
    if (const int bits = worst->kind == ShareGroup::Kind::by_position ? 0 : bits_that_fit();
        bits > 0) {
      return {"too-few-random-bits",
              fmt::format("The results fit {}, not {}. {}",
                          counted(static_cast<std::uint64_t>(bits), "random bit"),
                          claim_.random_bits, evidence)};
    }
    const bool is_dead_tail = worst->kind == ShareGroup::Kind::tail && goes_one_way(share) &&
                              !fails_among(ShareGroup::Kind::by_fraction);
    return {is_dead_tail ? "too-few-random-bits" : "biased", evidence};
  }

  const FairnessTally& tally_;
  const FairnessClaim& claim_;
  std::vector<ShareGroup> groups_;
  double allowance_;
  double limit_;  // Of the surprise.
};

}  // namespace

FairnessClaim::FairnessClaim(const Keys& keys)
    : random_bits(static_cast<int>(parse_unsigned(keys.get("random-bits")).value_or(8))) {}

Fairness judge_fairness(const FairnessTally& tally, const FairnessClaim& claim) {
  const HostEnvironment default_environment;
  return FairnessJudge(tally, claim).judge();
}

}  // namespace halfulp
