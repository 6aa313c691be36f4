#pragma once

#include <cstdlib>
#include <filesystem>

namespace halfulp::verify {

inline std::filesystem::path corpus_folder() {
  const char* chosen = std::getenv("HALFULP_CORPUS");
  if (chosen != nullptr && *chosen != '\0') return chosen;
  std::error_code ignored;
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", ignored);
  const std::filesystem::path installed =
      (program.parent_path() / HALFULP_INSTALLED_CORPUS).lexically_normal();
  return std::filesystem::is_directory(installed, ignored) ? installed : HALFULP_SOURCE_CORPUS;
}

inline std::filesystem::path profile_folder() { return corpus_folder() / "profiles"; }

}  // namespace halfulp::verify
