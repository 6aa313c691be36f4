#include "subjects/call_shape.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "case_comparer.hpp"
#include "format/strings.hpp"
#include "halfulp/detail/layout.hpp"
#include "impl/elements.hpp"
#include "subjects/buffers.hpp"

namespace halfulp {
namespace {

std::uint64_t packed_lane(const std::uint8_t* call, std::size_t bits, std::size_t slot) {
  const std::size_t at = slot * bits;
  std::uint64_t both = call[at / 8];
  if (at % 8 + bits > 8) both |= std::uint64_t{call[at / 8 + 1]} << 8U;
  return (both >> (at % 8)) & detail::ones(static_cast<int>(bits));
}

}  // namespace

void CallShape::clear_spare_bits(void* buffer, std::size_t count) const {
  if (output.is_packed() || kept_bits == ~std::uint64_t{0}) return;
  with_element_type(output.size, [&](auto zero) {
    for (std::size_t i = 0; i < count; ++i)
      store_element(buffer, sizeof zero, i, load_element(buffer, sizeof zero, i) & kept_bits);
  });
}

void CallShape::pack(const Port& port, std::span<const std::uint64_t> values, void* buffer) const {
  if (!port.is_packed()) {
    for (std::size_t i = 0; i < values.size(); ++i) store_element(buffer, port.size, i, values[i]);
    return;
  }
  auto* start = static_cast<std::uint8_t*>(buffer);
  std::fill_n(start, bytes(port, values.size()), 0);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t at = i / lanes * 8 * call_bytes(port) + i % lanes * port.bits;
    const std::uint64_t both = values[i] << (at % 8);
    start[at / 8] |= static_cast<std::uint8_t>(both);
    if (at % 8 + port.bits > 8) start[at / 8 + 1] |= static_cast<std::uint8_t>(both >> 8U);
  }
}

void CallShape::unpack_results(const void* buffer, std::span<std::uint64_t> results) const {
  const auto* call = static_cast<const std::uint8_t*>(buffer);
  const std::size_t size = call_bytes(output);
  const std::size_t bits_in_last_byte = lanes * output.bits % 8;
  for (std::size_t first = 0; first < results.size(); first += lanes, call += size) {
    for (std::size_t slot = 0; slot < lanes; ++slot) {
      std::uint64_t bits = output.is_packed() ? packed_lane(call, output.bits, slot)
                                              : load_element(call, output.size, slot);
      // What lies above the highest lane counts as a spare bit of that lane.
      if (slot + 1 == lanes && bits_in_last_byte != 0 && call[size - 1] >> bits_in_last_byte != 0)
        bits |= 0x80U;
      results[first + (is_high_first ? lanes - 1 - slot : slot)] = bits & kept_bits;
    }
  }
}

void CallShape::append_result_runs(std::vector<OutputRun>& runs, void* buffer,
                                   std::size_t count) const {
  clear_spare_bits(buffer, count);
  if (!output.is_packed() && !is_high_first) {
    append_runs(runs, buffer, output.size, count);
    return;
  }
  // Most calls give what the one before gave, with all lanes alike, so few are unpacked.
  const auto* start = static_cast<const std::uint8_t*>(buffer);
  const std::size_t size = call_bytes(output);
  std::vector<std::uint64_t> results(lanes);
  for (std::size_t call = 0, calls = count / lanes; call < calls;) {
    const std::uint8_t* word = start + call * size;
    unpack_results(word, results);
    std::size_t repeats = 1;
    if (std::ranges::count(results, results[0]) == std::ssize(results)) {
      constexpr std::size_t stride = 256;
      while (call + repeats + stride <= calls &&
             std::equal(word + repeats * size, word + (repeats + stride) * size, word))
        repeats += stride;
      while (call + repeats < calls && std::equal(word, word + size, word + repeats * size))
        ++repeats;
    }
    for (const std::uint64_t bits : results) append_run(runs, {repeats, bits});
    call += repeats;
  }
}

std::string CallShape::text() const {
  std::string numbers = fmt::format("{},{},{},{},{},{}", lanes, is_high_first ? 1 : 0, kept_bits,
                                    output.size, output.bits, static_cast<int>(op));
  for (const Port& port : inputs) numbers += fmt::format(",{},{}", port.size, port.bits);
  return numbers;
}

CallShape CallShape::parse(std::string_view text) {
  std::vector<std::uint64_t> numbers;
  for (const std::string_view word : split(text, ","))
    numbers.push_back(parse_unsigned(word).value_or(0));
  if (numbers.size() < 8 || numbers[0] == 0)
    throw std::runtime_error(quote(text) + " is not the shape of a call");
  CallShape shape{{}, {numbers[3], numbers[4]}, numbers[0], numbers[1] != 0, numbers[2]};
  shape.op = static_cast<Op>(numbers[5]);
  for (std::size_t i = 6; i + 1 < numbers.size(); i += 2)
    shape.inputs.push_back({numbers[i], numbers[i + 1]});
  return shape;
}

CaseFindings OperandSubject::compare_cases(const CaseRange& range) {
  // Long, since each call may start a process.
  constexpr std::size_t batch = 1 << 20;
  std::vector<std::uint64_t> results;
  const auto evaluate = [&](std::span<const void* const> in, void* out, std::size_t count,
                            std::uint64_t first) {
    std::vector<std::vector<std::uint64_t>> columns;
    for (const void* operand : in) {
      auto& column = columns.emplace_back(count);
      for (std::size_t i = 0; i < count; ++i) column[i] = load_element(operand, sizes().in, i);
    }
    results = apply({columns.begin(), columns.end()}, first, {});
    shape_.pack(shape_.output, results, out);
  };
  return CaseComparer(range.operation, batch).compare(range, evaluate, &results);
}

OperandColumns slice_of(OperandColumns operands, std::size_t first, std::size_t count) {
  for (auto& operand : operands) operand = operand.subspan(first, count);
  return operands;
}

}  // namespace halfulp
