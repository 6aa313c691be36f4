#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <utility>

#include "checks/fairness.hpp"
#include "checks/fairness_trial.hpp"
#include "model/comparison.hpp"
#include "oracle/codec.hpp"

namespace halfulp {
namespace {

struct TrialInput {
  std::uint64_t bits;
  std::uint64_t lower;
  std::uint64_t upper;
  Chance chance;
  Share seen = {};
  bool has_strayed = false;
};

/// Draws inputs of both signs from every binade, from the subnormals and from below each carry.
class TrialInputs {
 public:
  TrialInputs(const Conversion& conversion, int random_bits, std::mt19937_64& generator)
      : conversion_(conversion),
        random_bits_(static_cast<unsigned>(random_bits)),
        generator_(generator) {}

  std::vector<TrialInput> draw() {
    constexpr std::size_t wanted = 1 << 13;
    std::vector<TrialInput> inputs;
    // Some conversions have few inexact inputs, or none.
    for (std::size_t tries = 0; tries < 8 * wanted && inputs.size() < wanted; ++tries) {
      const bool is_from_source = tries % 4 == 0;
      const std::uint64_t bits =
          is_from_source ? generator_() & detail::used_bits(conversion_.from) : near(any_code());
      const auto [lower, upper, chance] = neighbours_of(conversion_, {bits});
      // Most codes of a wide source are far below the target's least step, and tell nothing.
      if (chance && (!is_from_source || chance->fraction > 0x1p-4))
        inputs.push_back({bits, lower.bits, upper.bits, *chance});
    }
    return inputs;
  }

 private:
  std::uint64_t any_code() {
    const Format& to = conversion_.to;
    const std::uint64_t max = detail::max_code(to);
    const std::uint64_t code = max == UINT64_MAX ? generator_() : generator_() % (max + 1);
    const std::uint64_t mantissa = detail::ones(to.mantissa_bits);
    switch (generator_() % 8) {
      case 0: return code & mantissa;
      case 1:
        return (code & mantissa) >>
               (generator_() % static_cast<unsigned>(std::min(to.mantissa_bits + 1, 64)));
      case 2: return std::min(code | mantissa, max);
      default: return code;
    }
  }

  /// An input between the target's value at `code` and the next.
  std::uint64_t near(std::uint64_t code) {
    constexpr unsigned fraction_bits = 32;
    const Format& to = conversion_.to;
    const oracle::Magnitude value = oracle::decode(to, code << to.padding_bits).magnitude;
    const std::int64_t step =
        detail::is_float(to)
            ? oracle::step_exponent(
                  to, value.is_zero() ? detail::min_exponent(to) : oracle::floor_log2(value))
            : 0;
    std::uint64_t fraction = generator_() >> fraction_bits;
    // Too few random bits show most plainly in fractions near 0 and 1.
    if (generator_() % 4 == 0) {
      fraction >>= std::min(random_bits_, 12U) - generator_() % 4 % random_bits_;
      if (generator_() % 2 == 0) fraction = detail::ones(fraction_bits) - fraction;
    }
    const oracle::Value input{
        .negative = conversion_.from.is_signed && generator_() % 2 == 0,
        .magnitude = {(oracle::count_steps(value, step).whole << fraction_bits) + fraction,
                      step - fraction_bits}};
    return oracle::convert_value({to, conversion_.from, Rounding::rtz, satfinite}, input)
        .result.bits;
  }

