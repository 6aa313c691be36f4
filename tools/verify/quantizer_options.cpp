#include "quantizer_options.hpp"

namespace halfulp::verify {

void declare_quantizer_claim(Options& options, api::FileOptions& values) {
  options.text("--block", values.block, "ROWS,COLUMNS|row|tensor",
               "The values that share a float scale");
  options.text(
      "--scale", values.scale, "RULE",
      "floor (default for MX), ceil, rceil, even or amax; or given, to check only elements");
  options.text("--recipe", values.recipe, "NAME",
               "A tool, such as torchao or modelopt; or arithmetic, such as f32-division");
  options.text("--tensor-scale", values.tensor_scale, "VALUE",
               "For nvfp4: this f32, not the one that the values give");
}

void declare_partial_blocks(Options& options, api::QuantizerRequest& request) {
  options.flag("--partial-blocks", request.has_partial_blocks,
               "Give a quantiser rows that are not whole blocks too");
}

void refuse_quantizer_flags(const api::QuantizerRequest& request) {
  const api::FileOptions& values = request.options;
  refuse_flags({{"scale", values.scale.has_value()},
                {"recipe", values.recipe.has_value()},
                {"packing", values.packing.has_value()},
                {"tensor-scale", values.tensor_scale.has_value()},
                {"scale-layout", values.scale_layout.has_value()},
                {"max-error", values.max_error.has_value()},
                {"partial-blocks", request.has_partial_blocks}},
               "is for a quantiser; name a block format such as mxfp4, or give --block");
}

void refuse_flags(std::initializer_list<std::pair<const char*, bool>> flags, const char* reason) {
  for (const auto& [name, is_set] : flags) {
    if (is_set) throw UsageError(message("{} {}", Option{name}, reason));
  }
}

}  // namespace halfulp::verify
