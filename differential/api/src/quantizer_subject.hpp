#pragma once

#include "api/quantizers.hpp"
#include "model/quantizer_claim.hpp"

namespace halfulp::api {

inline bool is_own_quantizer(const ConverterSpec& spec) {
  return !spec.is_foreign() && !spec.quantizer && !spec.function;
}

/// The quantiser that the request names, or else halfulp's own. Throws ConverterFailure.
QuantizerFunction quantizer_for(const QuantizerRequest& request,
                                const tensors::QuantizerClaim& claim, const Hosts& hosts);

}  // namespace halfulp::api
