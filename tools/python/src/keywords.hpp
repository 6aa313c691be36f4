#pragma once

// Options as keyword arguments: `source` for `from`, and `_` for `-`.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "api/files.hpp"
#include "bindings.hpp"

namespace halfulp::python {

extern const Spelling as_keywords;

/// Bytes that are not UTF-8, as a file's name may hold, are escaped.
nb::str to_str(const std::string& text);

/// The keyword arguments of one call. Each is taken once, by its option's name.
class Keywords {
 public:
  /// Each value is a list of bytes objects, with the text that a flag would have.
  explicit Keywords(const nb::dict& given);

  std::vector<std::string> list(const std::string& name);
  std::optional<std::string> text(const std::string& name);
  std::optional<std::uint64_t> number(const std::string& name);
  bool flag(const std::string& name);
  Keys keys();
  /// With the keys, but without the profile and the provenance.
  api::FileOptions file_options();

  /// Throws TypeError if one has not been taken.
  void finish(const std::string& function) const;

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

}  // namespace halfulp::python
