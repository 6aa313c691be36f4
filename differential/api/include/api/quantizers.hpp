#pragma once

// The commands that work on live quantisers, and on arrays in memory.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "api/files.hpp"
#include "model/quantizer.hpp"

namespace halfulp::api {

bool names_block_format(std::string_view name);

/// Whether the options are those of a quantiser, and not of a plain conversion.
inline bool names_quantizer(const FileOptions& options) { return options.format || options.block; }

struct QuantizerRequest {
  /// The claim, as for tensor files: `format`, or `to` and `block`. What is left out is the exact
  /// rule, from f32.
  FileOptions options = {};
  ConverterSpec converter = {};
  std::optional<Cover> cover = {};
  bool has_partial_blocks = false;  ///< Whether to try rows that are not whole blocks too.
  std::uint64_t noise_seed = 1;
  std::size_t samples_wanted = 0;  ///< Unused, since tensors have no plots.
};

/// A foreign quantiser's failure goes into the report. What a function throws is passed on, and
/// its results of the wrong size or type are a UsageError.
Report sweep_quantizer(const QuantizerRequest& request, const Context& context);

/// The same, but under whichever rule fits best if none is stated. Throws ConverterFailure.
Report diagnose_quantizer(const QuantizerRequest& request, const Context& context);

/// A safetensors file of the directed inputs.
std::string gen_quantizer_inputs(const QuantizerRequest& request);

struct ArraysRequest {
  Array original;
  Array rounded;
  FileOptions options = {};
};

/// Checks a cast under the keys and their defaults. `from` and `to` default to the arrays' formats.
/// If `to` is narrower than the format of `rounded`, that holds the values.
Report check_arrays(const ArraysRequest& request, const Context& context);

}  // namespace halfulp::api
