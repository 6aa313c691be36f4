// A filter from bf16 to what h5dump prints for it, read back as f32. HALFULP_H5DUMP is h5dump's
// path.

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <stdexcept>

#include "../../capture/common/shell_word.hpp"
#include "../../capture/libhdf5/hdf5.hpp"

namespace {

using namespace halfulp::capture;

class ScratchFolder {
 public:
  ScratchFolder() : path_(std::filesystem::temp_directory_path() / "halfulp-h5dump-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] std::string file(const std::string& name) const { return path_ + '/' + name; }

 private:
  std::string path_;
};

void write_bf16(const std::string& path, const void* codes, std::size_t count) {
  // Before 2.0 the type has no name of its own.
  const Handle type(H5Tcopy(H5T_IEEE_F32LE));
  checked(H5Tset_fields(type.id(), 15, 7, 8, 0, 7));
  checked(H5Tset_precision(type.id(), 16));
  checked(H5Tset_size(type.id(), 2));
  write_dataset(create_file(path), "codes", type.id(), type.id(), codes, count);
}

void print_and_read_back(const std::string& codes) {
  if (codes.size() % 2 != 0) throw std::runtime_error("standard input ends inside an element");
  const std::size_t count = codes.size() / 2;
  if (count == 0) return;
  const ScratchFolder folder;
  const std::string data = folder.file("codes.h5");
  const std::string text = folder.file("values.txt");
  write_bf16(data, codes.data(), count);
  // %a loses nothing; -y leaves the indices out.
  const std::string command = "LC_ALL=C " + shell_word(HALFULP_H5DUMP) + " -m %a -y -o " +
                              shell_word(text) + ' ' + shell_word(data) + " >/dev/null";
  if (std::system(command.c_str()) != 0) throw std::runtime_error("this failed: " + command);

  std::ifstream values(text);
  std::string word;
  for (std::size_t i = 0; i < count; ++i) {
    if (!(values >> word)) throw std::runtime_error("h5dump printed too few values");
    char* end = nullptr;
    const float value = std::strtof(word.c_str(), &end);
    if (end == word.c_str()) throw std::runtime_error("h5dump printed '" + word + "' for a number");
    std::cout.write(reinterpret_cast<const char*>(&value), sizeof value);
  }
}

}  // namespace

int main() {
  try {
    print_and_read_back({std::istreambuf_iterator<char>(std::cin), {}});
    return std::cout.flush() ? 0 : 2;
  } catch (const std::exception& error) {
    std::cerr << "print_bf16: " << error.what() << '\n';
    return 2;
  }
}
