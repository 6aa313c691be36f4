#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "foreign/culprit.hpp"
#include "foreign/foreign.hpp"
#include "foreign/host.hpp"
#include "halfulp/names.hpp"
#include "impl/elements.hpp"

namespace halfulp {
namespace {

std::optional<Format> format_of_type(const protocol::BufferHeader& header) {
  const std::string type(header.type.begin(), std::ranges::find(header.type, '\0'));
  // Such an element is a byte with two values in it.
  if (type.empty() || type.ends_with("_x2")) return std::nullopt;
  try {
    return parse_format(type);
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

Array array_of(protocol::Buffer buffer, const Host& host) {
  const protocol::BufferHeader& header = buffer.header;
  const auto sizes = std::span(header.shape).first(header.rank);
  if (count_of(sizes).value_or(0) * header.element_size != header.bytes) host.refuse_reply();
  const auto bytes = std::make_shared<const std::string>(std::move(buffer.bytes));
  return {{sizes.begin(), sizes.end()},
          format_of_type(header),
          header.element_size,
          {reinterpret_cast<const std::uint8_t*>(bytes->data()), bytes->size()},
          bytes};
}

class HostedQuantizer {
 public:
  HostedQuantizer(HostCommand command, std::chrono::seconds timeout)
      : command_(std::move(command)), timeout_(timeout), host_(start(timeout)) {}

  QuantizerOutput quantize(const QuantizerCall& call) {
    const Shape& shape = call.values.shape;
    const std::uint64_t columns = shape.empty() ? 1 : std::max<std::uint64_t>(shape.back(), 1);
    const std::uint64_t rows = call.values.bytes.size() / call.values.element_size / columns;
    if (!host_) host_ = start(timeout_);
    try {
      return ask(*host_, call, {0, rows, columns}, timeout_);
    } catch (const ConverterFailure& failure) {
      host_.reset();
      const auto timeout = timeout_for_search(failure, timeout_);
      const auto row = find_culprit(
          rows, [&] { return start(timeout); },
          [&](Host& fresh, std::uint64_t begin, std::uint64_t end) {
            ask(fresh, call, {begin, end - begin, columns}, timeout);
          });
      throw ConverterFailure(message(
          "on {}{}, {}", row ? row_text(call.values, *row, columns) + " of " : "",
          fmt::format("an input of shape {}", list_text(Shape{rows, columns})), failure.cause()));
    }
  }

 private:
  struct Rows {
    std::uint64_t first = 0;
    std::uint64_t count = 0;
    std::uint64_t columns = 0;
  };

  [[nodiscard]] std::unique_ptr<Host> start(std::chrono::seconds timeout) const {
    return std::make_unique<Host>("the quantiser", command_.arguments, timeout);
  }

  static QuantizerOutput ask(Host& host, const QuantizerCall& call, const Rows& rows,
                             std::chrono::seconds timeout) {
    // Padded and swizzled scales can be far larger than the values. This only stops nonsense.
    constexpr std::uint64_t most_bytes = std::uint64_t{1} << 32;
    const std::size_t row_bytes = rows.columns * call.values.element_size;
    std::array inputs = {protocol::Buffer::of(call.values.bytes.subspan(rows.first * row_bytes,
                                                                        rows.count * row_bytes)),
                         protocol::Buffer::of(std::span(&call.tensor_scale, 1))};
    inputs[0].header = {
        rows.count * row_bytes, call.values.element_size, 2, {rows.count, rows.columns}};
    auto reply =
        host.call({.task = protocol::Task::blocks, .room = {call.scale_bytes, call.element_bytes}},
                  inputs, most_bytes, timeout);
    if (host.guard() == protocol::Guard::broken)
      host.child().fail(
          fmt::format("wrote outside its output buffers, of {} bytes of scales and {} of elements",
                      call.scale_bytes, call.element_bytes));
    if (reply.size() < 2) host.refuse_reply();
    QuantizerOutput output{array_of(std::move(reply[0]), host),
                           array_of(std::move(reply[1]), host)};
    if (reply.size() > 2) {
      if (reply[2].bytes.size() != sizeof call.tensor_scale) host.refuse_reply();
      std::memcpy(&output.tensor_scale.emplace(), reply[2].bytes.data(), sizeof call.tensor_scale);
    }
    return output;
  }

  static std::string row_text(const Array& values, std::uint64_t row, std::uint64_t columns) {
    constexpr std::uint64_t most_shown = 32;
    std::string text = fmt::format("row {} (", row);
    for (std::uint64_t i = 0; i < std::min(columns, most_shown); ++i)
      text += fmt::format("{}0x{:0{}x}", i == 0 ? "" : " ",
                          load_element(values.bytes.data(), values.element_size, row * columns + i),
                          2 * values.element_size);
    return text + (columns > most_shown ? " ...)" : ")");
  }

  HostCommand command_;
  std::chrono::seconds timeout_;
  std::unique_ptr<Host> host_;
};

}  // namespace

QuantizerFunction hosted_quantizer(const HostCommand& command, std::chrono::seconds timeout) {
  return [quantizer = std::make_shared<HostedQuantizer>(command, timeout)](
             const QuantizerCall& call) { return quantizer->quantize(call); };
}

}  // namespace halfulp
