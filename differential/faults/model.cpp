#include "faults/model.hpp"

#include <algorithm>

#include "faults/attempt.hpp"
#include "format/numeral.hpp"
#include "oracle/text.hpp"

namespace halfulp {
namespace {

Attempt start_attempt(const Conversion& conversion, const Request& request) {
  Attempt attempt{request.applied_to(conversion), request.index};
  if (const auto* bits = std::get_if<std::uint64_t>(&request.input)) {
    attempt.bits = *bits;
    attempt.input = oracle::read_input(conversion, *bits);
  } else {
    attempt.input = oracle::value_of(require_numeral(std::get<std::string_view>(request.input)));
  }
  return attempt;
}

}  // namespace

void History::add(const Conversion& conversion, const Request& request) {
  if (has_seen_subnormal) return;
  const Attempt attempt = start_attempt(conversion, request);
  const Format& to = conversion.to;
  // A value that is far too small becomes zero before any subnormal is made.
  has_seen_subnormal = attempt.is_subnormal_in(conversion.from) ||
                       (attempt.is_subnormal_in(to) &&
                        attempt.binade() >= detail::min_exponent(to) - to.mantissa_bits - 1);
}

Model::Model(const Conversion& conversion, std::vector<const Fault*> faults, Arithmetic arithmetic)
    : conversion_(conversion), faults_(std::move(faults)), arithmetic_(arithmetic) {
  // Faults act once each and in the library's order, however they were listed.
  std::sort(faults_.begin(), faults_.end());
  faults_.erase(std::unique(faults_.begin(), faults_.end()), faults_.end());
  for (const Fault* fault : faults_) {
    if (fault->change_conversion != nullptr) fault->change_conversion(conversion_);
  }
}

oracle::Answer Model::predict(const Request& request, const History& history) const {
  Attempt attempt = start_attempt(conversion_, request);
  attempt.is_quick = arithmetic_ == Arithmetic::quick;
  attempt.follows_subnormal = history.has_seen_subnormal;
  for (const Fault* fault : faults_) {
    if (fault->change_input != nullptr) fault->change_input(attempt, fault->parameter);
  }
  const oracle::Answer exact = attempt.convert(attempt.conversion, attempt.input);
  attempt.result = exact.result;
  for (const Fault* fault : faults_) {
    if (fault->change_result != nullptr) fault->change_result(attempt, fault->parameter);
  }
  return {attempt.result, exact.open_case};
}

}  // namespace halfulp
