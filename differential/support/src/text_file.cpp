#include "support/text_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "format/strings.hpp"
#include "support/limits.hpp"
#include "support/read_watcher.hpp"

namespace halfulp {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

}  // namespace

std::string_view trim_pasted(std::string_view text) {
  text = trim(text);
  while (consume(text, no_break_space)) text = trim(text);
  while (text.ends_with(no_break_space))
    text = trim(text.substr(0, text.size() - no_break_space.size()));
  return text;
}

TextFile::TextFile(const std::string& path)
    : path_(path), name_(name_for(path)), file_(open_as_utf8(path, name_)) {
  rewind();
}

void TextFile::rewind() {
  if (std::fseek(file_.get(), 0, SEEK_SET) != 0) throw InputError(name_, 0, "cannot read it");
  buffer_.clear();
  next_ = 0;
  line_number_ = 0;
  read_chunk();
  if (buffer_.starts_with(byte_order_mark)) next_ = byte_order_mark.size();
  line_end_ = contains(buffer_, "\r") && !contains(buffer_, "\n") ? '\r' : '\n';
}

bool TextFile::read_chunk() {
  constexpr std::size_t read_size = 1 << 18;
  ReadWatcher::notify();
  buffer_.erase(0, next_);
  next_ = 0;
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + read_size);
  buffer_.resize(kept + std::fread(buffer_.data() + kept, 1, read_size, file_.get()));
  if (std::ferror(file_.get()) != 0) throw error("cannot read past this line");
  // The chunk may start in the middle of one.
  has_no_break_spaces_ |=
      contains(std::string_view(buffer_).substr(kept == 0 ? 0 : kept - 1), no_break_space);
  return buffer_.size() > kept;
}

std::optional<std::string_view> TextFile::next_line() {
  std::size_t end = buffer_.find(line_end_, next_);
  while (end == std::string::npos) {
    const std::size_t searched = buffer_.size() - next_;
    if (searched > limits::line_bytes) {
      throw InputError(name_, line_number_ + 1,
                       fmt::format("the line is longer than the limit of {} MiB",
                                   limits::line_bytes / limits::mebibyte));
    }
    const bool more = read_chunk();
    if (buffer_.empty()) return std::nullopt;
    end = more ? buffer_.find(line_end_, searched) : buffer_.size();
  }
  std::string_view line = std::string_view(buffer_).substr(next_, end - next_);
  next_ = std::min(end + 1, buffer_.size());
  ++line_number_;
  while (line.ends_with('\r')) line.remove_suffix(1);
  // Joining files leaves their marks in the middle.
  consume(line, byte_order_mark);
  return has_no_break_spaces_ ? with_plain_spaces(line) : line;
}

// Text copied from a web page has them. Those in quotes may be part of a name.
std::string_view TextFile::with_plain_spaces(std::string_view line) {
  const std::size_t first_quote = line.find('"');
  const std::size_t last_quote = line.rfind('"');
  respaced_.clear();
  for (std::size_t at = 0; at < line.size(); ++at) {
    const bool is_replaced =
        (at < first_quote || at > last_quote) && line.substr(at).starts_with(no_break_space);
    respaced_.push_back(is_replaced ? ' ' : line[at]);
    if (is_replaced) ++at;
  }
  return respaced_;
}

std::string TextFile::read_all(std::size_t limit) {
  rewind();
  while (read_chunk()) {
    if (buffer_.size() > limit) {
      throw InputError(
          name_, 0, fmt::format("it is larger than the limit of {} MiB", limit / limits::mebibyte));
    }
  }
  std::string text = std::move(buffer_);
  std::replace(text.begin(), text.end(), line_end_, '\n');
  rewind();
  return text;
}

}  // namespace halfulp
