#include "reports/report.hpp"

namespace halfulp {

Counts& Counts::operator+=(const Counts& other) {
  match += other.match;
  known += other.known;
  unspecified += other.unspecified;
  mismatch += other.mismatch;
  unchecked += other.unchecked;
  weak += other.weak;
  return *this;
}

Counts Report::totals() const {
  Counts sum;
  for (const FileReport& file : files) sum += file.counts;
  return sum;
}

std::uint64_t Report::error_count() const {
  std::uint64_t sum = 0;
  for (const FileReport& file : files) sum += file.error_count;
  return sum;
}

Status Report::status() const {
  const Counts sum = totals();
  if (error_count() > 0 || sum.checked() == 0) return Status::unusable;
  return sum.mismatch > 0 || (strict && sum.known + sum.unchecked > 0) ? Status::failed
                                                                       : Status::passed;
}

}  // namespace halfulp
