#pragma once

#include <cstdint>

#include "checks/quantizer_inputs.hpp"
#include "model/quantizer.hpp"

namespace halfulp::api {

QuantizerCall call_for(const tensors::QuantizerClaim& claim, const Array& values);

/// For elements that were written to a buffer with room for whole blocks. If the quantiser left
/// that room alone, at the end or in each row, these are the elements without it.
Array without_unwritten_padding(const tensors::QuantizerClaim& claim, const Array& values,
                                const Array& elements);

/// One call's input and results, as the tensors that a file would hold.
class QuantizerResults {
 public:
  /// Throws UsageError, which says what was expected, if a size or a type does not fit the claim.
  QuantizerResults(const tensors::QuantizerClaim& claim, const tensors::ProbeTensor& input,
                   const QuantizerOutput& output);
  QuantizerResults(const QuantizerResults&) = delete;
  QuantizerResults& operator=(const QuantizerResults&) = delete;
  ~QuantizerResults() = default;

  [[nodiscard]] const tensors::Layout& layout() const { return layout_; }

 private:
  void take_scales(const Array& scales);
  void take_elements(const Array& elements);
  void take_tensor_scale(std::uint32_t bits);
  [[noreturn]] void refuse(const char* part, const Array& given, const std::string& expected) const;

  const tensors::QuantizerClaim& claim_;
  Tensor original_;
  Tensor scales_;
  Tensor elements_;
  Tensor tensor_scale_;
  tensors::Layout layout_;
};

}  // namespace halfulp::api
