#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "foreign/foreign.hpp"
#include "format/strings.hpp"
#include "halfulp/catalogue.hpp"
#include "support/escaping.hpp"

namespace halfulp {
namespace {

// The source defines the sizes before this.
constexpr std::string_view element_access = R"(
template <typename Result>
static inline void halfulp_store(const Result& result, unsigned char* out) {
  if constexpr (halfulp_lanes == 1 && std::is_integral_v<Result>) {
    // Shifts and masks give an int, whatever the width that was meant.
    auto bits = static_cast<halfulp_output>(result);
    if (halfulp_gives_i4 && bits >= 0xf8) bits = static_cast<halfulp_output>(bits & 0x0f);
    std::memcpy(out, &bits, sizeof bits);
  } else {
    static_assert(sizeof(Result) == halfulp_bytes ||
                      (std::is_integral_v<Result> && sizeof(Result) > halfulp_bytes),
                  HALFULP_WRONG_SIZE);
    std::memcpy(out, static_cast<const void*>(&result), halfulp_bytes);
  }
}

template <typename Element>
static inline Element halfulp_load(const void* buffer, std::size_t i) {
  Element element;
  std::memcpy(&element, static_cast<const unsigned char*>(buffer) + i * sizeof element,
              sizeof element);
  return element;
}
)";

constexpr std::string_view expression_loop = R"(
extern "C" __attribute__((visibility("default"))) void halfulp_expression(const void* in,
#ifdef HALFULP_TAKES_RANDOM
                                                                          const void* random,
#endif
                                                                          void* out, std::size_t n) {
  for (std::size_t call = 0; call < n / halfulp_lanes; ++call) {
    halfulp_input x[halfulp_lanes];
    halfulp_random r[halfulp_lanes] = {};
    for (std::size_t lane = 0; lane < halfulp_lanes; ++lane) {
      x[lane] = halfulp_load<halfulp_input>(in, call * halfulp_lanes + lane);
      if constexpr (halfulp_takes_i4)
        x[lane] = static_cast<halfulp_input>((static_cast<int>(x[lane]) ^ 8) - 8);
#ifdef HALFULP_TAKES_RANDOM
      r[lane] = halfulp_load<halfulp_random>(random, call * halfulp_lanes + lane);
#endif
    }
    halfulp_store(halfulp_value(HALFULP_LANES(x), HALFULP_LANES(r)),
                  static_cast<unsigned char*>(out) + call * halfulp_bytes);
  }
}
)";

constexpr std::string_view operation_loop = R"(
static inline halfulp_input halfulp_operand(const void* buffer, std::size_t i) {
  const auto x = halfulp_load<halfulp_input>(buffer, i);
  return halfulp_takes_i4 ? static_cast<halfulp_input>((static_cast<int>(x) ^ 8) - 8) : x;
}

extern "C" __attribute__((visibility("default"))) void halfulp_expression(
    const void* __restrict a, [[maybe_unused]] const void* __restrict b,
    [[maybe_unused]] const void* __restrict c, void* __restrict out, std::size_t n) {
#ifdef HALFULP_IS_DOT
  halfulp_input lists[2][halfulp_length];
  for (std::size_t i = 0; i < n; ++i) {
    lists[0][i] = halfulp_operand(a, i);
    lists[1][i] = halfulp_operand(b, i);
  }
  auto addend = halfulp_load<halfulp_addend>(c, 0);
  if (halfulp_gives_i4) addend = static_cast<halfulp_addend>((static_cast<int>(addend) ^ 8) - 8);
  halfulp_store(halfulp_value(lists[0], lists[1], addend, n), static_cast<unsigned char*>(out));
#else
  for (std::size_t i = 0; i < n; ++i)
    halfulp_store(halfulp_value(HALFULP_OPERANDS),
                  static_cast<unsigned char*>(out) + i * halfulp_bytes);
#endif
}
)";

std::string cpp_type(const Format& format) {
  if (format == f32) return "float";
  if (format == f64) return "double";
  const bool is_signed = format.kind == FormatKind::integer && format.is_signed;
  return fmt::format("std::{}int{}_t", is_signed ? "" : "u", 8 * format.element_size());
}

