#include "readers/ddl/data_block.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "format/strings.hpp"

namespace halfulp::ddl {
namespace {

constexpr auto npos = std::string_view::npos;

bool is_separator(char c) {
  return is_blank(c) || c == ',' || c == '[' || c == ']' || c == '(' || c == ')';
}

std::string_view take_label(std::string_view& line) {
  if (!line.starts_with('(')) return {};
  const std::size_t end = line.find_first_not_of("0123456789, ", 1);
  if (end == npos || !line.substr(end).starts_with("):")) return {};
  const std::string_view label = line.substr(0, end + 1);
  line.remove_prefix(end + 2);
  return label;
}

/// Where the imaginary part starts in text such as 1e-05-infi.
std::size_t imaginary_start(std::string_view text) {
  if (!text.ends_with('i')) return npos;
  for (std::size_t at = text.size() - 1; at > 0; --at) {
    const bool follows_exponent_mark = std::string_view("eEpP").find(text[at - 1]) != npos;
    if ((text[at] == '+' || text[at] == '-') && !follows_exponent_mark) return at;
  }
  return npos;
}

/// Without -e nothing in a string is escaped, so a string is taken to run on to the next line
/// unless this line ends as a row of strings does.
bool leaves_string_open(std::string_view line, bool was_open) {
  if (!contains(line, "\"")) return was_open;
  if (!was_open) take_label(line);
  line = line.substr(0, line.find_last_not_of(" ,])/") + 1);
  if (line.ends_with("NULL")) return false;
  const bool only_opens = line.ends_with(", \"") || (!was_open && trim(line) == "\"");
  return !line.ends_with('"') || only_opens;
}

}  // namespace

std::size_t indent_of(std::string_view line) {
  return std::min(line.find_first_not_of(" \t"), line.size());
}

int brace_balance(std::string_view line) {
  const auto balance = [](std::string_view part) {
    return static_cast<int>(std::count(part.begin(), part.end(), '{') -
                            std::count(part.begin(), part.end(), '}'));
  };
  const std::size_t first_quote = line.find('"');
  if (first_quote == npos) return balance(line);
  return balance(line.substr(0, first_quote)) + balance(line.substr(line.rfind('"')));
}

DataBlock::DataBlock(TextFile& file, std::string_view opening, bool is_indented)
    : file_(file),
      first_line_(file.line_number()),
      rest_(trim(opening.substr(opening.find('{') + 1))) {
  if (is_indented && rest_.empty()) closing_indent_ = indent_of(opening);
}

std::string_view DataBlock::next_line() {
  if (const auto line = file_.next_line()) return *line;
  throw file_.error(
      fmt::format("the file ends inside the DATA that starts on line {}", first_line_));
}

std::string_view DataBlock::take_word() {
  std::size_t end = 0;
  while (end < rest_.size() && !is_separator(rest_[end]) && rest_[end] != '}') ++end;
  // Windows prints nan(ind) and nan(snan).
  if (rest_.substr(end).starts_with('(') && lower_case(rest_.substr(0, end)).ends_with("nan")) {
    end = std::min(rest_.find(')', end), rest_.size() - 1) + 1;
  }
  const std::string_view word = rest_.substr(0, end);
  rest_.remove_prefix(end);
  return word;
}

std::optional<DataBlock::Token> DataBlock::next_number(bool is_complex) {
  if (!imaginary_part_.empty())
    return Token{std::exchange(imaginary_part_, {}), {}, file_.line_number()};
  std::string_view label = take_label(rest_);
  while (!closed_) {
    while (!rest_.empty() && is_separator(rest_.front())) rest_.remove_prefix(1);
    if (rest_.empty()) {
      rest_ = trim(next_line());
      label = take_label(rest_);
    } else if (rest_.front() == '}') {
      closed_ = true;
    } else {
      std::string_view word = take_word();
      if (const std::size_t cut = is_complex ? imaginary_start(word) : npos; cut != npos) {
        imaginary_part_ = word.substr(cut, word.size() - cut - 1);
        word = word.substr(0, cut);
      }
      return Token{word, label, file_.line_number()};
    }
  }
  return std::nullopt;
}

bool DataBlock::skip() {
  if (std::exchange(closed_, true)) return false;
  bool has_content = false;
  bool in_string = false;
  int depth = 1;
  for (std::string_view line = rest_;; line = next_line()) {
    const std::string_view text = trim(line);
    if (closing_indent_) {
      if (text == "}" && indent_of(line) == *closing_indent_) return has_content;
    } else {
      const bool was_in_string = std::exchange(in_string, leaves_string_open(text, in_string));
      if (!was_in_string && !in_string) depth += brace_balance(text);
      if (depth <= 0) return has_content || text != "}";
    }
    has_content = has_content || !text.empty();
  }
}

}  // namespace halfulp::ddl
