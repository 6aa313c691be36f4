#include "readers/hdf5_files.hpp"

#include <unistd.h>

#include <filesystem>
#include <string_view>

#include "readers/file_kind.hpp"
#include "support/bytes.hpp"

namespace halfulp {

bool has_hdf5_signature(int descriptor) {
  constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
  constexpr off_t least_user_block = 512;
  std::string found(signature.size(), '\0');
  for (off_t at = 0; pread(descriptor, found.data(), found.size(), at) == std::ssize(found);
       at = std::max(2 * at, least_user_block)) {
    if (found == signature) return true;
  }
  return false;
}

bool is_hdf5_file(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  try {
    return has_hdf5_signature(fileno(open_bytes(path).get()));
  } catch (const InputError&) {
    return false;  // Whichever reader is given the file will say why.
  }
}

bool is_named_as_hdf5(const std::string& path) {
  std::filesystem::path name = path;
  if (extension_of(name) == ".gz") name.replace_extension();
  return extension_of(name) == ".h5" || extension_of(name) == ".hdf5";
}

InputsName::InputsName(const std::string& text) : file(text) {
  std::error_code ignored;
  if (std::filesystem::exists(text, ignored)) return;
  for (std::size_t colon = text.find(':'); colon != std::string::npos;
       colon = text.find(':', colon + 1)) {
    const std::string start = text.substr(0, colon);
    if (is_named_as_hdf5(start) || std::filesystem::is_regular_file(start, ignored)) {
      file = start;
      object = text.substr(colon + 1);
      return;
    }
  }
}

}  // namespace halfulp
