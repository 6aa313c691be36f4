#include "input/decoding.hpp"

#include <fmt/core.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <vector>

#include "input/input_error.hpp"
#include "input/limits.hpp"

namespace halfulp {
namespace {

constexpr std::size_t chunk_size = 1 << 16;

[[noreturn]] void fail_with_errno(const std::string& name, const std::string& action) {
  throw InputError(name, 0, action + ": " + std::generic_category().message(errno));
}

/// A temporary file, which the system removes when it is closed.
class Spool {
 public:
  explicit Spool(const std::string& name) : name_(name), file_(std::tmpfile()) {
    if (!file_) fail_with_errno(name_, "cannot make a temporary file");
  }

  void write(const char* bytes, std::size_t size) {
    if (std::fwrite(bytes, 1, size, file_.get()) != size) fail();
  }

  FileHandle finish() {
    if (std::fflush(file_.get()) != 0 || std::fseek(file_.get(), 0, SEEK_SET) != 0) fail();
    return std::move(file_);
  }

 private:
  [[noreturn]] void fail() const { fail_with_errno(name_, "cannot write a temporary file"); }

  std::string name_;
  FileHandle file_;
};

FileHandle copy_stream(std::FILE* stream, const std::string& name) {
  Spool spool(name);
  std::vector<char> chunk(chunk_size);
  while (std::feof(stream) == 0) {
    spool.write(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), stream));
    if (std::ferror(stream) != 0) fail_with_errno(name, "cannot read it");
  }
  return spool.finish();
}

struct stat status_of(std::FILE* file, const std::string& name) {
  struct stat status = {};
  if (fstat(fileno(file), &status) != 0) fail_with_errno(name, "cannot read it");
  return status;
}

std::string first_bytes(std::FILE* file) {
  std::string bytes(4, '\0');
  const ssize_t count = pread(fileno(file), bytes.data(), bytes.size(), 0);
  bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  return bytes;
}

FileHandle gunzip(std::FILE* file, const std::string& name) {
  const auto size = static_cast<std::uint64_t>(status_of(file, name).st_size);
  const std::uint64_t limit = std::max(limits::gzip_allowance, size * limits::gzip_ratio);
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> gzip(gzdopen(dup(fileno(file)), "rb"),
                                                           gzclose);
  if (!gzip) fail_with_errno(name, "cannot read it");
  Spool spool(name);
  std::vector<char> chunk(chunk_size);
  std::uint64_t total = 0;
  for (int count = 0; (count = gzread(gzip.get(), chunk.data(), chunk_size)) > 0;) {
    total += static_cast<std::uint64_t>(count);
    if (total > limit) {
      throw InputError(name, 0,
                       fmt::format("it grows past {} MiB, the limit for a gzip file of its size; "
                                   "decompress it first",
                                   limit / limits::mebibyte));
    }
    spool.write(chunk.data(), static_cast<std::size_t>(count));
  }
  int error = Z_OK;
  gzerror(gzip.get(), &error);
  if (error != Z_OK) throw InputError(name, 0, "the gzip data is damaged or cut short");
  return spool.finish();
}

/// Text without a byte-order mark is known by the NULs beside its ASCII.
const char* wide_encoding(const std::string& start) {
  if (start.size() < 4) return nullptr;
  const auto is_nul = [&](std::size_t at) { return start[at] == '\0'; };
  if (start.starts_with("\xff\xfe")) return is_nul(2) && is_nul(3) ? "UTF-32LE" : "UTF-16LE";
  if (start.starts_with("\xfe\xff")) return "UTF-16BE";
  if (!is_nul(0) && is_nul(1) && !is_nul(2) && is_nul(3)) return "UTF-16LE";
  return is_nul(0) && !is_nul(1) && is_nul(2) && !is_nul(3) ? "UTF-16BE" : nullptr;
}

FileHandle transcode(std::FILE* file, const char* encoding, const std::string& name) {
  iconv_t opened = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(opened) == -1) fail_with_errno(name, "cannot decode it");
  const std::unique_ptr<void, decltype(&iconv_close)> decoder(opened, iconv_close);
  Spool spool(name);
  std::vector<char> wide(chunk_size);
  std::vector<char> utf8(2 * chunk_size);
  std::size_t left = 0;
  bool valid = true;
  while (valid && std::feof(file) == 0) {
    left += std::fread(wide.data() + left, 1, wide.size() - left, file);
    if (std::ferror(file) != 0) fail_with_errno(name, "cannot read it");
    char* in = wide.data();
    char* out = utf8.data();
    std::size_t room = utf8.size();
    // EINVAL is a character that the end of the chunk has cut in two.
    valid =
        iconv(opened, &in, &left, &out, &room) != static_cast<std::size_t>(-1) || errno == EINVAL;
    spool.write(utf8.data(), utf8.size() - room);
    std::copy_n(in, left, wide.data());
  }
  if (left != 0)
    throw InputError(name, 0, fmt::format("it starts as {} text, but is not", encoding));
  return spool.finish();
}

}  // namespace

FileHandle open_as_utf8(const std::string& path, const std::string& name) {
  FileHandle file =
      path == "-" ? copy_stream(stdin, name) : FileHandle(std::fopen(path.c_str(), "rb"));
  if (!file) fail_with_errno(name, "cannot open it");
  if (!S_ISREG(status_of(file.get(), name).st_mode)) file = copy_stream(file.get(), name);
  if (first_bytes(file.get()).starts_with("\x1f\x8b")) file = gunzip(file.get(), name);
  if (const char* encoding = wide_encoding(first_bytes(file.get()))) {
    file = transcode(file.get(), encoding, name);
  }
  return file;
}

}  // namespace halfulp
