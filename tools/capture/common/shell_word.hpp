#pragma once

#include <string>

namespace halfulp::capture {

/// Quotes a word in a way that both a shell and xargs undo.
inline std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + '\'';
}

}  // namespace halfulp::capture
