#include "diagnosis/diagnosis.hpp"

namespace halfulp::diagnosis {

std::uint64_t Findings::explained() const {
  std::uint64_t total = 0;
  for (const Diagnosis& diagnosis : conversions) total += diagnosis.explained;
  return total;
}

std::uint64_t Findings::of() const {
  std::uint64_t total = contradictions.size();
  for (const Diagnosis& diagnosis : conversions) total += diagnosis.of;
  return total;
}

Status Findings::status() const {
  if (!errors.empty()) return Status::unusable;
  return explained() == of() ? Status::passed : Status::failed;
}

}  // namespace halfulp::diagnosis
