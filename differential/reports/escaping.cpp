#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "format/strings.hpp"
#include "reports/writers.hpp"

namespace halfulp {
namespace {

/// Controls, the marks that reorder or break a line, surrogates, and what XML forbids.
bool is_unprintable(std::uint32_t point) {
  return point < 0x20 || (point >= 0x7f && point < 0xa0) || (point >= 0x2028 && point <= 0x202e) ||
         (point >= 0x2066 && point <= 0x2069) || (point >= 0xd800 && point <= 0xdfff) ||
         point == 0xfffe || point == 0xffff || point > 0x10ffff;
}

/// The bytes of the printable UTF-8 character that `text` starts with, or 0.
std::size_t printable_length(std::string_view text) {
  constexpr std::array<std::uint32_t, 5> least_by_length = {0, 0, 0x80, 0x800, 0x10000};
  const auto first = static_cast<unsigned char>(text[0]);
  const auto length = static_cast<std::size_t>(std::countl_one(first));
  if (length == 0) return is_unprintable(first) ? 0 : 1;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  std::uint32_t point = first & (0x7fU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    point = (point << 6) | static_cast<std::uint32_t>(byte & 0x3f);
  }
  return point < least_by_length.at(length) || is_unprintable(point) ? 0 : length;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    // CI runners obey "::" at the start of a line, and "##[" or "##vso[" anywhere.
    const bool is_command = text.starts_with("##[") || text.starts_with("##vso[") ||
                            (text.starts_with("::") && trim(escaped).empty());
    const std::size_t length = is_command ? 0 : printable_length(text);
    escaped += length == 0 ? fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]))
                           : std::string(text.substr(0, length));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return escaped;
}

std::string printable_lines(std::string_view text) {
  std::string lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    lines.append(printable(text.substr(0, end))).push_back('\n');
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string markup_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    switch (c) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\'': escaped += "&#39;"; break;
      default: escaped.push_back(c);
    }
  }
  return escaped;
}

}  // namespace halfulp
