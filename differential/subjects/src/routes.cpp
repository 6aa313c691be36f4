#include "subjects/routes.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "case_comparer.hpp"
#include "foreign/foreign.hpp"
#include "format/strings.hpp"
#include "halfulp/bulk.hpp"
#include "halfulp/scalar.hpp"
#include "impl/elements.hpp"
#include "model/cover.hpp"
#include "subjects/function.hpp"
#include "wiring.hpp"

namespace halfulp {
namespace {

void require_one_route(const ConverterSpec& spec, const Format& source) {
  const auto refuse_if = [](bool condition, std::string_view pattern, auto... options) {
    if (condition) throw UsageError(message(pattern, Option{options}...));
  };
  const std::array routes = {
      spec.lib.has_value(),       spec.cmd.has_value(),  spec.text_cmd.has_value(),
      spec.serve_cmd.has_value(), spec.expr.has_value(), spec.python.has_value(),
      spec.engine.has_value(),    spec.is_function(),    spec.quantizer != nullptr};
  refuse_if(std::ranges::count(routes, true) > 1,
            "name one converter: {}, {}, {}, {}, {}, {} or {}", "lib", "cmd", "text-cmd",
            "serve-cmd", "expr", "python", "engine");
  refuse_if(spec.lib.has_value() != spec.symbol.has_value(), "{} and {} need each other", "lib",
            "symbol");
  refuse_if(!spec.expr && (spec.cxxflags || !spec.includes.empty()), "{} and {} need {}", "include",
            "cxxflags", "expr");
  refuse_if(!spec.python && !spec.imports.empty(), "{} needs {}", "import", "python");
  refuse_if(source == decimal,
            "a converter under test takes bit patterns, so 'from' cannot be decimal");
  refuse_if(spec.range && !spec.function, "a function for ranges needs one for other inputs too");
}

BufferFunction own_function(const std::string& engine, const Conversion& conversion) {
  if (choice_among("bulk scalar", Option{"engine"}, engine, "bulk or scalar") == 0) {
    return [converter = Converter(conversion)](const void* in, void* out, std::size_t count,
                                               std::uint64_t first_index) {
      converter.convert(in, out, count, first_index);
    };
  }

  return [conversion](const void* in, void* out, std::size_t count, std::uint64_t first_index) {
    const std::size_t in_size = conversion.from.element_size();
    const std::size_t out_size = conversion.to.element_size();
    for (std::size_t i = 0; i < count; ++i)
      store_element(out, out_size, i,
                    convert(conversion, load_element(in, in_size, i), first_index + i).bits);
  };
}

OperandFunction with_sized_buffers(const WiredFunction& function, const CallShape& shape) {
  return [=](std::span<const void* const> in, void* out, std::size_t count, std::uint64_t) {
    std::vector<std::span<const std::uint8_t>> operands(in.size());
    for (std::size_t i = 0; i < in.size(); ++i)
      operands[i] = {static_cast<const std::uint8_t*>(in[i]), shape.bytes(shape.inputs[i], count)};
    function(operands, {static_cast<std::uint8_t*>(out), shape.bytes(shape.output, count)});
  };
}

OperandFunction with_lists(const DotFunction& dot, const CallShape& shape) {
  return [dot, sizes = shape.sizes()](std::span<const void* const> in, void* out, std::size_t count,
                                      std::uint64_t) {
    const std::size_t length = in.size() / 2;
    std::vector<Terms> all(count, Terms{Op::dot});
    for (std::size_t row = 0; row < count; ++row) {
      for (std::size_t i = 0; i < 2 * length; ++i)
        (i < length ? all[row].a : all[row].b).push_back(load_element(in[i], sizes.in, row));
      all[row].operands.c = load_element(in.back(), sizes.out, row);
    }
    const std::vector<std::uint64_t> results = dot(all);
    if (results.size() != count)
      throw ConverterFailure(message("the function gave {} results for {} dot products",
                                     std::to_string(results.size()), std::to_string(count)));
    for (std::size_t row = 0; row < count; ++row) store_element(out, sizes.out, row, results[row]);
  };
}

OperandFunction arithmetic_in_process(const ConverterSpec& spec, const Operation& operation,
                                      const CallShape& shape) {
  if (operation.op == Op::dot) {
    if (spec.dot) return with_lists(spec.dot, shape);
    throw UsageError(message("halfulp has no dot product of its own; name one with {}, {} or {}",
                             Option{"lib"}, Option{"expr"}, Option{"python"}));
  }
  if (spec.wired_function) return with_sized_buffers(spec.wired_function, shape);
  if (spec.function && shape.inputs.size() == 1) return with_one_operand(spec.function);
  if (spec.is_function()) throw UsageError("the function does not take this operation's operands");
  return choice_among("bulk scalar", Option{"engine"}, spec.engine.value_or("bulk"),
                      "bulk or scalar") == 0
             ? bulk_arithmetic(operation)
             : scalar_arithmetic(operation);
}

/// A name such as libm.so.6 that is not a file here is left for the loader to search for.
std::string library_path(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored)) return std::filesystem::absolute(path).string();
  const bool is_for_loader = !contains(path, "/") && path.starts_with("lib");
  if (!is_for_loader)
    throw UsageError(message("{}: there is no file {}", Option{"lib"}, quote(path)));
  return path;
}

