#pragma once

#include <cstdlib>
#include <filesystem>

namespace halfulp::verify {

inline std::filesystem::path corpus_folder() {
  const char* chosen = std::getenv("HALFULP_CORPUS");
  return chosen != nullptr && *chosen != '\0' ? chosen : HALFULP_SOURCE_CORPUS;
}

inline std::filesystem::path profile_folder() { return corpus_folder() / "profiles"; }

}  // namespace halfulp::verify
