#include "converters/foreign/library_host.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdio>

#include "converters/foreign/child.hpp"
#include "converters/foreign/protocol.hpp"
#include "converters/function.hpp"
#include "input/decoding.hpp"

namespace halfulp {
namespace {

constexpr std::string_view host_marker = "--be-library-host";

std::vector<std::uint64_t> answer_call(BatchConverter& converter, const protocol::Call& call,
                                       std::FILE* calls) {
  std::vector<std::uint64_t> words;
  if (call.is_range != 0) {
    for (const OutputRun& run :
         converter.convert_range(static_cast<std::uint32_t>(call.first), call.count))
      words.insert(words.end(), {run.length, run.bits});
    return words;
  }
  words.resize(call.count);
  words.resize(std::fread(words.data(), sizeof words[0], words.size(), calls));
  return converter.convert(words, call.first,
                           {call.batch_length, call.misalignment,
                            static_cast<HostRounding>(call.rounding), call.flush_to_zero != 0});
}

void serve_calls(BatchConverter& converter) {
  const FileHandle calls(fdopen(Child::request_descriptor, "rb"));
  const FileHandle replies(fdopen(Child::reply_descriptor, "wb"));
  const auto send = [&](const std::vector<std::uint64_t>& words) {
    const protocol::Reply reply{words.size(), converter.has_written_astray()
                                                  ? protocol::Guard::broken
                                                  : protocol::Guard::intact};
    return std::fwrite(&reply, sizeof reply, 1, replies.get()) == 1 &&
           (words.empty() || std::fwrite(words.data(), sizeof words[0], words.size(),
                                         replies.get()) == words.size()) &&
           std::fflush(replies.get()) == 0;
  };
  if (!calls || !replies || !send({})) return;
  protocol::Call call;
  while (std::fread(&call, sizeof call, 1, calls.get()) == 1 &&
         send(answer_call(converter, call, calls.get()))) {
  }
}

}  // namespace

std::vector<std::string> library_host_command(const std::string& path, const std::string& symbol,
                                              ElementSizes sizes) {
  return {"/proc/self/exe", std::string(host_marker), path,
          symbol,           std::to_string(sizes.in), std::to_string(sizes.out)};
}

std::optional<int> run_if_library_host(const std::vector<std::string>& arguments) {
  if (arguments.size() != 5 || arguments[0] != host_marker) return std::nullopt;
  // What the library prints just before it crashes is what its author wants to see.
  static_cast<void>(std::setvbuf(stdout, nullptr, _IONBF, 0));
  void* library = dlopen(arguments[1].c_str(), RTLD_NOW);
  void* symbol = library == nullptr ? nullptr : dlsym(library, arguments[2].c_str());
  if (symbol == nullptr) {
    const char* cause = dlerror();
    fmt::print(stderr, "{}{}\n", cause != nullptr ? cause : "the symbol is null",
               library != nullptr ? " (C++ must declare it extern \"C\")" : "");
    return 1;
  }
  const auto function = reinterpret_cast<void (*)(const void*, void*, std::size_t)>(symbol);
  FunctionConverter converter({std::stoul(arguments[3]), std::stoul(arguments[4])},
                              [function](const void* in, void* out, std::size_t count,
                                         std::uint64_t) { function(in, out, count); });
  serve_calls(converter);
  return 0;
}

}  // namespace halfulp
