#include "readers/ddl/type.hpp"

#include <algorithm>
#include <stdexcept>

#include "format/strings.hpp"
#include "halfulp/names.hpp"
#include "input/limits.hpp"

namespace halfulp::ddl {
namespace {

using Content = Type::Content;

/// A predefined name, or a description such as "8-bit floating-point 4-bit precision".
Type atomic_type(std::string_view words) {
  const std::string name = join(split(words), " ");
  const std::string lowered = lower_case(name);
  const bool is_float = contains(lowered, "float") || contains(lowered, "double") ||
                        lowered.starts_with("h5t_ieee_") || lowered.starts_with("h5t_vax_");
  if (!is_float) return {};
  Type type{.content = Content::floats, .name = name};
  try {
    type.format = parse_format(name);
    type.width = type.format->width();
  } catch (const std::invalid_argument&) {
    // The last size in a description is the precision.
    for (std::string_view word : split(lowered)) {
      if (!word.ends_with("-bit")) continue;
      word.remove_suffix(4);
      type.width =
          static_cast<int>(std::min<std::uint64_t>(parse_unsigned(word).value_or(0), 1024));
    }
  }
  return type;
}

Type complex_of(Type part) {
  part.floats_per_element = multiply_counts(part.floats_per_element, 2);
  part.is_complex = true;
  return part;
}

class TypeParser {
 public:
  explicit TypeParser(std::string_view text) : rest_(text) {}

  Type parse(int depth) {
    if (depth > limits::nesting) throw std::invalid_argument("the DATATYPE is nested too deeply");
    if (next_is('"')) return {.content = Content::named, .name = std::string(take_quoted())};
    const std::string_view words = trim(take_until("{}\";"));
    if (words.empty()) throw std::invalid_argument("a type is missing in this DATATYPE");
    if (next_is('{')) {
      expect('{');
      Type type = parse_body(words, depth);
      expect('}');
      return type;
    }
    std::string_view part = words;
    if (consume(part, "H5T_COMPLEX_")) return complex_of(atomic_type("H5T_" + std::string(part)));
    if (words.ends_with("_COMPLEX"))
      return complex_of(atomic_type(words.substr(0, words.size() - 8)));
    return words == "H5T_REFERENCE" ? Type{.content = Content::references} : atomic_type(words);
  }

 private:
  Type parse_body(std::string_view kind, int depth) {
    if (kind == "H5T_COMPOUND") return parse_members(depth);
    if (kind == "H5T_COMPLEX") return complex_of(parse(depth + 1));
    if (kind != "H5T_ARRAY" && kind != "H5T_VLEN") {
      skip_body();
      return {.content = kind == "H5T_REFERENCE" ? Content::references : Content::no_floats};
    }
    std::uint64_t count = 1;
    while (next_is('[')) {
      expect('[');
      const auto extent = parse_unsigned(trim(take_until("]")));
      if (!extent) throw std::invalid_argument("an array's extent is not a number");
      count = multiply_counts(count, *extent);
      expect(']');
    }
    Type type = parse(depth + 1);
    type.floats_per_element = multiply_counts(type.floats_per_element, count);
    type.is_variable = type.is_variable || kind == "H5T_VLEN";
    type.is_nested = true;
    return type;
  }

  Type parse_members(int depth) {
    Type compound{.floats_per_element = 0};
    while (!next_is('}')) {
      const Type member = parse(depth + 1);
      if (next_is('"')) take_quoted();
      take_until(";");
      expect(';');
      if (member.content != Content::floats && member.content != Content::compound) continue;
      compound.content = Content::compound;
      compound.floats_per_element =
          multiply_counts(compound.floats_per_element + member.floats_per_element, 1);
      compound.is_variable = compound.is_variable || member.is_variable;
    }
    return compound;
  }

  void skip_body() {
    for (take_until("}\""); next_is('"'); take_until("}\"")) take_quoted();
  }

  bool next_is(char c) {
    rest_ = trim(rest_);
    return rest_.starts_with(c);
  }

  void expect(char c) {
    if (!next_is(c)) throw std::invalid_argument(std::string("the DATATYPE lacks a '") + c + "'");
    rest_.remove_prefix(1);
  }

  std::string_view take_until(std::string_view stops) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  /// Names are not escaped, but there is one to a line, so it ends at the line's last quote.
  std::string_view take_quoted() {
    const std::size_t second = rest_.find('"', 1);
    if (second == std::string_view::npos)
      throw std::invalid_argument("a name in the DATATYPE is not closed");
    const std::size_t close = rest_.rfind('"', rest_.find('\n', second));
    const std::string_view name = rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
    return name;
  }

  std::string_view rest_;
};

}  // namespace

Type parse_type(std::string_view text) { return TypeParser(text).parse(0); }

std::uint64_t multiply_counts(std::uint64_t a, std::uint64_t b) {
  if (b != 0 && a > limits::elements / b) {
    throw std::invalid_argument("it declares more than the limit of 2^48 elements");
  }
  return a * b;
}

}  // namespace halfulp::ddl
