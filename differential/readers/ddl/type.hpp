#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "halfulp/format.hpp"

namespace halfulp::ddl {

/// What matters of a DATATYPE: the floats in it.
struct Type {
  enum class Content : std::uint8_t {
    no_floats,
    floats,      ///< Of one type, perhaps in arrays, sequences or complex numbers.
    compound,    ///< With floats among its members.
    named,       ///< Defined elsewhere in the file, under `name`.
    references,  ///< h5dump prints what they point to, without its type.
  };

  Content content = Content::no_floats;
  std::string name = {};              ///< As printed, of the float type or the named type.
  std::optional<Format> format = {};  ///< Known only for HDF5's predefined types.
  int width = 0;                      ///< Of the floats, or 0 if the dump does not say.
  std::uint64_t floats_per_element = 1;
  bool is_variable = false;  ///< Each sequence then counts as one in floats_per_element.
  bool is_complex = false;
  bool is_nested = false;
};

/// `text` is all that follows the keyword and any name. Throws std::invalid_argument.
Type parse_type(std::string_view text);

/// a * b. Throws std::invalid_argument if that is past the limit on elements.
std::uint64_t multiply_counts(std::uint64_t a, std::uint64_t b);

}  // namespace halfulp::ddl
