#pragma once

// Writes an operation's results. Each operation's part is a whole pairs file.

#include <ostream>
#include <string>

#include "arithmetic_inputs.hpp"
#include "dot_inputs.hpp"
#include "operation.hpp"
#include "pairs_file.hpp"

namespace halfulp::capture {

inline std::string hex_list(const Layout& format, const Codes& codes) {
  std::string text;
  for (const std::uint64_t code : codes)
    text += (text.empty() ? "" : " ") + hex_of(format, code << format.padding);
  return text;
}

inline KeyValues operation_keys(const Operation& operation) {
  KeyValues keys{{"function", operation.name},
                 {"op", operation.op},
                 {"from", operation.from.name},
                 {"to", operation.to.name}};
  if (!operation.unit.empty()) {
    keys.emplace_back("unit", operation.unit);
  } else if (operation.op == "dot") {
    // Not always f32: an instruction into f16 may round to it after each group.
    keys.emplace_back("accumulate", operation.to.name);
  }
  return keys;
}

/// Returns the number of rows.
inline std::size_t write_operation(const KeyValues& provenance, const Operation& operation,
                                   std::ostream& out) {
  const bool is_dot = operation.op == "dot";
  const bool has_b = operation.op != "sqrt";
  const bool has_c = is_dot || operation.op == "fma";
  const OperandRows rows = is_dot ? choose_dot_operands(operation)
                                  : choose_arithmetic_operands(operation.op, operation.from);
  const Codes outputs = operation.compute(rows);

  out << "# schema: 2\n";
  write_keys(provenance, operation_keys(operation), out);
  out << "a," << (has_b ? "b," : "") << (has_c ? "c," : "") << "output\n";
  for (std::size_t row = 0; row < rows.size(); ++row) {
    out << hex_list(operation.from, rows[row].a) << ',';
    if (has_b) out << hex_list(operation.from, rows[row].b) << ',';
    if (has_c) out << hex_of(operation.to, rows[row].c) << ',';
    out << hex_of(operation.to, outputs.at(row)) << '\n';
  }
  return rows.size();
}

}  // namespace halfulp::capture
