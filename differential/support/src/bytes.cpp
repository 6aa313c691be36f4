#include "support/bytes.hpp"

#include <sha2.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>
#include <vector>

#include "format/strings.hpp"
#include "support/read_watcher.hpp"

namespace halfulp {
namespace {

thread_local ReadLog* current_read_log = nullptr;

}  // namespace

InputError system_failure(const std::string& name, const std::string& action) {
  return {name, 0, action + ": " + std::generic_category().message(errno)};
}

FileHandle open_bytes(const std::string& name) {
  FileHandle file(std::fopen(name.c_str(), "rb"));
  if (!file) throw system_failure(name, "cannot open it");
  struct stat status = {};
  if (current_read_log != nullptr && fstat(fileno(file.get()), &status) == 0 &&
      S_ISREG(status.st_mode))
    current_read_log->devices_and_inodes_.emplace(status.st_dev, status.st_ino);
  return file;
}

ReadLog::ReadLog() : outer_(std::exchange(current_read_log, this)) {}
ReadLog::~ReadLog() { current_read_log = outer_; }

bool ReadLog::holds(const std::string& path) const {
  struct stat status = {};
  return stat(path.c_str(), &status) == 0 &&
         devices_and_inodes_.contains({status.st_dev, status.st_ino});
}

void for_each_chunk(std::FILE* file, const std::string& name,
                    const std::function<void(std::string_view)>& take) {
  std::vector<char> chunk(1 << 16);
  while (std::feof(file) == 0) {
    ReadWatcher::notify();
    const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file);
    if (std::ferror(file) != 0) throw system_failure(name, "cannot read it");
    take({chunk.data(), count});
  }
}

std::string sha256_of(const std::string& path) {
  SHA2_CTX state;
  SHA256Init(&state);
  for_each_chunk(open_bytes(path).get(), path, [&](std::string_view chunk) {
    SHA256Update(&state, reinterpret_cast<const std::uint8_t*>(chunk.data()), chunk.size());
  });
  std::array<char, SHA256_DIGEST_STRING_LENGTH> hex = {};
  return SHA256End(&state, hex.data());
}

std::string sha256_of_all(const std::vector<std::string>& paths) {
  std::set<std::string> checksums;
  for (const std::string& path : paths) checksums.insert(sha256_of(path));
  if (checksums.size() == 1) return *checksums.begin();
  const std::string all = join(checksums);
  std::array<char, SHA256_DIGEST_STRING_LENGTH> hex = {};
  return SHA256Data(reinterpret_cast<const std::uint8_t*>(all.data()), all.size(), hex.data());
}

Spool::Spool(const std::string& name) : name_(name), file_(std::tmpfile()) {
  if (!file_) throw system_failure(name_, "cannot make a temporary file");
}

FileHandle Spool::copy_of(std::FILE* pipe, const std::string& name) {
  Spool spool(name);
  for_each_chunk(pipe, name, [&](std::string_view chunk) { spool.write(chunk); });
  return spool.finish();
}

void Spool::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size())
    throw system_failure(name_, "cannot write a temporary file");
}

FileHandle Spool::finish() {
  if (std::fflush(file_.get()) != 0 || std::fseek(file_.get(), 0, SEEK_SET) != 0)
    throw system_failure(name_, "cannot write a temporary file");
  return std::move(file_);
}

}  // namespace halfulp
