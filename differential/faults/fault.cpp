#include "faults/fault.hpp"

#include <stdexcept>
#include <vector>

#include "faults/families.hpp"
#include "format/strings.hpp"

namespace halfulp {

std::string Fault::id() const {
  return variant.empty() ? std::string(name) : std::string(name).append(":").append(variant);
}

std::span<const Fault> all_faults() {
  static const std::vector<Fault> faults = [] {
    std::vector<Fault> all;
    for (const auto family : {reading_faults, rounding_faults, range_faults, writing_faults}) {
      for (Fault& fault : family()) all.push_back(std::move(fault));
    }
    return all;
  }();
  return faults;
}

const Fault& find_fault(std::string_view id) {
  const std::string_view name = id.substr(0, id.find(':'));
  std::vector<std::string_view> names;
  std::vector<std::string> forms;
  for (const Fault& fault : all_faults()) {
    if (fault.id() == id) return fault;
    if (fault.variant.empty()) names.push_back(fault.name);
    if (fault.name == name) forms.push_back(fault.id());
  }
  throw std::invalid_argument("unknown fault " + quote(id) + "; use one of " +
                              (forms.empty() ? join(names) : join(forms)));
}

}  // namespace halfulp
