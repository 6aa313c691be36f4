#pragma once

// The ways to run a converter or a quantiser in another process.

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "foreign/child.hpp"
#include "halfulp/conversion.hpp"
#include "model/converter_spec.hpp"
#include "subjects/call_shape.hpp"

namespace halfulp {

// Shell commands as converters. Each batch gets a new process, whose input is then closed, so a
// filter may hold back its output for as long as it likes.

/// For raw little-endian elements.
std::unique_ptr<Subject> raw_filter(const std::string& command, const CallShape& shape,
                                    std::chrono::seconds timeout);

/// For lines of hex.
std::unique_ptr<Subject> text_filter(const std::string& command, const CallShape& shape,
                                     std::chrono::seconds timeout);

/// A shell command that is started once. Each batch is its count of elements, in 8 little-endian
/// bytes, and then what a raw filter would get.
std::unique_ptr<Subject> raw_server(const std::string& command, const CallShape& shape,
                                    std::chrono::seconds timeout);

/// A C++ expression, compiled into a shared library. The file has no name, so none is left behind.
class CompiledExpression {
 public:
  static constexpr const char* symbol = "halfulp_expression";

  /// Throws ConverterFailure with the compiler's message.
  CompiledExpression(const ConverterSpec& spec, const std::string& source);

  /// Valid, for child processes too, while this object lives.
  [[nodiscard]] std::string path() const;

 private:
  Descriptor library_;
};

std::string converter_source(const ConverterSpec& spec, const Conversion& conversion,
                             const CallShape& shape, const Spelling& spell);
/// For an operation or a dot product. Its function is as a library's.
std::string operation_source(const ConverterSpec& spec, const Conversion& conversion,
                             const CallShape& shape, const Spelling& spell);
/// Its function has quantizer_signature_with_columns.
std::string quantizer_source(const ConverterSpec& spec, const Format& source,
                             const Spelling& spell);

/// Starts a program that speaks protocol.hpp.
struct HostCommand {
  std::vector<std::string> arguments;
  std::shared_ptr<const CompiledExpression> compiled = {};  ///< If the arguments name one.
  bool is_python = false;
};

// These wait for the host to be ready.
std::unique_ptr<Subject> hosted_converter(const HostCommand& host, const CallShape& shape,
                                          std::chrono::seconds timeout);
QuantizerFunction hosted_quantizer(const HostCommand& command, std::chrono::seconds timeout);

inline constexpr const char* quantizer_signature = "blocks";
/// The length of a row is one more argument.
inline constexpr const char* quantizer_signature_with_columns = "blocks,columns";

/// `signature` is one of those above, or the text of a CallShape.
std::vector<std::string> library_host_command(const Hosts& hosts, const std::string& path,
                                              const std::string& symbol,
                                              const std::string& signature);

// These run python_host.py on the spec's expression.
std::vector<std::string> python_converter_command(const ConverterSpec& spec,
                                                  const Conversion& conversion,
                                                  const CallShape& shape, const Hosts& hosts);
std::vector<std::string> python_quantizer_command(const ConverterSpec& spec, const Format& source,
                                                  const Hosts& hosts);

/// Starts a foreign converter that may go without progress for so long.
using ForeignStarter = std::function<std::unique_ptr<Subject>(std::chrono::seconds)>;

/// A converter whose failures name the call that is responsible, where fresh instances can find
/// one. Its files() start with `named_files`.
std::unique_ptr<Subject> with_culprit_search(const ForeignStarter& start, const CallShape& shape,
                                             std::chrono::seconds timeout,
                                             const std::vector<std::string>& named_files);

}  // namespace halfulp
