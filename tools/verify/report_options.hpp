#pragma once

#include "command.hpp"

namespace halfulp::verify {

/// How and where a report is written, for every command that makes one.
class ReportOptions {
 public:
  void declare(Options& options);

  /// Returns the report's status.
  [[nodiscard]] Status write(const Report& report) const;

 private:
  bool json_ = false;
};

}  // namespace halfulp::verify
