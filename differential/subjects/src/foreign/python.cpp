#include <fmt/core.h>

#include <array>
#include <bit>

#include "foreign/foreign.hpp"
#include "format/strings.hpp"
#include "halfulp/catalogue.hpp"
#include "support/host_environment.hpp"

namespace halfulp {
namespace {

constexpr const char* python_host_source =
#include "python_host.inc"
    ;

char numpy_kind(const Format& format) {
  if (format == f32 || format == f64) return 'f';
  return format.kind == FormatKind::integer && format.is_signed ? 'i' : 'u';
}

/// Python cannot name the C library's modes, so it is given each as the bytes of a fenv_t.
std::string host_environments() {
  std::vector<std::string> environments;
  for (const HostRounding rounding :
       {HostRounding::nearest, HostRounding::up, HostRounding::down, HostRounding::toward_zero}) {
    for (const bool flush_to_zero : {false, true}) {
      const HostEnvironment environment(rounding, flush_to_zero);
      std::fenv_t state{};
      std::fegetenv(&state);
      std::string& hex = environments.emplace_back();
      for (const unsigned char byte : std::bit_cast<std::array<unsigned char, sizeof state>>(state))
        hex += fmt::format("{:02x}", byte);
    }
  }
  return join(environments, ",");
}

/// Its name in the expression, its dtype and its width.
std::string python_operand(std::string_view name, const Format& format) {
  return fmt::format("{}:{}{}:{}", name, numpy_kind(format), format.element_size(), format.width());
}

std::vector<std::string> python_command(const ConverterSpec& spec, const Hosts& hosts,
                                        const std::string& operands, const std::string& result) {
  std::vector<std::string> command = {hosts.python,
                                      "-B",
                                      "-c",
                                      python_host_source,
                                      spec.python.value_or(""),
                                      hosts.spelling(Option{"python"}),
                                      host_environments(),
                                      operands,
                                      result};
  command.insert(command.end(), spec.imports.begin(), spec.imports.end());
  return command;
}

}  // namespace

std::vector<std::string> python_converter_command(const ConverterSpec& spec,
                                                  const Conversion& conversion,
                                                  const CallShape& shape, const Hosts& hosts) {
  const Op op = shape.op;
  std::string operands = python_operand(op == Op::convert ? "x" : "a", conversion.from);
  if (op == Op::convert && shape.inputs.size() > 1)
    operands += "," + python_operand("r", shape.inputs[1].size == 4 ? u32 : u64);
  if (operand_count(op) > 1) operands += "," + python_operand("b", conversion.from);
  if (operand_count(op) > 2)
    operands += "," + python_operand("c", op == Op::dot ? conversion.to : conversion.from);
  return python_command(spec, hosts, operands, (conversion.to == i4 ? "i4:" : "") + shape.text());
}

std::vector<std::string> python_quantizer_command(const ConverterSpec& spec, const Format& source,
                                                  const Hosts& hosts) {
  return python_command(spec, hosts, python_operand("x", source), quantizer_signature);
}

}  // namespace halfulp
