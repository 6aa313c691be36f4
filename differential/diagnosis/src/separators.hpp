#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "space.hpp"

namespace halfulp::diagnosis {

/// An input on which two hypotheses disagree.
struct Separator {
  Operand operand;
  History history;
};

/// Looks for such inputs among the directed ones of both hypotheses' formats.
class SeparatorFinder {
 public:
  /// What it returns lasts as long as the object.
  std::optional<Separator> separate(const Hypothesis& a, const Hypothesis& b);

 private:
  struct Pool {
    Format from;
    Format to;
    std::vector<std::uint64_t> inputs;
    std::vector<std::string> texts;  ///< The inputs spelled out, for a decimal source.
    std::vector<Terms> cases = {};   ///< Of an operation, in place of the inputs.

    [[nodiscard]] std::size_t size() const { return inputs.size() + cases.size(); }
    [[nodiscard]] Operand at(std::size_t i) const;
  };

  const Pool& pool_for(const Hypothesis& hypothesis);

  std::deque<Pool> pools_;
};

}  // namespace halfulp::diagnosis
