#pragma once

// The commands that check files.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "api/context.hpp"
#include "format/keys.hpp"
#include "model/report.hpp"

namespace halfulp::api {

/// What a user says about files, in place of what they say or leave out. The values are text, since
/// a corpus records them as they were given.
struct FileOptions {
  Keys keys = {};
  std::vector<std::string> provenance = {};  ///< Each is KEY=VALUE.
  std::optional<std::string> profile = {};   ///< A name, a file or "none", for every capture.
  std::optional<std::string> inputs = {};    ///< The originals of tensors, or the inputs of a dump.
  std::optional<std::string> printf = {};    ///< What a dump's numbers were printed with.
  // For tensors. docs/tensors.md has their values.
  std::optional<std::string> format = {};
  std::optional<std::string> scale = {};
  std::optional<std::string> recipe = {};
  std::optional<std::string> packing = {};
  std::optional<std::string> block = {};
  std::optional<std::string> shape = {};
  std::optional<std::string> elements_from = {};
  std::optional<std::string> scales_from = {};
  std::optional<std::string> tensor_scale = {};
  std::optional<std::string> scale_layout = {};
  std::optional<std::string> max_error = {};
  bool ignores_spare_bits = false;  ///< For captures. No corpus records it.
};

/// The files that `options` name, which a front end must not write over.
std::vector<std::string> files_named_by(const FileOptions& options, const Context& context);

struct ReplayRequest {
  std::vector<std::string> paths = {};  ///< Files, folders, and "-". With none, the corpus.
  FileOptions options = {};
  bool strict = false;
  std::optional<std::uint64_t> tolerance = {};
  std::size_t samples_wanted = 0;  ///< How many observations to keep for plots.
  bool wants_complete = false;
  std::vector<std::string> ignore = {};  ///< Shell-style patterns of files, objects and tensors.
  std::vector<std::string> only = {};    ///< If there are any, tensors that match none are ignored.
};

/// Bad input goes into the report, and the rest is still checked. Only a bad option throws.
Report replay(const ReplayRequest& request, const Context& context);

struct AddRequest {
  std::string path;
  std::filesystem::path corpus;
  FileOptions options = {};
  bool strict = false;
  bool allows_failing = false;
  bool wants_complete = false;
};

/// Checks a capture and files it. The report's first file has `filed_as` if that was done.
Report add(const AddRequest& request, const Context& context);

}  // namespace halfulp::api
