#pragma once

#include <cstdio>
#include <memory>
#include <string>

namespace halfulp {

struct FileCloser {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using FileHandle = std::unique_ptr<std::FILE, FileCloser>;

/// Opens `path`, or standard input for "-", as UTF-8 that can be read more than once. Pipes, gzip
/// and UTF-16 go through a temporary file. Errors are InputErrors about `name`.
FileHandle open_as_utf8(const std::string& path, const std::string& name);

}  // namespace halfulp
