#include "model/fault.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>
#include <vector>

#include "faults/fault_state.hpp"
#include "format/strings.hpp"

namespace halfulp {

std::string Fault::id() const {
  return variant.empty() ? std::string(name) : std::string(name).append(":").append(variant);
}

std::span<const Fault> all_faults() {
  const auto faults = all_faults_of_operations();
  return {std::ranges::find(faults, Op::convert, &Fault::op), faults.end()};
}

std::span<const Fault> all_faults_of_operations() {
  static const std::vector<Fault> faults = [] {
    std::vector<Fault> all;
    for (const auto family :
         {operating_faults, reading_faults, rounding_faults, range_faults, writing_faults}) {
      for (Fault& fault : family()) all.push_back(std::move(fault));
    }
    return all;
  }();
  return faults;
}

bool are_monotonic(std::span<const Fault* const> faults) {
  // One change of the input may move it out of the binade that a second one relies on.
  std::set<const Fault*> changing_input;
  for (const Fault* fault : faults) {
    if (fault->change_input != nullptr) changing_input.insert(fault);
  }
  return changing_input.size() <= 1 && std::ranges::all_of(faults, &Fault::is_monotonic);
}

Message rule_of_fault(std::string_view id) {
  static const std::map<std::string_view, Message> block_faults = {
      {"float-log2", "The scale's logarithm is rounded to a float before it is made whole."},
      {"max-via-bf16", "The block's largest magnitude is rounded to bf16 first."},
      {"nan-dropped-from-max", "A NaN is left out of the block's largest magnitude."},
      {"lane-dropped-from-max", "Some places of a block are left out of its largest magnitude."},
      {"nan-scale", "A block of finite values gets a scale that is NaN or infinite."},
      {"finite-scale-for-nan", "A block that holds a NaN gets a scale that is a number."},
      {"misread-least-scale",
       "Where the scale is the least, 2^-127, values are divided by another number."},
      {"infinity-dropped-from-max",
       "A block that holds an infinity gets a scale that is a number."},
      {"zero-block-scale", "A block of zeros gets another scale than the least."},
      {"floor-of-quotient",
       "The scale is the largest magnitude over the element's max, rounded down, so most blocks "
       "clip."},
      {"scale-offset", "Each scale's exponent is off by the same amount."},
      {"constant-factor", "The scales are off by one factor."},
      {"inverted-scale", "A scale is stored as the inverse of what its name tells a loader."},
      {"unrounded-scale", "The elements were made with a scale that was rounded only afterwards."},
      {"missing-scale", "The elements need a scale that is not there."},
      {"zero-scale", "A scale is zero, and values were divided by it."},
      {"signed-max", "The scale comes from the largest value, not the largest magnitude."},
      {"permuted-elements", "The elements are right, but in another order."},
      {"permuted-scales", "The scales are right, but in another order."},
      {"swapped-tensors", "The elements are those of another tensor."},
      {"all-zero", "Zeros stand where values should be."},
      {"not-a-neighbour", "An element is neither of the two values beside its input."},
      {"not-random", "The elements were not rounded at random."},
      {"same-noise", "Adjacent elements were rounded with the same random bits."},
      {"too-few-random-bits", "The rounding has fewer random bits than is claimed."},
      {"biased", "Too many elements went one way."},
      {"swapped-nibbles", message("The two elements of each byte are the other way round; see {}.",
                                  Option{"packing"})}};
  return block_faults.contains(id) ? block_faults.at(id) : find_fault(id).rule;
}

const Fault& find_fault(std::string_view id) {
  const std::string_view name = id.substr(0, id.find(':'));
  std::vector<std::string_view> names;
  std::vector<std::string> forms;
  for (const Fault& fault : all_faults_of_operations()) {
    if (fault.id() == id) return fault;
    if (fault.variant.empty()) names.push_back(fault.name);
    if (fault.name == name) forms.push_back(fault.id());
  }
  throw std::invalid_argument("unknown fault " + quote(id) + "; use one of " +
                              (forms.empty() ? join(names) : join(forms)));
}

}  // namespace halfulp
