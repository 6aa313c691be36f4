#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "judging/judge.hpp"
#include "readers/read_options.hpp"
#include "reports/report.hpp"

namespace halfulp {

struct ReplayOptions {
  std::filesystem::path profile_folder;
  std::optional<std::string> profile = {};  ///< A name, a file or "none", for every capture.
  bool strict = false;
  std::size_t samples_wanted = 0;  ///< For plots.
  ReadOptions reading = {};
  JudgeOptions judging = {};
};

/// Checks files, folders and "-". Bad input goes into the report, and the rest is still checked.
/// Throws only for a bad profile option.
Report replay(const std::vector<std::string>& paths, const ReplayOptions& options);

}  // namespace halfulp
