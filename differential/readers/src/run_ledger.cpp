#include "run_ledger.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "halfulp/detail/layout.hpp"
#include "model/values.hpp"

namespace halfulp {

std::vector<RunLedger::Inputs> RunLedger::add(Inputs inputs, std::uint64_t output,
                                              std::size_t line) {
  auto earlier = by_first_.upper_bound(inputs.first);
  if (earlier != by_first_.begin() && std::prev(earlier)->second.last >= inputs.first) --earlier;
  std::vector<Inputs> fresh;
  bool has_rest = true;
  std::uint64_t next = inputs.first;
  for (; earlier != by_first_.end() && earlier->first <= inputs.last; ++earlier) {
    const auto& [first, entry] = *earlier;
    if (entry.output != output) {
      throw std::invalid_argument(fmt::format(
          "this run contradicts the one on line {}, where {} gives {} and not {}; if they come "
          "from two converters, give each its 'function'",
          entry.line, show_bits(from_, std::max(first, next)), show_bits(to_, entry.output),
          show_bits(to_, output)));
    }
    if (first > next) fresh.push_back({next, first - 1});
    has_rest = entry.last < inputs.last;
    next = entry.last + 1;
  }
  if (has_rest) fresh.push_back({next, inputs.last});
  for (const Inputs& part : fresh) by_first_.emplace(part.first, Entry{part.last, output, line});
  return fresh;
}

// Inputs that differ only in spare bits are one, so a code is held if its plain form is.
bool RunLedger::holds_every_input() const {
  const std::uint64_t spare = detail::ones(from_.padding_bits);
  std::uint64_t wanted = 0;
  for (const auto& [first, entry] : by_first_) {
    if (first > wanted) return false;
    if (entry.last >= detail::used_bits(from_)) return true;
    wanted = (entry.last | spare) + 1;
  }
  return false;
}

}  // namespace halfulp
