#include "fairness/groups.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace halfulp {
namespace {

class ShareGroups {
 public:
  explicit ShareGroups(const FairnessTally& tally) : tally_(tally) {}

  std::vector<ShareGroup> take() {
    add_kinds();
    for (const auto& [binade, shares] : tally_.by_binade)
      add_with_halves(fmt::format("values from 2^{} to 2^{}", binade, binade + 1), shares);
    std::array<Share, FairnessTally::fine_ranges> both = tally_.by_sign[0];
    for (std::size_t i = 0; i < both.size(); ++i) both[i] += tally_.by_sign[1][i];
    add_ranges("values", both, 64);
    add_ranges("positive values", tally_.by_sign[0], 8);
    add_ranges("negative values", tally_.by_sign[1], 8);
    add_low_bits(both);
    add_tails();
    add_positions();
    return std::move(groups_);
  }

 private:
  using Kind = ShareGroup::Kind;
  static constexpr std::size_t any = 9;

  void add(std::string name, std::span<const Share> shares, Kind kind = Kind::by_value) {
    ShareGroup group{std::move(name), {shares.begin(), shares.end()}, kind};
    std::erase_if(group.shares, [](const Share& share) { return share.count == 0; });
    if (!group.shares.empty()) groups_.push_back(std::move(group));
  }

  /// Rounding to nearest has no bias, but each half of the fractions has.
  void add_with_halves(const std::string& name, std::span<const Share> shares,
                       Kind kind = Kind::by_value) {
    add(name, shares, kind);
    add(name + " with a fraction below 1/2", shares.first(shares.size() / 2), kind);
    add(name + " with a fraction from 1/2 up", shares.last(shares.size() / 2), kind);
  }

  void add_kind(const std::string& name, std::size_t sign, std::size_t zone, std::size_t parity) {
    FairnessTally::Coarse shares = {};
    for (std::size_t kind = 0; kind < 12; ++kind) {
      const std::array<std::size_t, 3> at = {kind / 6, kind / 2 % 3, kind % 2};
      if ((sign != any && sign != at[0]) || (zone != any && zone != at[1]) ||
          (parity != any && parity != at[2]))
        continue;
      for (std::size_t i = 0; i < shares.size(); ++i)
        shares[i] += tally_.by_kind[at[0]][at[1]][at[2]][i];
    }
    add_with_halves(name, shares);
  }

  void add_kinds() {
    const std::array<std::pair<std::string, std::size_t>, 3> signs = {
        {{"", any}, {"positive ", 0}, {"negative ", 1}}};
    const std::array<std::pair<std::string, std::size_t>, 4> zones = {
        {{"values", any},
         {"normal values", 0},
         {"subnormal values", 1},
         {"values that carry into the exponent if they go up", 2}}};
    for (const auto& [values, zone] : zones) {
      for (const auto& [adjective, sign] : signs) add_kind(adjective + values, sign, zone, any);
    }
    add_kind("values whose lower neighbour is even", any, any, 0);
    add_kind("values whose lower neighbour is odd", any, any, 1);
  }

  void add_ranges(std::string_view name, std::span<const Share> shares, std::size_t most_parts) {
    for (std::size_t parts = 4; parts <= most_parts; parts *= 2) {
      const std::size_t length = shares.size() / parts;
      for (std::size_t part = 0; part < parts; ++part) {
        add(fmt::format("{} with a fraction from {}/{} to {}/{}", name, part, parts, part + 1,
                        parts),
            shares.subspan(part * length, length), Kind::by_fraction);
      }
    }
  }

  /// With few random bits, the bias is a sawtooth in the fraction. These groups gather its teeth.
  void add_low_bits(std::span<const Share> shares) {
    for (std::size_t teeth = 4; 4 * teeth <= shares.size(); teeth *= 2) {
      std::array<std::vector<Share>, 4> quarters;
      for (std::size_t i = 0; i < shares.size(); ++i)
        quarters[i * 4 * teeth / shares.size() % 4].push_back(shares[i]);
      for (std::size_t quarter = 0; quarter < 4; ++quarter) {
        add(fmt::format("values with a fraction in quarter {} of any 1/{}", quarter + 1, teeth),
            quarters[quarter], Kind::by_fraction);
      }
    }
  }

  /// Every `stride`th of `places`, from `first`.
  void add_places(const std::string& name, std::span<const FairnessTally::Halves> places,
                  std::size_t first = 0, std::size_t stride = 1) {
    FairnessTally::Halves sum = {};
    for (std::size_t i = first; i < places.size(); i += stride) {
      sum[0] += places[i][0];
      sum[1] += places[i][1];
    }
    add_with_halves(name, sum, Kind::by_position);
  }

  void add_positions() {
    for (std::size_t lanes = 2; lanes <= tally_.by_lane.size(); lanes *= 2) {
      for (std::size_t lane = 0; lane < lanes; ++lane)
        add_places(fmt::format("values in lane {} of {}", lane, lanes), tally_.by_lane, lane,
                   lanes);
    }
    const std::span parts = tally_.by_part;
    for (std::size_t count = 2; count <= parts.size(); count *= 4) {
      for (std::size_t part = 0; part < count; ++part) {
        add_places(fmt::format("values in part {} of {}", part + 1, count),
                   parts.subspan(part * parts.size() / count, parts.size() / count));
      }
    }
    for (std::size_t bits = 8; bits < tally_.by_start.size(); bits += 2)
      add_places(fmt::format("values among the first 2^{}", bits),
                 std::span(tally_.by_start).first(bits + 1));
  }

  void add_tails() {
    for (std::size_t bits = 7; bits <= FairnessTally::tail_bits; ++bits) {
      for (const std::size_t end : {0U, 1U}) {
        add(fmt::format("values with a fraction within 2^-{} of {}", bits, end),
            std::span(tally_.tails[end]).subspan(bits), Kind::tail);
      }
    }
  }

  const FairnessTally& tally_;
  std::vector<ShareGroup> groups_;
};

}  // namespace

Share sum_of(std::span<const Share> shares) {
  Share sum;
  for (const Share& share : shares) sum += share;
  return sum;
}

std::vector<ShareGroup> groups_of(const FairnessTally& tally) { return ShareGroups(tally).take(); }

}  // namespace halfulp
