#pragma once

// The library of fault models. A fault is a general rule over any format, never a table of inputs.

#include <span>
#include <string>
#include <string_view>

#include "halfulp/conversion.hpp"
#include "support/message.hpp"

namespace halfulp {

struct FaultState;

/// A fault acts on an otherwise exact conversion, at one of three points.
struct Fault {
  std::string_view name;
  std::string variant;  ///< Empty for the usual form. The forms of one fault exclude each other.
  std::string rule;     ///< One sentence.

  void (*change_conversion)(Conversion& conversion) = nullptr;
  void (*change_input)(FaultState& state, int parameter) = nullptr;
  void (*change_result)(FaultState& state, int parameter) = nullptr;
  int parameter = 0;

  /// It looks at the earlier elements of the buffer.
  bool depends_on_order = false;

  /// Within one binade of the source, a larger magnitude never gives a smaller result.
  bool is_monotonic = false;

  /// NAME or NAME:VARIANT.
  [[nodiscard]] std::string id() const;
};

/// Every form of every fault, in the order in which they act.
std::span<const Fault> all_faults();

/// Whether, with these faults together, the inputs of one step of the oracle that give one output
/// are consecutive. Two inputs then speak for all that lie between them.
bool are_monotonic(std::span<const Fault* const> faults);

/// Throws std::invalid_argument, with the names that there are.
const Fault& find_fault(std::string_view id);

/// The sentence for a fault of a conversion or of a block quantiser.
Message rule_of_fault(std::string_view id);

}  // namespace halfulp
