#include "converters/routes.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "converters/foreign/culprit.hpp"
#include "converters/foreign/expression.hpp"
#include "converters/foreign/filter.hpp"
#include "converters/foreign/hosted.hpp"
#include "converters/foreign/library_host.hpp"
#include "converters/foreign/python.hpp"
#include "converters/function.hpp"
#include "format/strings.hpp"
#include "halfulp/bulk.hpp"
#include "halfulp/scalar.hpp"
#include "impl/elements.hpp"
#include "output/shell.hpp"

namespace halfulp {
namespace {

void require_one_route(const ConverterSpec& spec, const Conversion& conversion) {
  const auto refuse_if = [](bool condition, const char* cause) {
    if (condition) throw std::invalid_argument(cause);
  };
  const std::array routes = {&spec.lib,  &spec.cmd,    &spec.text_cmd,
                             &spec.expr, &spec.python, &spec.engine};
  refuse_if(std::count_if(routes.begin(), routes.end(),
                          [](const auto* route) { return route->has_value(); }) > 1,
            "name one converter: --lib, --cmd, --text-cmd, --expr, --python or --engine");
  refuse_if(spec.lib.has_value() != spec.symbol.has_value(), "--lib and --symbol need each other");
  refuse_if(!spec.expr && (spec.cxxflags || !spec.includes.empty()),
            "--include and --cxxflags need --expr");
  refuse_if(!spec.python && !spec.imports.empty(), "--import needs --python");
  refuse_if(conversion.from == decimal,
            "a converter under test takes bit patterns, so 'from' cannot be decimal");
  refuse_if(
      spec.is_foreign() && conversion.random.seeded,
      "a seed draws R by position, which a foreign converter is not told; fix R with --random");
}

FunctionConverter::Function own_function(const std::string& engine, const Conversion& conversion) {
  if (engine == "bulk") {
    return [converter = Converter(conversion)](const void* in, void* out, std::size_t count,
                                               std::uint64_t first_index) {
      converter.convert(in, out, count, first_index);
    };
  }
  if (engine != "scalar")
    throw std::invalid_argument("--engine cannot be " + quote(engine) + "; use bulk or scalar");
  return [conversion](const void* in, void* out, std::size_t count, std::uint64_t first_index) {
    const std::size_t in_size = conversion.from.element_size();
    const std::size_t out_size = conversion.to.element_size();
    for (std::size_t i = 0; i < count; ++i)
      store_element(out, out_size, i,
                    convert(conversion, load_element(in, in_size, i), first_index + i).bits);
  };
}

/// A name such as libm.so.6 that is not a file here is left for the loader to search for.
std::string library_path(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored)) return std::filesystem::absolute(path).string();
  const bool is_for_loader = !contains(path, "/") && path.starts_with("lib");
  if (!is_for_loader) throw std::invalid_argument("--lib: there is no file " + quote(path));
  return path;
}

ForeignStarter foreign_starter(const ConverterSpec& spec, const Conversion& conversion,
                               ElementSizes sizes) {
  using std::chrono::seconds;
  if (spec.cmd)
    return
        [=, command = *spec.cmd](seconds patience) { return raw_filter(command, sizes, patience); };
  if (spec.text_cmd)
    return [=, command = *spec.text_cmd](seconds patience) {
      return text_filter(command, sizes, patience);
    };
  std::shared_ptr<const CompiledExpression> compiled;
  std::vector<std::string> host;
  if (spec.lib && spec.symbol) {
    host = library_host_command(library_path(*spec.lib), *spec.symbol, sizes);
  } else if (spec.expr) {
    compiled = std::make_shared<const CompiledExpression>(spec, conversion);
    host = library_host_command(compiled->path(), CompiledExpression::symbol, sizes);
  } else {
    host = python_host_command(spec, conversion);
  }
  return
      [host, sizes, compiled](seconds patience) { return hosted_converter(host, sizes, patience); };
}

}  // namespace

std::string ConverterSpec::flags() const {
  std::vector<std::string> words;
  const auto add = [&](const std::string& flag, const std::optional<std::string>& value) {
    if (value) words.push_back(flag + ' ' + shell_word(*value));
  };
  add("--engine", engine);
  add("--lib", lib);
  add("--symbol", symbol);
  add("--cmd", cmd);
  add("--text-cmd", text_cmd);
  for (const std::string& header : includes) add("--include", header);
  add("--cxxflags", cxxflags);
  add("--expr", expr);
  for (const std::string& module : imports) add("--import", module);
  add("--python", python);
  return join(words, " ");
}

ConverterFactory prepare_converter(const ConverterSpec& spec, const Conversion& conversion) {
  require_one_route(spec, conversion);
  const ElementSizes sizes{conversion.from.element_size(), conversion.to.element_size()};
  if (spec.is_foreign()) {
    return [start = foreign_starter(spec, conversion, sizes), patience = spec.timeout] {
      return with_culprit_search(start, patience);
    };
  }
  return [sizes, function = own_function(spec.engine.value_or("bulk"), conversion)] {
    return std::make_unique<FunctionConverter>(sizes, function);
  };
}

}  // namespace halfulp
