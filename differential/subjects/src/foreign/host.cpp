#include "foreign/host.hpp"

#include <cstring>

namespace halfulp {

Host::Host(std::string role, const std::vector<std::string>& command, std::chrono::seconds timeout)
    : child_(std::move(role), command, Child::Channel::separate) {
  // Importing a large package can take far longer than any call.
  exchange({}, 0, 6 * timeout + std::chrono::seconds(10));
}

std::vector<protocol::Buffer> Host::call(const protocol::Call& call,
                                         std::span<const protocol::Buffer> inputs,
                                         std::uint64_t most_bytes, std::chrono::seconds timeout) {
  return exchange(protocol::bytes_of(call, inputs), most_bytes, timeout);
}

void Host::refuse_reply() const { child_.fail("has damaged the process that it runs in"); }

std::vector<protocol::Buffer> Host::exchange(std::string_view request, std::uint64_t most_bytes,
                                             std::chrono::seconds timeout) {
  constexpr std::uint64_t most_buffers = 8;
  const auto receive = [&](std::string_view sent, auto& header) {
    std::memcpy(static_cast<void*>(&header), child_.exchange(sent, sizeof header, timeout).data(),
                sizeof header);
  };
  protocol::Reply reply;
  receive(request, reply);
  if (reply.buffers > most_buffers) refuse_reply();
  guard_ = reply.guard;
  std::vector<protocol::Buffer> buffers(reply.buffers);
  for (auto& [header, bytes] : buffers) {
    receive({}, header);
    if (header.bytes > most_bytes || header.rank > header.shape.size()) refuse_reply();
    bytes = child_.exchange({}, header.bytes, timeout);
  }
  return buffers;
}

}  // namespace halfulp
