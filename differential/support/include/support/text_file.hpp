#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "support/bytes.hpp"
#include "support/errors.hpp"

namespace halfulp {

inline constexpr std::string_view no_break_space = "\xc2\xa0";

/// trim(), for text that was in quotes and so may still have no-break spaces.
std::string_view trim_pasted(std::string_view text);

/// A file as lines of UTF-8, however it was saved. It holds one chunk in memory at a time.
class TextFile {
 public:
  /// "-" is standard input.
  explicit TextFile(const std::string& path);

  [[nodiscard]] const std::string& path() const { return path_; }

  /// What messages call the file at `path`.
  static std::string name_for(const std::string& path) { return path == "-" ? "<stdin>" : path; }
  [[nodiscard]] const std::string& name() const { return name_; }

  /// For a file that turns out to be binary. It has been decompressed, and is a regular file.
  [[nodiscard]] int descriptor() const { return fileno(file_.get()); }

  /// Without its ending, and with plain spaces for no-break ones outside quotes. It is valid until
  /// the next call.
  std::optional<std::string_view> next_line();

  /// Of the line last read, from 1.
  [[nodiscard]] std::size_t line_number() const { return line_number_; }

  /// The first chunk of the file. Call it before reading any line.
  [[nodiscard]] std::string_view start() const { return std::string_view(buffer_).substr(next_); }

  /// The whole file, with \n for line endings that are a lone \r.
  std::string read_all(std::size_t limit);

  void rewind();

  /// An error about the line last read.
  [[nodiscard]] InputError error(const Message& cause) const {
    return {name_, line_number_, cause};
  }

 private:
  bool read_chunk();
  std::string_view with_plain_spaces(std::string_view line);

  std::string path_;
  std::string name_;
  FileHandle file_;
  std::string buffer_;
  std::size_t next_ = 0;
  std::size_t line_number_ = 0;
  char line_end_ = '\n';
  bool has_no_break_spaces_ = false;
  std::string respaced_;
};

}  // namespace halfulp
