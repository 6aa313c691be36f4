#pragma once

// The commands that run over many inputs of one conversion.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "api/context.hpp"
#include "model/observation.hpp"
#include "model/report.hpp"

namespace halfulp::api {

struct SweepRequest {
  Keys keys = {};
  /// From f32 to each narrower float, in each deterministic mode and overflow policy. A key that is
  /// stated takes the place of its choices.
  bool all = false;
  ConverterSpec converter = {};
  std::optional<Cover> cover = {};
  Shard shard = {};
  std::uint64_t noise_seed = 1;
  std::uint64_t threads = 1;
  std::optional<std::string> profile = {};
  std::vector<std::string> provenance = {};  ///< Each is KEY=VALUE.
  bool strict = false;
  std::optional<std::uint64_t> tolerance = {};
  std::size_t samples_wanted = 0;  ///< How many observations to keep for plots.
  bool keeps_capture = false;
};

struct Vectors {
  Setting setting;
  std::vector<TestVector> rows = {};
};

struct SweepOutcome {
  Report report;
  Vectors capture;  ///< It has rows only if the request keeps them.
};

/// A converter's failure goes into the report, with all that was checked before it.
SweepOutcome sweep(const SweepRequest& request, const Context& context);

/// Adds up the JSON reports of a sweep's shards. A missing shard is an error in the report. Throws
/// InputError for a report that is damaged, repeated or of another sweep.
Report merge(const std::vector<std::string>& paths);

struct GenRequest {
  Keys keys = {};
  std::optional<Cover> cover = {};
  std::uint64_t boundaries = 4096;  ///< About how many codes of the target the edges surround.
  std::uint64_t noise_seed = 1;
  bool has_random = false;  ///< The vectors will carry R, so they can try its boundary values.
  std::optional<std::uint64_t> length = {};  ///< Of each dot product.
};

/// Inputs with their exact results.
Vectors gen(const GenRequest& request);

/// What the program that Hosts::library_host names must do with its arguments.
void serve_library(std::span<const std::string> arguments);

}  // namespace halfulp::api
