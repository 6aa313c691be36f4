#pragma once

// The commands that work on live quantisers, and on arrays in memory.

#include <cstdint>
#include <optional>

#include "api/files.hpp"
#include "model/quantizer.hpp"

namespace halfulp::api {

struct QuantizerRequest {
  /// The claim, as for tensor files: `from` and `format`, or `from`, `to` and `block`.
  FileOptions options = {};
  ConverterSpec converter = {};
  std::optional<Cover> cover = {};
  bool has_partial_blocks = false;  ///< Whether to try rows that are not whole blocks too.
  std::uint64_t noise_seed = 1;
  std::size_t samples_wanted = 0;
};

/// A foreign quantiser's failure goes into the report. What a function throws is passed on.
Report sweep_quantizer(const QuantizerRequest& request, const Context& context);

struct ArraysRequest {
  Array original;
  Array rounded;
  FileOptions options = {};
};

/// Checks a cast as replay() would, if the arrays were in files.
Report check_arrays(const ArraysRequest& request, const Context& context);

}  // namespace halfulp::api
