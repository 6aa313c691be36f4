#pragma once

// What to put in each call of a converter that has several lanes, or that is given its random bits.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "checks/random_edges.hpp"
#include "model/subject.hpp"

namespace halfulp {

/// The operands of consecutive calls, lane by lane.
struct Calls {
  std::size_t lanes = 1;
  std::vector<std::uint64_t> inputs = {};
  std::vector<std::uint64_t> random = {};  ///< Empty if the converter is not given R.

  std::vector<std::uint64_t> put_to(Subject& converter) const;
  [[nodiscard]] std::optional<std::uint64_t> random_of(std::size_t element) const;
  /// Such as "in lane 1 of the call 0x3c00 0x7e00", for inputs of `size` bytes.
  [[nodiscard]] std::string place_of(std::size_t element, std::size_t size) const;
};

/// Numbers the calls. Each lane gets each input, beside other neighbours every time, and each sort
/// of input meets each other sort. Where the combinations are few, it has them all instead.
class CallPlan {
 public:
  enum class Randomness : std::uint8_t {
    none,
    by_input,  ///< An input always has one R: the one for the position that its bits give.
    varied,    ///< An input is tried with a drawn R, and with each of its RandomEdges.
  };

  /// `inputs` are sorted and distinct.
  CallPlan(const Conversion& conversion, std::vector<std::uint64_t> inputs, std::size_t lanes,
           Randomness randomness);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// Whether no call can be made that it does not have.
  [[nodiscard]] bool has_every_combination() const { return has_every_combination_; }
  /// Any thread may call it.
  [[nodiscard]] Calls calls(std::uint64_t begin, std::uint64_t end) const;

 private:
  /// In one round, a lane takes the inputs in steps that visit each once.
  struct Walk {
    std::uint64_t start = 0;
    std::uint64_t step = 1;
  };

  void plan_rounds();
  void add_combination(std::uint64_t number, Calls& calls) const;
  void add(std::uint64_t input, std::uint64_t turn, std::uint64_t position, Calls& calls) const;

  Conversion conversion_;
  std::vector<std::uint64_t> inputs_;
  std::size_t lanes_;
  Randomness randomness_;
  RandomEdges random_edges_{conversion_};
  bool has_every_combination_ = false;
  std::vector<Walk> walks_;           // By round, and then by lane.
  std::vector<std::uint64_t> sorts_;  // An input or two of each sort.
  std::uint64_t size_ = 0;
};

}  // namespace halfulp