std::string include_lines(const ConverterSpec& spec) {
  std::string source;
  for (const char* header : {"array", "bit", "cmath", "cstdint", "cstring", "type_traits"})
    source += fmt::format("#include <{}>\n", header);
  for (const std::string& header : spec.includes) {
    const bool is_enclosed = header.starts_with('<') || header.starts_with('"');
    source += is_enclosed ? fmt::format("#include {}\n", header)
                          : fmt::format("#include \"{}\"\n", header);
  }
  return source;
}

/// On lines of its own, which a compiler's messages then name.
std::string users_expression(const ConverterSpec& spec, const Spelling& spell) {
  return fmt::format("\n#line 1 \"{}\"\n{}\n", spell(Option{"expr"}), spec.expr.value_or(""));
}

Message wrong_size(const CallShape& shape) {
  if (shape.lanes == 1)
    return message("the result of {} must be an integer, or have the size of an element of {}",
                   Option{"expr"}, Option{"to"});
  Message text = message(
      "the result of {} must be a wide enough integer, or have the {} bytes of {} lanes of {} bits",
      Option{"expr"}, std::to_string(shape.call_bytes(shape.output)), std::to_string(shape.lanes),
      std::to_string(shape.output.bits));
  if (shape.output.is_packed())
    text += message("; for a byte a lane, pass {}", Option{"lane-bits", "8"});
  return text;
}

/// A language applies only to the inputs after it. So this takes one that is meant for the
/// expression out of `flags`, and leaves one that a file of the user's follows.
std::string take_language(std::string& flags) {
  const auto words = split(flags);
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::size_t last = words[i] == "-x" ? i + 1 : i;
    if (!words[i].starts_with("-x") || last == words.size()) continue;
    std::string language(last == i ? words[i].substr(2) : words[last]);
    if (language != "hip" && language != "cuda") continue;
    const auto start = static_cast<std::size_t>(words[i].data() - flags.data());
    const auto end =
        static_cast<std::size_t>(words[last].data() - flags.data()) + words[last].size();
    const auto is_source = [](std::string_view word) {
      return std::ranges::any_of(split(".c .cc .cpp .cxx .cu .hip"),
                                 [&](std::string_view ending) { return word.ends_with(ending); });
    };
    if (std::ranges::none_of(std::span(words).subspan(last + 1), is_source))
      flags.erase(start, end - start);
    return language;
  }
  return "c++";
}

/// The types and sizes that the loops use.
std::string loop_settings(const Conversion& conversion, const CallShape& shape,
                          const Spelling& spell) {
  return fmt::format(
      "#define HALFULP_WRONG_SIZE \"{}\"\n"
      "using halfulp_input = {};\nusing halfulp_output = std::uint{}_t;\n"
      "constexpr std::size_t halfulp_lanes = {};\nconstexpr std::size_t halfulp_bytes = {};\n"
      "constexpr bool halfulp_takes_i4 = {};\nconstexpr bool halfulp_gives_i4 = {};\n",
      spell(wrong_size(shape)), cpp_type(conversion.from), 8 * shape.output.size, shape.lanes,
      shape.call_bytes(shape.output), conversion.from == i4, conversion.to == i4);
}

std::string value_function(const ConverterSpec& spec, const std::vector<std::string>& parameters,
                           const Spelling& spell) {
  return fmt::format(
      "static inline auto halfulp_value([[maybe_unused]] {}) {{ return ({}); }}\n"
      "#line 1 \"halfulp's loop\"\n{}",
      join(parameters, ", [[maybe_unused]] "), users_expression(spec, spell), element_access);
}

}  // namespace

std::string converter_source(const ConverterSpec& spec, const Conversion& conversion,
                             const CallShape& shape, const Spelling& spell) {
  const bool takes_random = shape.inputs.size() > 1;
  const bool has_lanes = shape.lanes > 1;
  const auto parameter = [&](std::string_view type, std::string_view name) {
    return has_lanes ? fmt::format("{} (&{})[halfulp_lanes]", type, name)
                     : fmt::format("{} {}", type, name);
  };
  std::string source = include_lines(spec) + loop_settings(conversion, shape, spell);
  if (takes_random) source += "#define HALFULP_TAKES_RANDOM\n";
  source +=
      fmt::format("#define HALFULP_LANES(array) array{}\nusing halfulp_random = std::uint{}_t;\n",
                  has_lanes ? "" : "[0]", 8 * shape.inputs.back().size);
  source += value_function(spec,
                           {parameter("halfulp_input", "x"),
                            parameter("halfulp_random", takes_random ? "r" : "halfulp_unused")},
                           spell);
  return source.append(expression_loop);
}

