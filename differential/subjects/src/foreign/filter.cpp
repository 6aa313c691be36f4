#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "foreign/foreign.hpp"
#include "foreign/hex_lines.hpp"
#include "subjects/buffers.hpp"

namespace halfulp {
namespace {

static_assert(std::endian::native == std::endian::little,
              "raw elements are sent as they lie in memory");

class Filter : public OperandSubject {
 public:
  Filter(std::string command, const CallShape& shape, std::chrono::seconds timeout)
      : OperandSubject(shape), command_(std::move(command)), timeout_(timeout) {}

  std::vector<std::uint64_t> apply(const Operands& operands, std::uint64_t /*first_index*/,
                                   const CallConditions& conditions) override {
    std::vector<std::uint64_t> outputs(operands.front().size());
    for (std::size_t done = 0; done < outputs.size();) {
      const std::size_t count = std::min(
          outputs.size() - done,
          conditions.batch_length == 0 ? batch_length_ : conditions.batch_length * lanes());
      convert_batch(slice_of(operands, done, count), std::span(outputs).subspan(done, count));
      done += count;
    }
    return outputs;
  }

  /// Another process's buffers and floating-point state are out of reach. Short batches would take
  /// too many processes, and a filter chooses its own length for long ones.
  [[nodiscard]] bool allows(const CallConditions& conditions) const override {
    return (conditions.batch_length == 0 || conditions.batch_length == filter_batch_length) &&
           conditions.input_offset + conditions.output_offset == 0 &&
           conditions.rounding == HostRounding::nearest && !conditions.flush_to_zero;
  }

 protected:
  virtual void convert_batch(const Operands& operands, std::span<std::uint64_t> outputs) = 0;

  [[nodiscard]] std::size_t batch_length() const { return batch_length_; }

  [[nodiscard]] std::chrono::seconds timeout() const { return timeout_; }
  [[nodiscard]] std::unique_ptr<Child> start() const {
    return std::make_unique<Child>("the converter",
                                   std::vector<std::string>{"/bin/sh", "-c", command_},
                                   Child::Channel::standard);
  }

  /// Runs the command on `count` elements, and has `read` take its reply.
  template <typename Reader>
  void run(std::string_view request, std::size_t count, std::size_t most_bytes,
           const Reader& read) {
    const auto began = std::chrono::steady_clock::now();
    const auto child = start();
    read(*child, child->finish(request, most_bytes, timeout_));
    lengthen_batches(count, began, 1 << 23);
  }

  /// Long batches spread the cost of starting, but a filter that works in silence must not seem
  /// hung.
  void lengthen_batches(std::size_t count, std::chrono::steady_clock::time_point began,
                        std::size_t longest) {
    if (count == batch_length_ && count < longest &&
        4 * (std::chrono::steady_clock::now() - began) < timeout_)
      batch_length_ *= 2;
  }

 private:
  std::string command_;
  std::chrono::seconds timeout_;
  std::size_t batch_length_ = (1 << 16) / shape().lanes * shape().lanes;
};

class RawFilter : public Filter {
 public:
  using Filter::Filter;

  std::vector<OutputRun> convert_range(std::uint32_t first, std::uint64_t count) override {
    count = std::min<std::uint64_t>(count, batch_length());
    std::vector<std::uint32_t> request(count);
    fill_counting(request.data(), first, count);
    std::string reply =
        exchange({reinterpret_cast<const char*>(request.data()), count * sizeof first}, count);
    std::vector<OutputRun> runs;
    shape().append_result_runs(runs, reply.data(), count);
    return runs;
  }

 private:
  /// The operands of a call stay together, so that the filter need hold no more than those.
  void convert_batch(const Operands& operands, std::span<std::uint64_t> outputs) override {
    const CallShape& layout = shape();
    std::size_t record = 0;
    for (const Port& port : layout.inputs) record += layout.call_bytes(port);
    std::string request(outputs.size() / layout.lanes * record, '\0');
    char* place = request.data();
    for (std::size_t first = 0; first < outputs.size(); first += layout.lanes) {
      for (std::size_t i = 0; i < layout.inputs.size(); ++i) {
        layout.pack(layout.inputs[i], operands.at(i).subspan(first, layout.lanes), place);
        place += layout.call_bytes(layout.inputs[i]);
      }
    }
    layout.unpack_results(exchange(request, outputs.size()).data(), outputs);
  }

  virtual std::string exchange(std::string_view request, std::size_t count) {
    const std::size_t wanted = shape().bytes(shape().output, count);
    std::string whole;
    run(request, count, wanted, [&](const Child& child, std::string reply) {
      if (reply.size() > wanted)
        child.fail(
            fmt::format("gave a long reply: more than {} bytes for {} inputs", wanted, count));
      if (reply.size() < wanted)
        child.fail(fmt::format("gave a short reply: {} bytes for {} inputs, not {}", reply.size(),
                               count, wanted));
      whole = std::move(reply);
    });
    return whole;
  }
};

class RawServer : public RawFilter {
 public:
  using RawFilter::RawFilter;

  /// A call of any length costs no new process.
  [[nodiscard]] bool allows(const CallConditions& conditions) const override {
    CallConditions of_any_length = conditions;
    of_any_length.batch_length = 0;
    return RawFilter::allows(of_any_length);
  }

 private:
  std::string exchange(std::string_view request, std::size_t count) override {
    const auto began = std::chrono::steady_clock::now();
    // Opening a device can take far longer than any batch.
    const auto patience = child_ ? timeout() : 6 * timeout();
    if (!child_) child_ = start();
    const std::uint64_t header = count;
    std::string reply = child_->exchange(
        std::string(reinterpret_cast<const char*>(&header), sizeof header).append(request),
        shape().bytes(shape().output, count), patience);
    lengthen_batches(count, began, 1 << 20);
    return reply;
  }

  std::unique_ptr<Child> child_;
};

class TextFilter : public Filter {
 public:
  using Filter::Filter;

  std::vector<OutputRun> convert_range(std::uint32_t first, std::uint64_t count) override {
    return Subject::convert_range(first, std::min<std::uint64_t>(count, batch_length()));
  }

 private:
  void convert_batch(const Operands& operands, std::span<std::uint64_t> outputs) override {
    const std::size_t count = outputs.size();
    run(write_hex_lines(operands, shape()), count, most_hex_reply_bytes(count),
        [&](const Child& child, const std::string& reply) {
          try {
            std::ranges::copy(read_hex_lines(reply, count, shape()), outputs.begin());
          } catch (const std::invalid_argument& what_it_did) {
            child.fail(what_it_did.what());
          }
        });
  }
};

}  // namespace

std::unique_ptr<Subject> raw_filter(const std::string& command, const CallShape& shape,
                                    std::chrono::seconds timeout) {
  return std::make_unique<RawFilter>(command, shape, timeout);
}

std::unique_ptr<Subject> raw_server(const std::string& command, const CallShape& shape,
                                    std::chrono::seconds timeout) {
  return std::make_unique<RawServer>(command, shape, timeout);
}

std::unique_ptr<Subject> text_filter(const std::string& command, const CallShape& shape,
                                     std::chrono::seconds timeout) {
  return std::make_unique<TextFilter>(command, shape, timeout);
}

}  // namespace halfulp
