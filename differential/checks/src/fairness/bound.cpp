#include "fairness/bound.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "fairness/groups.hpp"

namespace halfulp {

// For any t > 0, P(S >= s) <= exp(-ts) * product of (1 - p + p e^t) over the values. That factor is
// log-concave in p, so a share's mean chance may stand for each of its values.
double surprise_at(double ups, std::span<const Share> shares, double allowance) {
  const Share whole = sum_of(shares);
  const auto total = static_cast<double>(whole.count);
  if (std::abs(ups - whole.expected) <= allowance * total) return 0;
  const bool has_too_many = ups > whole.expected;
  const double hits = has_too_many ? ups : total - ups;
  std::vector<std::pair<double, double>> counts_and_chances;
  for (const Share& share : shares) {
    const auto count = static_cast<double>(share.count);
    const double mean = share.expected / count;
    counts_and_chances.emplace_back(count,
                                    std::min((has_too_many ? mean : 1 - mean) + allowance, 1.0));
  }
  // Every t gives a true bound. The best is where the tilted mean equals the hits.
  double low = 0;
  double high = 64;
  for (int round = 0; round < 32; ++round) {
    const double t = (low + high) / 2;
    const double growth = std::expm1(t);
    double mean = 0;
    for (const auto& [count, p] : counts_and_chances)
      mean += count * p * (growth + 1) / (1 + p * growth);
    (mean < hits ? low : high) = t;
  }
  double exponent = low * hits;
  const double growth = std::expm1(low);
  for (const auto& [count, p] : counts_and_chances) exponent -= count * std::log1p(p * growth);
  return std::max(exponent, 0.0);
}

}  // namespace halfulp
