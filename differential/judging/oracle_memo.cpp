#include "judging/oracle_memo.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

#include "halfulp/detail/layout.hpp"

namespace halfulp {

struct OracleMemo::Slot {
  enum class State : std::uint8_t { met_once, settled, mixed };

  std::uint64_t first = 0;
  Result result;
  std::uint32_t owner = 0;
  oracle::OpenCase open_case = oracle::OpenCase::none;
  State state = State::met_once;
};

OracleMemo::OracleMemo(const Conversion& conversion)
    : conversion_(conversion),
      half_step_bits_(
          std::max(conversion.from.mantissa_bits - conversion.to.mantissa_bits - 1, 0)) {
  static std::atomic<std::uint32_t> memos;
  owner_ = 2 * ++memos;
}

const OracleMemo::Slot* OracleMemo::recall(std::uint64_t bits, int low_bits) const {
  // One table serves all of a thread's memos, so that memory does not grow with their number.
  constexpr std::size_t slot_count = 1 << 19;
  thread_local std::vector<Slot> slots(slot_count);

  const std::uint64_t low = detail::ones(low_bits);
  const bool is_inner = (bits & low) != 0;
  const std::uint64_t first = (bits & ~low) + (is_inner ? 1 : 0);
  const std::uint32_t owner = owner_ + (low_bits == half_step_bits_ ? 0 : 1);
  // Neighbouring stretches get neighbouring slots, since real data keeps to a few binades.
  const std::uint64_t number = bits >> low_bits;
  Slot& slot = slots[(number + (number >> 19) * 0x2f0b5 + (is_inner ? 0 : 0x39e37) +
                      std::uint64_t{owner} * 0x4f1bb) %
                     slot_count];
  if (slot.owner != owner || slot.first != first) {
    slot = {.first = first, .owner = owner};
  } else if (slot.state == Slot::State::met_once) {
    const oracle::Answer answer = oracle::convert(conversion_, first);
    slot.result = answer.result;
    slot.open_case = answer.open_case;
    const auto agrees = [&](std::uint64_t other_bits) {
      const oracle::Answer other = oracle::convert(conversion_, other_bits);
      return other.result == answer.result && other.open_case == answer.open_case;
    };
    // Under rto both sides round to a value in the middle, which alone is exact.
    const bool is_uniform = !is_inner || (agrees(bits | low) && agrees(first + low / 2));
    slot.state = is_uniform ? Slot::State::settled : Slot::State::mixed;
  }
  return slot.state == Slot::State::settled ? &slot : nullptr;
}

OracleMemo::Reply OracleMemo::ask(const Request& request) {
  constexpr std::uint64_t calls_before_it_pays = 10'000;
  const Format& from = conversion_.from;
  const auto* bits = std::get_if<std::uint64_t>(&request.input);
  if (++calls_ > calls_before_it_pays && bits != nullptr && detail::is_float(from) &&
      !request.random && !conversion_.random.seeded) {
    const std::uint64_t code = detail::code_of(from, *bits);
    for (const int low_bits : {from.mantissa_bits, half_step_bits_}) {
      // The lowest stretch spans many binades, and the highest may hold specials.
      const bool is_one_binade =
          (code >> low_bits) != 0 && (code | detail::ones(low_bits)) <= detail::max_code(from);
      if (low_bits != 0 && (!is_one_binade || from.padding_bits != 0)) continue;
      if (const Slot* slot = recall(*bits, low_bits))
        return {{slot->result, slot->open_case}, true};
    }
  }
  return {ask_oracle(conversion_, request)};
}

}  // namespace halfulp
