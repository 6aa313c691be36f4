#include "profiles/model.hpp"

#include <algorithm>

#include "format/numeral.hpp"
#include "oracle/text.hpp"
#include "oracle/value.hpp"

namespace halfulp {

Model::Model(const Conversion& conversion, std::vector<const Fault*> faults)
    : conversion_(conversion), faults_(std::move(faults)) {
  // Faults act once each and in the library's order, however they were listed.
  std::sort(faults_.begin(), faults_.end());
  faults_.erase(std::unique(faults_.begin(), faults_.end()), faults_.end());
  for (const Fault* fault : faults_) {
    if (fault->change_conversion != nullptr) fault->change_conversion(conversion_);
  }
}

oracle::Answer Model::predict(const Request& request) const {
  const Conversion conversion = request.applied_to(conversion_);
  const auto* bits = std::get_if<std::uint64_t>(&request.input);
  oracle::Value input =
      bits != nullptr
          ? oracle::read_input(conversion, *bits)
          : oracle::value_of(require_numeral(std::get<std::string_view>(request.input)));
  for (const Fault* fault : faults_) {
    if (fault->change_input != nullptr) fault->change_input(conversion, input);
  }
  oracle::Answer answer = oracle::convert_value(conversion, input, request.index);
  for (const Fault* fault : faults_) {
    if (fault->change_result != nullptr) fault->change_result(conversion, input, answer.result);
  }
  return answer;
}

}  // namespace halfulp
