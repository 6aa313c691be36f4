// The child process that a shared library runs in, so that a crash ends only the child.

#include <dlfcn.h>

#include <cstdio>
#include <cstring>

#include "foreign/foreign.hpp"
#include "foreign/protocol.hpp"
#include "impl/elements.hpp"
#include "subjects/buffers.hpp"
#include "subjects/function.hpp"
#include "subjects/routes.hpp"
#include "support/bytes.hpp"
#include "support/host_environment.hpp"

namespace halfulp {
namespace {

struct HostAnswer {
  std::vector<protocol::Buffer> buffers;
  bool has_written_out_of_bounds = false;
};
using CallAnswerer =
    std::function<HostAnswer(const protocol::Call&, const std::vector<protocol::Buffer>&)>;

/// The symbol takes each operand's buffer, the output's and a count.
OperandFunction function_at(void* symbol, std::size_t operands) {
  using In = const void*;
  return [=](std::span<const In> in, void* out, std::size_t count, std::uint64_t) {
    if (operands == 1) {
      reinterpret_cast<void (*)(In, void*, std::size_t)>(symbol)(in[0], out, count);
    } else {
      reinterpret_cast<void (*)(In, In, void*, std::size_t)>(symbol)(in[0], in[1], out, count);
    }
  };
}

using OperationSymbol = void (*)(const void*, const void*, const void*, void*, std::size_t);

OperandFunction operation_at(void* symbol) {
  return [=](std::span<const void* const> in, void* out, std::size_t count, std::uint64_t) {
    reinterpret_cast<OperationSymbol>(symbol)(in[0], in.size() > 1 ? in[1] : nullptr,
                                              in.size() > 2 ? in[2] : nullptr, out, count);
  };
}

/// The symbol is called once for each dot product.
OperandFunction dot_at(void* symbol, ElementSizes sizes) {
  return [=](std::span<const void* const> in, void* out, std::size_t count, std::uint64_t) {
    const std::size_t length = in.size() / 2;
    const GuardedBuffer a(length * sizes.in);
    const GuardedBuffer b(length * sizes.in);
    for (std::size_t row = 0; row < count; ++row) {
      for (std::size_t i = 0; i < length; ++i) {
        store_element(a.data(), sizes.in, i, load_element(in[i], sizes.in, row));
        store_element(b.data(), sizes.in, i, load_element(in[length + i], sizes.in, row));
      }
      reinterpret_cast<OperationSymbol>(symbol)(
          a.data(), b.data(), static_cast<const std::uint8_t*>(in.back()) + row * sizes.out,
          static_cast<std::uint8_t*>(out) + row * sizes.out, length);
    }
  };
}

OperandFunction function_with(const CallShape& shape, void* symbol) {
  if (shape.op == Op::convert) return function_at(symbol, shape.inputs.size());
  return shape.op == Op::dot ? dot_at(symbol, shape.sizes()) : operation_at(symbol);
}

HostAnswer answer_comparison(Subject& converter, const protocol::Buffer& request) {
  CaseRange range;
  std::memcpy(static_cast<void*>(&range), request.bytes.data(), sizeof range);
  const CaseFindings findings = converter.compare_cases(range);
  const std::array counts = {findings.covered, findings.unlisted_differences,
                             findings.largest_distance};
  return {{protocol::Buffer::of<std::uint64_t>(counts),
           protocol::Buffer::of<CaseResult>(findings.samples),
           protocol::Buffer::of<CaseResult>(findings.differences)},
          converter.has_written_out_of_bounds()};
}

HostAnswer answer_as_converter(Subject& converter, const protocol::Call& call,
                               const std::vector<protocol::Buffer>& inputs) {
  if (call.task == protocol::Task::comparison) return answer_comparison(converter, inputs.at(0));
  std::vector<std::uint64_t> words;
  if (call.task == protocol::Task::range) {
    for (const OutputRun& run :
         converter.convert_range(static_cast<std::uint32_t>(call.first), call.count))
      words.insert(words.end(), {run.length, run.bits});
  } else {
    std::vector<std::vector<std::uint64_t>> operands;
    operands.reserve(inputs.size());
    for (const protocol::Buffer& input : inputs) operands.push_back(input.words());
    words = converter.apply({operands.begin(), operands.end()}, call.first,
                            {call.batch_length, call.input_offset, call.output_offset,
                             static_cast<HostRounding>(call.rounding), call.flush_to_zero != 0});
  }
  return {{protocol::Buffer::of<std::uint64_t>(words)}, converter.has_written_out_of_bounds()};
}

HostAnswer answer_as_quantizer(void* symbol, bool takes_columns, const protocol::Call& call,
                               const std::vector<protocol::Buffer>& inputs) {
  const auto& [header, values] = inputs.at(0);
  const GuardedBuffer in(values.size());
  std::memcpy(in.data(), values.data(), values.size());
  float tensor_scale = 0;
  std::memcpy(&tensor_scale, inputs.at(1).bytes.data(), sizeof tensor_scale);
  // Wide enough for a quantiser that mistakes the packing or the type of its outputs.
  const std::size_t count = header.shape[0] * header.shape[1];
  const std::size_t margin = (4 * count / 256 + 16) * 256;
  const GuardedBuffer scales(call.room[0], 0, margin);
  const GuardedBuffer elements(call.room[1], 0, margin);
  const HostEnvironment environment;
  if (takes_columns) {
    reinterpret_cast<void (*)(const void*, std::size_t, void*, void*, float, std::size_t)>(symbol)(
        in.data(), count, scales.data(), elements.data(), tensor_scale, header.shape[1]);
  } else {
    reinterpret_cast<void (*)(const void*, std::size_t, void*, void*, float)>(symbol)(
        in.data(), count, scales.data(), elements.data(), tensor_scale);
  }
  return {{protocol::Buffer::of<std::uint8_t>({scales.data(), call.room[0]}),
           protocol::Buffer::of<std::uint8_t>({elements.data(), call.room[1]}), inputs[1]},
          !scales.is_untouched_around(call.room[0]) || !elements.is_untouched_around(call.room[1])};
}

void serve_calls(const CallAnswerer& answer) {
  const FileHandle calls(fdopen(Child::request_descriptor, "rb"));
  const FileHandle replies(fdopen(Child::reply_descriptor, "wb"));
  const auto receive = [&](void* place, std::size_t size) {
    return std::fread(place, 1, size, calls.get()) == size;
  };
  const auto send = [&](const HostAnswer& reply) {
    const std::string bytes = protocol::bytes_of(
        protocol::Reply{.guard = reply.has_written_out_of_bounds ? protocol::Guard::broken
                                                                 : protocol::Guard::intact},
        reply.buffers);
    return std::fwrite(bytes.data(), bytes.size(), 1, replies.get()) == 1 &&
           std::fflush(replies.get()) == 0;
  };
  if (!calls || !replies || !send({})) return;
  for (protocol::Call call; receive(&call, sizeof call);) {
    std::vector<protocol::Buffer> inputs(call.buffers);
    for (auto& [header, bytes] : inputs) {
      if (!receive(&header, sizeof header)) return;
      bytes.resize(header.bytes);
      if (!receive(bytes.data(), bytes.size())) return;
    }
    if (!send(answer(call, inputs))) return;
  }
}

}  // namespace

std::vector<std::string> library_host_command(const Hosts& hosts, const std::string& path,
                                              const std::string& symbol,
                                              const std::string& signature) {
  if (hosts.library_host.empty()) throw UsageError("this program has no host to run a library in");
  std::vector<std::string> command = hosts.library_host;
  command.insert(command.end(), {path, symbol, signature});
  return command;
}

void serve_library(std::span<const std::string> arguments) {
  if (arguments.size() != 3) throw std::runtime_error("a library's host takes three arguments");
  void* library = dlopen(arguments[0].c_str(), RTLD_NOW);
  void* symbol = library == nullptr ? nullptr : dlsym(library, arguments[1].c_str());
  if (symbol == nullptr) {
    const char* cause = dlerror();
    throw std::runtime_error(std::string(cause != nullptr ? cause : "the symbol is null") +
                             (library != nullptr ? " (C++ must declare it extern \"C\")" : ""));
  }
  const std::string& signature = arguments[2];
  if (signature == quantizer_signature || signature == quantizer_signature_with_columns) {
    serve_calls(std::bind_front(answer_as_quantizer, symbol, signature != quantizer_signature));
    return;
  }
  const CallShape shape = CallShape::parse(signature);
  FunctionConverter converter(shape, function_with(shape, symbol));
  serve_calls(std::bind_front(answer_as_converter, std::ref(converter)));
}

}  // namespace halfulp
