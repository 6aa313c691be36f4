#include "call_plan.hpp"

#include <fmt/core.h>

#include <map>
#include <numeric>
#include <random>
#include <set>

#include "halfulp/detail/layout.hpp"
#include "halfulp/detail/round.hpp"
#include "model/values.hpp"

namespace halfulp {
namespace {

/// The first and the last input of each sort that hardware gives a path of its own.
std::vector<std::uint64_t> ends_of_each_sort(const Conversion& conversion,
                                             std::span<const std::uint64_t> inputs) {
  const Format& from = conversion.from;
  const Engine engine = scalar_engine(conversion);
  std::map<std::array<std::uint64_t, 6>, std::pair<std::uint64_t, std::uint64_t>> ends;
  for (const std::uint64_t input : inputs) {
    const Result result = engine.run({input});
    const std::uint64_t code = detail::code_of(from, input);
    const auto bit = [](bool is_set) { return is_set ? 1U : 0U; };
    const std::array<std::uint64_t, 6> sort = {
        testfloat_flags(result.flags),
        input & detail::sign_bit(from),
        bit(detail::is_nan(from, input)),
        bit(detail::is_infinite(from, input)),
        bit(code == 0) + bit(code >> from.mantissa_bits == 0),
        bit(detail::code_of(conversion.to, result.bits) == 0)};
    ends.try_emplace(sort, input, input).first->second.second = input;
  }
  std::set<std::uint64_t> distinct;
  for (const auto& [sort, both] : ends) distinct.insert({both.first, both.second});
  return {distinct.begin(), distinct.end()};
}

}  // namespace

std::vector<std::uint64_t> Calls::put_to(Subject& converter) const {
  return converter.apply(random.empty() ? Operands{inputs} : Operands{inputs, random}, 0, {});
}

std::optional<std::uint64_t> Calls::random_of(std::size_t element) const {
  return random.empty() ? std::nullopt : std::optional(random[element]);
}

std::string Calls::place_of(std::size_t element, std::size_t size) const {
  const std::size_t first = element - element % lanes;
  std::string text = fmt::format("in lane {} of the call", element % lanes);
  for (std::size_t i = first; i < first + lanes; ++i)
    text += fmt::format(" 0x{:0{}x}", inputs[i], 2 * size);
  for (std::size_t i = first; i < first + lanes && !random.empty(); ++i)
    text += fmt::format("{} 0x{:x}", i == first ? " with R" : "", random[i]);
  return text;
}

CallPlan::CallPlan(const Conversion& conversion, std::vector<std::uint64_t> inputs,
                   std::size_t lanes, Randomness randomness)
    : conversion_(conversion), inputs_(std::move(inputs)), lanes_(lanes), randomness_(randomness) {
  constexpr std::size_t most_combined_bits = 20;
  if (randomness == Randomness::varied && !conversion.random.seeded)
    randomness_ = Randomness::by_input;
  const int width = conversion.from.width();
  const std::size_t bits =
      lanes * static_cast<std::size_t>(
                  width + (randomness_ == Randomness::varied ? conversion.random.bits : 0));
  has_every_combination_ = bits <= most_combined_bits && inputs_.size() == std::size_t{1} << width;
  if (has_every_combination_) {
    size_ = std::uint64_t{1} << bits;
    return;
  }
  plan_rounds();
  if (lanes > 1) sorts_ = ends_of_each_sort(conversion, inputs_);
  size_ = walks_.size() / lanes * inputs_.size() + lanes * sorts_.size() * sorts_.size();
}

void CallPlan::plan_rounds() {
  constexpr std::uint64_t fewest_values = 1 << 19;
  const std::uint64_t turns = randomness_ == Randomness::varied ? 1 + RandomEdges::count : 1;
  const std::uint64_t count = inputs_.size();
  std::mt19937_64 generator(count);
  walks_.resize(std::max(turns, fewest_values / lanes_ / count) * lanes_);
  for (Walk& walk : walks_) {
    walk = {generator() % count, generator() % count};
    while (std::gcd(walk.step, count) != 1) ++walk.step;
  }
}

Calls CallPlan::calls(std::uint64_t begin, std::uint64_t end) const {
  Calls calls{lanes_};
  const std::uint64_t count = inputs_.size();
  const std::uint64_t in_rounds = walks_.size() / lanes_ * count;
  for (std::uint64_t call = begin; call < end; ++call) {
    if (has_every_combination_) {
      add_combination(call, calls);
      continue;
    }
    for (std::size_t lane = 0; lane < lanes_; ++lane) {
      const std::uint64_t position = call * lanes_ + lane;
      if (call < in_rounds) {
        const std::uint64_t round = call / count;
        const Walk& walk = walks_[round * lanes_ + lane];
        add(inputs_[(walk.start + call % count * walk.step) % count], round + lane, position,
            calls);
      } else {
        // One lane has one sort, and all the others have another.
        const std::uint64_t pair = (call - in_rounds) / lanes_;
        const bool is_alone = (call - in_rounds) % lanes_ == lane;
        add(sorts_[is_alone ? pair % sorts_.size() : pair / sorts_.size()], 0, position, calls);
      }
    }
  }
  return calls;
}

void CallPlan::add_combination(std::uint64_t number, Calls& calls) const {
  const auto take = [&](int bits) {
    const std::uint64_t taken = number & detail::ones(bits);
    number >>= bits;
    return taken;
  };
  for (std::size_t lane = 0; lane < lanes_; ++lane) {
    add(inputs_[take(conversion_.from.width())], 0, 0, calls);
    if (randomness_ == Randomness::varied) calls.random.back() = take(conversion_.random.bits);
  }
}

void CallPlan::add(std::uint64_t input, std::uint64_t turn, std::uint64_t position,
                   Calls& calls) const {
  calls.inputs.push_back(input);
  if (randomness_ == Randomness::none) return;
  const std::uint64_t edge = turn % (1 + RandomEdges::count);
  if (randomness_ == Randomness::by_input) {
    calls.random.push_back(detail::random_at(conversion_.random, input));
  } else {
    calls.random.push_back(edge == 0 ? detail::random_at(conversion_.random, position)
                                     : random_edges_.of(input).at(edge - 1));
  }
}

}  // namespace halfulp
