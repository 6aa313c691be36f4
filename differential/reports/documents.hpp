#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace halfulp {

using Document = nlohmann::ordered_json;

/// Bytes from a user's file that are not UTF-8 are replaced.
inline std::string document_text(const Document& document) {
  return document.dump(2, ' ', false, Document::error_handler_t::replace) + '\n';
}

}  // namespace halfulp
