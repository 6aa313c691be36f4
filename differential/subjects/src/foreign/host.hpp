#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "foreign/child.hpp"
#include "foreign/protocol.hpp"

namespace halfulp {

/// verify's end of protocol.hpp. Errors are ConverterFailures.
class Host {
 public:
  /// Starts `command`, and waits for it to be ready. `role` is as for Child.
  Host(std::string role, const std::vector<std::string>& command, std::chrono::seconds timeout);

  /// No buffer of the reply may be longer than `most_bytes`.
  std::vector<protocol::Buffer> call(const protocol::Call& call,
                                     std::span<const protocol::Buffer> inputs,
                                     std::uint64_t most_bytes, std::chrono::seconds timeout);

  [[nodiscard]] protocol::Guard guard() const { return guard_; }
  [[nodiscard]] const Child& child() const { return child_; }
  [[noreturn]] void refuse_reply() const;

 private:
  std::vector<protocol::Buffer> exchange(std::string_view request, std::uint64_t most_bytes,
                                         std::chrono::seconds timeout);

  Child child_;
  protocol::Guard guard_ = protocol::Guard::none;
};

}  // namespace halfulp
