#pragma once

// Runs an instruction on one dot product at a time. Every row of A gets `a`, every column of B gets
// `b` and all of C gets `c`, so it does not matter which thread holds which row or column.
//
// An instruction is a type with
//   threads          how many threads run it together: 1, or a whole block
//   is_compiled()    whether the code that the device runs has it
//   run(row, thread) the bits of the thread's first result

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "function_list.hpp"

namespace halfulp::capture {

inline constexpr std::size_t words_in_a_row = 8;

// NOLINTBEGIN(modernize-avoid-c-arrays): nvcc does not let device code index a std::array.

/// The first element of a word is in its lowest bits. A `c` of 16 bits is there twice.
struct DotRow {
  std::uint32_t a[words_in_a_row];
  std::uint32_t b[words_in_a_row];
  std::uint32_t c;
};

// NOLINTEND(modernize-avoid-c-arrays)

/// Reads the bits at `source` as another type.
template <typename Value>
HALFULP_KERNEL_CODE Value bits_at(const void* source) {
  Value value;
  memcpy(static_cast<void*>(&value), source, sizeof value);
  return value;
}

template <typename Instruction>
struct DotStep {
  /// Without rows, it only tells whether it has the instruction.
  HALFULP_KERNEL_CODE void operator()(std::size_t index, const DotRow* rows,
                                      std::uint32_t* out) const {
    if (rows == nullptr) {
      *out = Instruction::is_compiled() ? 1 : 0;
      return;
    }
    const std::size_t row = index / Instruction::threads;
    const auto thread = static_cast<unsigned>(index % Instruction::threads);
    const std::uint32_t result = Instruction::run(rows[row], thread);
    if (thread == 0) out[row] = result;
  }
};

inline DotRow pack_row(const Operands& operands, const Layout& from, const Layout& to) {
  DotRow row{};
  for (std::size_t k = 0; k < operands.a.size(); ++k) {
    const std::size_t bit = 8 * from.bytes() * k;
    row.a[bit / 32] |= static_cast<std::uint32_t>(operands.a[k] << from.padding << bit % 32);
    row.b[bit / 32] |= static_cast<std::uint32_t>(operands.b[k] << from.padding << bit % 32);
  }
  row.c = static_cast<std::uint32_t>(to.width == 16 ? operands.c * 0x1'0001 : operands.c);
  return row;
}

using DotLauncher = void (*)(std::size_t count, const DotRow* rows, std::uint32_t* out);

inline Codes compute_dots(DotLauncher launch, const OperandRows& rows, const Layout& from,
                          const Layout& to) {
  std::vector<DotRow> packed;
  for (const Operands& row : rows) packed.push_back(pack_row(row, from, to));
  Buffers& buffers = shared_buffers();
  const DotRow* inputs = buffers.inputs.make_room<DotRow>(rows.size());
  buffers.inputs.write(packed.data(), rows.size() * sizeof(DotRow));
  launch(rows.size(), inputs, buffers.outputs.make_room<std::uint32_t>(rows.size()));
  std::vector<std::uint32_t> words(rows.size());
  buffers.outputs.read(words.data(), rows.size() * sizeof(std::uint32_t));
  Codes outputs(words.begin(), words.end());
  for (std::uint64_t& output : outputs) output %= std::uint64_t{1} << to.width;
  return outputs;
}

template <typename Instruction>
void launch_dots(std::size_t count, const DotRow* rows, std::uint32_t* out) {
  for_each_index(rows == nullptr ? 1 : count * Instruction::threads, DotStep<Instruction>{}, rows,
                 out);
}

/// Returns whether the device's code has the instruction.
inline bool add_dot(Operations& operations, DotLauncher launch, const char* name,
                    const Layout& from, const Layout& to, const std::string& unit = {},
                    std::size_t words = words_in_a_row) {
  Buffer& answer = shared_buffers().outputs;
  launch(1, nullptr, answer.make_room<std::uint32_t>(1));
  std::uint32_t is_compiled = 0;
  answer.read(&is_compiled, sizeof is_compiled);
  if (is_compiled == 0) return false;
  const auto compute = [=](const OperandRows& rows) {
    return compute_dots(launch, rows, from, to);
  };
  operations.push_back({name, "dot", from, to, compute, 4 * words / from.bytes(), unit});
  return true;
}

}  // namespace halfulp::capture
