#pragma once

// The commands that work on typed values: bit patterns (0x3f800000) or numbers (1.5, -inf).

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "format/block_names.hpp"
#include "model/block_explanation.hpp"
#include "model/explanation.hpp"

namespace halfulp::api {

/// One of a request's values that could not be taken as it was given.
struct ValueRemark {
  std::size_t index;
  Message text;
  bool is_error;  ///< Otherwise it was rounded to the source format.
};

struct ConvertRequest {
  Keys keys = {};  ///< Without `from`, a number is rounded once, straight from its text.
  std::string engine = "oracle";
  std::vector<std::string> values = {};
  std::uint64_t first_index = 0;  ///< The position that a seed draws R for.
};

struct Converted {
  /// The input and the output of each value that has no error.
  std::vector<std::pair<Number, Number>> results;
  std::vector<ValueRemark> remarks;
};

Converted convert(const ConvertRequest& request);

struct ExplainRequest {
  Keys keys;
  std::string value;
};

diagnosis::Explanation explain(const ExplainRequest& request);

struct QuantizeRequest {
  BlockKeys keys = {};
  std::string engine = "oracle";
  std::optional<std::string> tensor_scale = {};  ///< In place of the one that the values give.
  std::vector<std::string> values = {};          ///< One tensor.
};

/// A bad value would move every later one to another place, so after one there are no blocks.
struct Quantized {
  Quantization quantization;
  std::vector<ValueRemark> remarks = {};
  std::vector<std::uint64_t> inputs = {};
  std::uint32_t tensor_scale = 0;  ///< The bits of an f32.
  std::vector<std::uint8_t> scales = {};
  std::vector<std::uint8_t> elements = {};  ///< One a byte, in whole blocks.
  std::vector<std::uint8_t> packed = {};
  std::vector<std::uint64_t> dequantized = {};
};

Quantized quantize(const QuantizeRequest& request);

/// `blocks` is what quantize() gave for the request.
diagnosis::BlockExplanation explain_blocks(const QuantizeRequest& request, const Quantized& blocks);

/// The limits and special codes of a format. It lacks those that are empty.
struct FormatFacts {
  Format format;
  std::vector<std::string_view> aliases = {};
  std::uint64_t max = 0;
  std::uint64_t least = 0;  ///< Above zero; or for an integer, the lowest.
  std::optional<std::uint64_t> least_normal = {};
  std::optional<std::uint64_t> infinity = {};
  std::optional<std::pair<std::uint64_t, std::uint64_t>> nans = {};  ///< The first and the last.
};

struct Formats {
  std::vector<FormatFacts> scalars;
  std::vector<BlockFormat> blocks;
};

/// The format that is named, or with no name, the whole catalogue.
Formats formats(const std::optional<std::string>& name);

}  // namespace halfulp::api
