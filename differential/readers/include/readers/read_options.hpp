#pragma once

#include <optional>
#include <string>

#include "format/keys.hpp"
#include "model/observation.hpp"

namespace halfulp {

struct ReadOptions {
  Keys overrides;                              ///< These win over a file's own keys.
  std::optional<std::string> inputs_path;      ///< For DDL and HDF5 files.
  std::optional<oracle::Precision> precision;  ///< For DDL: what its numbers were printed with.
  bool needs_target = true;  ///< If not, a pairs file may leave `to` for the sink to find.
};

/// Applies `overrides` to a file's keys, with a note for each that they change.
Keys override_keys(const Keys& in_file, const Keys& overrides, Sink& sink);

/// The overrides apart from `from` and `to`, for files in which each object has its own formats.
Keys without_formats(const Keys& overrides);

}  // namespace halfulp
