#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "halfulp/format.hpp"

namespace halfulp::ddl {

/// How a value is printed.
struct Layout {
  enum class Kind : std::uint8_t {
    real,
    complex,
    word,  ///< An integer, a bitfield or opaque bytes.
    string,
    enumeration,
    reference,
    array,
    sequence,
    compound,
  };

  Kind kind = Kind::word;
  std::size_t field = 0;           ///< For a number, its index in Type::fields.
  std::uint64_t count = 0;         ///< For an array, its length.
  std::vector<Layout> parts = {};  ///< The members, or the one type that is repeated.

  [[nodiscard]] bool is_number() const { return kind == Kind::real || kind == Kind::complex; }
};

/// One floating-point member of a compound type, or all the floats of any other type.
struct Field {
  std::string member = {};  ///< Such as "position.x". It is empty outside a compound type.
  std::string type_name;
  std::optional<Format> format = {};  ///< A dump shows it only for HDF5's predefined types.
  int width = 0;                      ///< 0 if the dump does not say.
  std::uint64_t per_element = 1;
  bool is_variable = false;  ///< In a variable-length sequence. per_element counts that as one.
  bool is_integer = false;   ///< Only inputs may be.

  [[nodiscard]] bool is_too_wide() const { return width > 64; }
};

/// A DATATYPE, reduced to its floats and where they are printed.
struct Type {
  Layout layout;
  std::vector<Field> fields;
  bool has_text = false;  ///< Strings or names, which may look like anything.

  /// Set for a named type whose definition is not known. It is treated as one unknown float.
  std::optional<std::string> name = {};

  [[nodiscard]] std::uint64_t floats_per_element() const;
  [[nodiscard]] bool is_variable() const;
};

/// `text` is all that follows the keyword and any name. Throws std::invalid_argument.
Type parse_type(std::string_view text);

Type named_type(const std::string& name);

}  // namespace halfulp::ddl