std::string operation_source(const ConverterSpec& spec, const Conversion& conversion,
                             const CallShape& shape, const Spelling& spell) {
  std::string source = include_lines(spec) + loop_settings(conversion, shape, spell);
  std::vector<std::string> parameters;
  if (shape.op == Op::dot) {
    source += fmt::format(
        "#define HALFULP_IS_DOT\nusing halfulp_addend = {};\n"
        "constexpr std::size_t halfulp_length = {};\n",
        cpp_type(conversion.to), shape.inputs.size() / 2);
    parameters = {"const halfulp_input* a", "const halfulp_input* b", "halfulp_addend c",
                  "std::size_t n"};
  } else {
    std::vector<std::string> loads;
    for (const char name : std::string_view("abc", shape.inputs.size())) {
      parameters.push_back(fmt::format("halfulp_input {}", name));
      loads.push_back(fmt::format("halfulp_operand({}, i)", name));
    }
    source += fmt::format("#define HALFULP_OPERANDS {}\n", join(loads, ", "));
  }
  return source.append(value_function(spec, parameters, spell)).append(operation_loop);
}

std::string quantizer_source(const ConverterSpec& spec, const Format& source,
                             const Spelling& spell) {
  return include_lines(spec) + fmt::format(R"(
extern "C" __attribute__((visibility("default"))) void halfulp_expression(
    const void* halfulp_in, std::size_t n, void* halfulp_scales, void* halfulp_elements,
    [[maybe_unused]] float tensor_scale, std::size_t columns) {{
  [[maybe_unused]] const auto* x = static_cast<const {}*>(halfulp_in);
  [[maybe_unused]] auto* scales = static_cast<std::uint8_t*>(halfulp_scales);
  [[maybe_unused]] auto* elements = static_cast<std::uint8_t*>(halfulp_elements);
  [[maybe_unused]] const std::size_t rows = n / columns;
  static_cast<void>(({}));
}}
)",
                                           cpp_type(source), users_expression(spec, spell));
}

CompiledExpression::CompiledExpression(const ConverterSpec& spec, const std::string& source) {
  namespace fs = std::filesystem;
  std::string folder = (fs::temp_directory_path() / "halfulp-XXXXXX").string();
  if (mkdtemp(folder.data()) == nullptr) throw ConverterFailure("cannot make the folder " + folder);
  const std::string library = folder + "/expression.so";
  std::string flags = spec.cxxflags.value_or("");
  const std::string language = take_language(flags);
  // A device pass would use up the source on standard input, and need a runtime to link to.
  std::string for_host;
  if (language == "hip" || language == "cuda")
    for_host = fmt::format("--cuda-host-only {} -fuse-cuid=none -Wno-unused-command-line-argument",
                           language == "hip" ? "-no-hip-rt" : "");
  // The user's flags come last, so that they win, and so that libraries follow the code.
  // Shards that are compiled in different folders must get the same library.
  const std::string command = fmt::format(
      "TMPDIR={} ${{CXX:-c++}} -std=gnu++20 -O2 -fPIC -shared -fno-semantic-interposition -I. "
      "-fdebug-prefix-map=\"$PWD\"=. -o {} {} -x {} - -x none {} >&2",
      shell_word(folder), shell_word(library), for_host, language, flags);
  Child compiler("the compiler", {"/bin/sh", "-c", command}, Child::Channel::standard, folder);
  compiler.finish(source, 0, std::chrono::minutes(5) + spec.timeout);
  library_ = Descriptor(open(library.c_str(), O_RDONLY | O_CLOEXEC));
  if (!library_.is_open())
    throw ConverterFailure(message("the compiler made no library; check {}", Option{"cxxflags"}));
}

std::string CompiledExpression::path() const {
  return fmt::format("/proc/{}/fd/{}", getpid(), library_.number());
}

}  // namespace halfulp
