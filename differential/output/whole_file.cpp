#include "output/whole_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "input/decoding.hpp"
#include "input/input_error.hpp"

namespace halfulp {
namespace {

bool write_all(const std::string& path, std::string_view content, bool must_reach_disk) {
  const FileHandle file(std::fopen(path.c_str(), "wb"));
  return file && std::fwrite(content.data(), 1, content.size(), file.get()) == content.size() &&
         std::fflush(file.get()) == 0 && (!must_reach_disk || fsync(fileno(file.get())) == 0);
}

}  // namespace

void write_whole_file(const std::string& path, std::string_view content) {
  namespace fs = std::filesystem;
  const auto failure = [&] {
    return InputError(path, 0, "cannot write it: " + std::generic_category().message(errno));
  };
  if (path == "/dev/stdout" || path == "/dev/stderr") {
    // Opening it again would lose the place, if it is a file.
    std::FILE* stream = path == "/dev/stdout" ? stdout : stderr;
    if (std::fwrite(content.data(), 1, content.size(), stream) != content.size()) throw failure();
    return;
  }
  std::error_code error;
  const fs::file_status old = fs::status(path, error);
  if (fs::exists(old) && !fs::is_regular_file(old)) {
    if (!write_all(path, content, false)) throw failure();
    return;
  }
  // A link keeps pointing at its file. The draft is hidden, so that replay passes over it.
  const fs::path target = fs::exists(old) ? fs::canonical(path) : fs::path(path);
  const fs::path draft = target.parent_path() / (".halfulp-" + std::to_string(getpid()));
  if (write_all(draft.string(), content, true)) {
    if (fs::exists(old)) fs::permissions(draft, old.permissions(), error);
    if (std::rename(draft.c_str(), target.c_str()) == 0) return;
  }
  const int cause = errno;
  fs::remove(draft, error);
  errno = cause;
  throw failure();
}

}  // namespace halfulp
