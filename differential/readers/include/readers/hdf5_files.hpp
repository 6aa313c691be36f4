#pragma once

// Knowing an HDF5 file, and naming one as inputs.

#include <optional>
#include <string>

namespace halfulp {

/// Whether the signature is at the start, or after a user block.
bool has_hdf5_signature(int descriptor);
/// The same for a regular file on disk.
bool is_hdf5_file(const std::string& path);
/// Whether it ends in .h5 or .hdf5, before any .gz.
bool is_named_as_hdf5(const std::string& path);

/// The value of the `inputs` option: FILE, or FILE:/dataset.
struct InputsName {
  /// A file whose own name has a colon is still found.
  explicit InputsName(const std::string& text);

  std::string file;
  std::optional<std::string> object;

  /// The same object in another file.
  [[nodiscard]] std::string in(const std::string& other_file) const {
    return object ? other_file + ':' + *object : other_file;
  }
};

}  // namespace halfulp
