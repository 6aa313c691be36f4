#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "input/text_file.hpp"

namespace halfulp::ddl {

std::size_t indent_of(std::string_view line);

/// The inside of a `DATA {` ... `}`, read as it is asked for.
class DataBlock {
 public:
  struct Token {
    std::string_view text;   ///< Valid until the next call.
    std::string_view label;  ///< The "(1,2)" that came just before it, if one did.
    std::size_t line = 0;
  };

  /// `opening` is the line that `file` has just given. `is_indented` says that the file has kept
  /// its indentation, which marks the end of a block more surely than unescaped strings allow.
  DataBlock(TextFile& file, std::string_view opening, bool is_indented);

  /// The next number in a block of numbers, whatever brackets it is in. With `is_complex`, the two
  /// parts of a value come one at a time.
  std::optional<Token> next_number(bool is_complex);

  /// Reads to the end of a block of any type, and returns whether there was anything before it.
  bool skip();

 private:
  std::string_view next_line();
  std::string_view take_word();

  TextFile& file_;
  std::size_t first_line_;
  std::optional<std::size_t> closing_indent_;
  std::string_view rest_;
  std::string_view imaginary_part_;
  bool closed_ = false;
};

/// How many more braces `line` opens than it closes, outside what it quotes.
int brace_balance(std::string_view line);

}  // namespace halfulp::ddl
