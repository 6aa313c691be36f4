#include "checks/random_edges.hpp"

#include "halfulp/detail/layout.hpp"

namespace halfulp {

RandomEdges::RandomEdges(const Conversion& conversion)
    : engine_(scalar_engine(conversion)), greatest_(detail::ones(conversion.random.bits)) {}

std::array<std::uint64_t, RandomEdges::count> RandomEdges::of(std::uint64_t input) const {
  const auto result = [&](std::uint64_t random) { return engine_.run({input, 0, random}); };
  const Result lower = result(0);
  if (result(greatest_) == lower) return {0, greatest_, greatest_ / 2, greatest_ / 2 + 1};
  std::uint64_t stays = 0;
  std::uint64_t moves = greatest_;
  while (moves - stays > 1) {
    const std::uint64_t middle = stays + (moves - stays) / 2;
    (result(middle) == lower ? stays : moves) = middle;
  }
  return {0, greatest_, stays, moves};
}

}  // namespace halfulp
