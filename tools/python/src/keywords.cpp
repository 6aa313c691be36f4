#include "keywords.hpp"

#include <algorithm>

#include "api/quantizers.hpp"
#include "flag_spelling.hpp"
#include "format/strings.hpp"

namespace halfulp::python {
namespace {

std::string keyword_for(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name == "from" ? "source" : name;
}

std::string literal_of(const std::string& value) {
  const bool is_number = parse_unsigned(value) && (value == "0" || !value.starts_with('0'));
  if (is_number) return value;
  std::string literal = "\"";
  for (const char c : value) {
    if (c == '"' || c == '\\') literal += '\\';
    literal += c;
  }
  return literal + '"';
}

std::string argument_of(const Option& option) {
  if (option.name == "verbose") return "to_text(verbose=True)";
  const auto flags = split("strict complete partial-blocks supply-random ignore-spare-bits");
  if (std::ranges::count(flags, option.name) > 0) return keyword_for(option.name) + "=True";
  if (!option.value) return keyword_for(option.name) + '=';
  const bool is_quoted = option.value->starts_with('\'');
  return keyword_for(option.name) + '=' + (is_quoted ? *option.value : literal_of(*option.value));
}

std::string call_of(const Invocation& invocation) {
  const std::string& command = invocation.command;
  std::vector<std::string> arguments;
  if (invocation.path) arguments.push_back(literal_of(*invocation.path));
  for (const Option& option : invocation.options) arguments.push_back(argument_of(option));
  if (command.empty()) return join(arguments);
  if (command != "sweep" && command != "diagnose" && command != "replay")
    return verify::command_line_of(invocation);
  if (!invocation.path) arguments.insert(arguments.begin(), "f");
  return "halfulp." + (command == "sweep" ? "check" : command) + '(' + join(arguments) + ')';
}

}  // namespace

const Spelling as_keywords = {argument_of, call_of};

nb::str to_str(const std::string& text) {
  PyObject* decoded =
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

Keywords::Keywords(const nb::dict& given) {
  for (const auto [name, words] : given) {
    std::vector<std::string>& values = values_[nb::str(name).c_str()];
    for (const nb::handle word : words) {
      const auto bytes = nb::cast<nb::bytes>(word);
      values.emplace_back(bytes.c_str(), bytes.size());
    }
  }
}

std::vector<std::string> Keywords::list(const std::string& name) {
  auto taken = values_.extract(keyword_for(name));
  return taken ? std::move(taken.mapped()) : std::vector<std::string>();
}

std::optional<std::string> Keywords::text(const std::string& name) {
  if (!values_.contains(keyword_for(name))) return std::nullopt;
  return join(list(name), ",");
}

std::optional<std::uint64_t> Keywords::number(const std::string& name) {
  const auto given = text(name);
  return given ? std::optional(parse_random(keyword_for(name), *given)) : std::nullopt;
}

bool Keywords::flag(const std::string& name) {
  return choice_among("no yes 0 1", Option{name}, text(name).value_or("no"), "True or False") % 2 ==
         1;
}

Keys Keywords::keys() {
  Keys keys;
  for (const std::string_view name : Keys::names) {
    if (const auto value = text(std::string(name))) keys.set(name, *value);
  }
  return keys;
}

api::FileOptions Keywords::file_options() {
  if (const auto to = values_.find("to");
      to != values_.end() && api::names_block_format(join(to->second))) {
    const std::vector<std::string> format = list("to");
    if (values_.try_emplace("format", format).first->second != format)
      throw UsageError(
          message("{} and {} name different formats; keep one", Option{"to"}, Option{"format"}));
  }
  return {.keys = keys(),
          .inputs = text("inputs"),
          .printf = text("printf"),
          .format = text("format"),
          .scale = text("scale"),
          .recipe = text("recipe"),
          .packing = text("packing"),
          .block = text("block"),
          .shape = text("shape"),
          .elements_from = text("elements-from"),
          .scales_from = text("scales-from"),
          .tensor_scale = text("tensor-scale"),
          .scale_layout = text("scale-layout"),
          .max_error = text("max-error")};
}

void Keywords::finish(const std::string& function) const {
  if (values_.empty()) return;
  throw nb::type_error(
      (function + "() got an unexpected keyword argument " + quote(values_.begin()->first))
          .c_str());
}

}  // namespace halfulp::python