/// The programs and scripts that a command or an import names. Other files may be its logs.
std::vector<std::string> scripts_named_by(const ConverterSpec& spec) {
  namespace fs = std::filesystem;
  std::vector<std::string> words;
  const std::string command =
      spec.cmd.value_or(spec.text_cmd.value_or(spec.serve_cmd.value_or("")));
  for (const std::string_view word : split(command, " \t\n'\"|;&()<>=")) words.emplace_back(word);
  for (std::string module : spec.imports) {
    module.erase(std::min(module.find(' '), module.size()));
    std::ranges::replace(module, '.', '/');
    words.insert(words.end(), {module + ".py", module + "/__init__.py"});
  }
  std::erase_if(words, [](const fs::path& path) {
    std::error_code ignored;
    const fs::file_status status = fs::status(path, ignored);
    const bool is_script = std::ranges::count(split(".py .sh .pl .rb .js .jar .vvp .so .wasm"),
                                              path.extension().string()) > 0;
    return !is_regular_file(status) ||
           (!is_script && (status.permissions() & fs::perms::owner_exec) == fs::perms::none);
  });
  return words;
}

/// `files` gains the library that is named or compiled.
HostCommand library_command(const ConverterSpec& spec, const Hosts& hosts,
                            const std::string& signature, const std::string& expression_source,
                            std::vector<std::string>& files) {
  if (spec.lib && spec.symbol) {
    const std::string path = library_path(*spec.lib);
    if (path.starts_with('/')) files.push_back(path);
    return {library_host_command(hosts, path, *spec.symbol, signature)};
  }
  const auto compiled = std::make_shared<const CompiledExpression>(spec, expression_source);
  return {library_host_command(hosts, files.emplace_back(compiled->path()),
                               CompiledExpression::symbol, signature),
          compiled};
}

ForeignStarter foreign_starter(const ConverterSpec& spec, const Conversion& conversion,
                               const CallShape& shape, const Hosts& hosts,
                               std::vector<std::string>& files) {
  using std::chrono::seconds;
  if (spec.cmd)
    return
        [=, command = *spec.cmd](seconds timeout) { return raw_filter(command, shape, timeout); };
  if (spec.text_cmd)
    return [=, command = *spec.text_cmd](seconds timeout) {
      return text_filter(command, shape, timeout);
    };
  if (spec.serve_cmd)
    return [=, command = *spec.serve_cmd](seconds timeout) {
      return raw_server(command, shape, timeout);
    };
  const auto source_of = shape.op == Op::convert ? converter_source : operation_source;
  const HostCommand host =
      spec.python ? HostCommand{python_converter_command(spec, conversion, shape, hosts), {}, true}
                  : library_command(spec, hosts, shape.text(),
                                    source_of(spec, conversion, shape, hosts.spelling), files);
  return [host, shape](seconds timeout) { return hosted_converter(host, shape, timeout); };
}

}  // namespace