  const Conversion& conversion_;
  unsigned random_bits_;
  std::mt19937_64& generator_;
};

/// Noise that is made from the input alone is fair on average, but not to any one value. A fair
/// converter repeats its first answer to a middling fraction with a chance of at most 7/8.
bool always_repeats_itself(std::span<const TrialInput> inputs) {
  constexpr std::uint64_t enough_repeats = 400;
  std::uint64_t repeats = 0;
  for (const TrialInput& input : inputs) {
    const Share& seen = input.seen;
    if (seen.count == 0 || std::abs(input.chance.fraction - 0.5) > 0.25) continue;
    if (seen.ups != 0 && seen.ups != seen.count) return false;
    repeats += seen.count - 1;
  }
  return repeats >= enough_repeats;
}

/// What is left over from vectors of 8 elements or more.
constexpr std::size_t tail_length = 7;

/// Whether the last elements of calls of this length all follow a fixed mode. No finer test is
/// sound, since each call may start from the same seed.
bool has_fixed_tail(Subject& converter, std::span<const TrialInput> pool, std::size_t length,
                    std::mt19937_64& generator) {
  constexpr std::size_t calls = 1024;
  const CallConditions conditions{.batch_length = length};
  if (!converter.allows(conditions)) return false;
  // A call's group of lanes counts as one element of its length.
  const std::size_t lanes = converter.lanes();
  std::vector<const TrialInput*> asked(calls * length * lanes);
  std::vector<std::uint64_t> inputs;
  inputs.reserve(asked.size());
  for (const TrialInput*& input : asked)
    inputs.push_back((input = &pool[generator() % pool.size()])->bits);
  const std::vector<std::uint64_t> outputs = converter.convert(inputs, 0, conditions);
  std::array<Share, 2> halves = {};
  for (std::size_t i = 0; i < asked.size(); ++i) {
    const double fraction = asked[i]->chance.fraction;
    if (i / lanes % length < length - tail_length || fraction == 0.5) continue;
    halves.at(fraction > 0.5 ? 1 : 0) +=
        {1, outputs.at(i) != asked[i]->lower ? 1U : 0U, std::min(fraction, 1 - fraction)};
  }
  // Fair rounding is expected to go against any fixed mode at least this often in each half.
  constexpr double enough = 100;
  return std::ranges::all_of(halves, [](const Share& half) {
    return half.expected > enough && (half.ups == 0 || half.ups == half.count);
  });
}

}  // namespace

FairnessTrial try_fairness(Subject& converter, const Keys& keys, std::uint64_t noise_seed) {
  const Conversion conversion = keys.resolve();
  const FairnessClaim claim(keys);
  std::mt19937_64 generator(noise_seed);
  std::vector<TrialInput> pool = TrialInputs(conversion, claim.random_bits, generator).draw();

  // It is one call, since a converter may start each call from the same seed.
  CallConditions one_call{.batch_length = claim.random_bits > 8 ? 1U << 22U : 1U << 20U};
  constexpr std::size_t one_batch_of_a_filter = 1 << 16;
  const bool is_filter = !converter.allows(one_call);
  std::vector<TrialInput*> asked(is_filter ? one_batch_of_a_filter : one_call.batch_length);
  FairnessTrial trial;
  if (pool.empty()) asked.clear();
  for (TrialInput*& input : asked) {
    input = &pool[generator() % pool.size()];
    trial.inputs.push_back(input->bits);
  }
  if (!asked.empty())
    trial.outputs = converter.convert(trial.inputs, 0, is_filter ? CallConditions{} : one_call);

  FairnessTally tally;
  for (std::size_t i = 0; i < asked.size(); ++i) {
    TrialInput& input = *asked[i];
    const std::uint64_t output = trial.outputs.at(i);
    const bool went_up = bits_match(conversion.to, output, input.upper);
    if (went_up || output == input.lower) {
      tally.add(input.chance, went_up, i, asked.size());
      input.seen += {1, went_up ? 1U : 0U};
      continue;
    }
    tally.add_stray();
    if (!std::exchange(input.has_strayed, true))
      trial.strays.push_back({.input = input.bits, .output = output, .index = i});
  }
  trial.fairness = judge_fairness(tally, claim);
  auto& faults = trial.fairness.faults;
  const bool is_named = !faults.empty() && faults.front().name != "biased";
  if (!is_named && claim.random_bits >= 3 && always_repeats_itself(pool))
    faults = {{"not-random", "Each input always goes to the same neighbour."}};
  // With fewer bits, a fair draw could too easily be the same as a fixed mode's.
  for (const std::size_t length : {tail_length, 64 + tail_length}) {
    if (faults.empty() && claim.random_bits >= 8 && !pool.empty() &&
        has_fixed_tail(converter, pool, length, generator))
      faults = {{"not-random",
                 fmt::format("In a call of {} elements, the last {} are not rounded at random.",
                             length, tail_length)}};
  }
  return trial;
}

}  // namespace halfulp
