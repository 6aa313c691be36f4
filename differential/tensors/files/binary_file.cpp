#include "tensors/files/binary_file.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <vector>

#include "input/decoding.hpp"
#include "input/text_file.hpp"

namespace halfulp::tensors {

BinaryFile::BinaryFile(const std::string& path) : name_(TextFile::name_for(path)) {
  if (path == "-") {
    copy_from(stdin);
    return;
  }
  const auto file = open();
  struct stat status = {};
  if (fstat(fileno(file.get()), &status) != 0) fail("cannot read it");
  if (S_ISREG(status.st_mode)) {
    size_ = static_cast<std::uint64_t>(status.st_size);
  } else {
    copy_from(file.get());
  }
}

void BinaryFile::fail(const std::string& action) const {
  throw error(action + ": " + std::generic_category().message(errno));
}

void BinaryFile::copy_from(std::FILE* pipe) {
  copy_ = FileHandle(std::tmpfile());
  if (!copy_) fail("cannot make a temporary file");
  std::vector<char> chunk(1 << 16);
  while (std::feof(pipe) == 0) {
    const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), pipe);
    if (std::ferror(pipe) != 0) fail("cannot read it");
    if (std::fwrite(chunk.data(), 1, count, copy_.get()) != count || std::fflush(copy_.get()) != 0)
      fail("cannot write a temporary file");
    size_ += count;
  }
}

std::shared_ptr<std::FILE> BinaryFile::open() const {
  if (copy_) return copy_;
  FileHandle file(std::fopen(name_.c_str(), "rb"));
  if (!file) fail("cannot open it");
  return file;
}

std::string BinaryFile::text_at(std::uint64_t offset, std::size_t size) const {
  std::string text(std::min<std::uint64_t>(size, size_ - std::min(offset, size_)), '\0');
  read(open().get(), offset, text.size(), text.data());
  return text;
}

void BinaryFile::read(std::FILE* opened, std::uint64_t offset, std::size_t size, void* out) const {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = pread(fileno(opened), static_cast<char*>(out) + done, size - done,
                                static_cast<off_t>(offset + done));
    if (count == 0) throw error("it became shorter while it was being read");
    if (count < 0 && errno != EINTR) fail("cannot read it");
    done += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
  }
}

std::shared_ptr<const std::uint8_t> BinaryFile::map(std::uint64_t size) const {
  void* const start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(open().get()), 0);
  if (start == MAP_FAILED) fail("cannot map it");
  return {static_cast<const std::uint8_t*>(start),
          [start, size](const std::uint8_t* /*mapped*/) { munmap(start, size); }};
}

}  // namespace halfulp::tensors