SubjectFactory prepare_converter(const ConverterSpec& spec, const Operation& operation,
                                 const Hosts& hosts) {
  const Conversion& conversion = operation.conversion;
  require_one_route(spec, conversion.from);
  if (spec.quantizer) throw UsageError("a quantiser cannot be checked as a converter");
  const CallShape shape = call_shape_of(spec, operation);
  const auto random = spec.wiring.supplies_random ? std::optional(conversion.random) : std::nullopt;
  if (spec.is_foreign()) {
    std::vector<std::string> files = scripts_named_by(spec);
    const ForeignStarter start = foreign_starter(spec, conversion, shape, hosts, files);
    return [start, shape, timeout = spec.timeout, files, random] {
      return with_whole_calls(with_culprit_search(start, shape, timeout, files), random);
    };
  }
  const std::size_t batch =
      spec.is_function() ? spec.function_batch : FunctionConverter::short_batch;
  if (operation.op != Op::convert) {
    return [shape, function = arithmetic_in_process(spec, operation, shape), batch] {
      return std::make_unique<FunctionConverter>(shape, function, batch);
    };
  }
  if (spec.wiring.has_other_operands()) {
    return [shape, function = with_sized_buffers(spec.wired_function, shape), batch, random] {
      return with_whole_calls(std::make_unique<FunctionConverter>(shape, function, batch), random);
    };
  }
  if (spec.is_function() && !spec.function)
    throw UsageError("the function does not take the one input of a conversion");
  const OperandFunction function = with_one_operand(
      spec.function ? spec.function : own_function(spec.engine.value_or("bulk"), conversion));
  return [shape, function, batch, range = spec.range] {
    return std::make_unique<FunctionConverter>(shape, function, batch, range);
  };
}

DotFunction prepare_dot(const ConverterSpec& spec, const Conversion& conversion,
                        const Hosts& hosts) {
  // The factory owns a compiled expression, so it must last as long as the subject.
  const SubjectFactory start = prepare_converter(spec, {Op::dot, conversion}, hosts);
  return [start, subject = std::shared_ptr(start())](std::span<const Terms> all) {
    return results_of(*subject, all);
  };
}

QuantizerFunction prepare_quantizer(const ConverterSpec& spec, Format source, const Hosts& hosts) {
  require_one_route(spec, source);
  if (const auto unused = spec.wiring.options(); !unused.empty())
    throw UsageError(
        message("these do not apply to a quantiser: {}", Invocation{.options = unused}));
  choose_length(spec.length, Op::convert);
  if (spec.quantizer) return spec.quantizer;
  if (spec.is_command())
    throw UsageError(message(
        "a filter cannot be a quantiser; write the inputs with '{}', quantise that file, and check "
        "the result with '{}'",
        Invocation{"gen", {}, {{"output", "FILE.safetensors"}}}, Invocation{"replay"}));
  if (!spec.is_foreign())
    throw UsageError(message("name a quantiser with {}, {} or {}", Option{"lib"}, Option{"expr"},
                             Option{"python"}));
  if (spec.python)
    return hosted_quantizer({python_quantizer_command(spec, source, hosts)}, spec.timeout);
  std::vector<std::string> files;
  return hosted_quantizer(
      library_command(spec, hosts,
                      spec.expr ? quantizer_signature_with_columns : quantizer_signature,
                      quantizer_source(spec, source, hosts.spelling), files),
      spec.timeout);
}

}  // namespace halfulp
