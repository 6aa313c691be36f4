#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "api/files.hpp"
#include "model/quantizer_claim.hpp"

namespace halfulp::api {

/// Fills in the defaults. Throws UsageError for an option that does not apply.
tensors::QuantizerClaim quantizer_claim_of(const FileOptions& options);

/// Such as "from=f32 to=mxfp4 scale=floor".
std::string claim_text(const tensors::QuantizerClaim& claim);

/// Fills in what `stated` leaves open from the claim `text`, which the generated inputs at `path`
/// hold. Nothing is then left to be identified. Throws InputError for a bad claim.
tensors::TensorOptions with_claim_of_inputs(tensors::TensorOptions stated, std::string_view text,
                                            const std::string& path);

/// Throws UsageError if an option is set that is no key and is not among `allowed`.
void refuse_other_options(const FileOptions& options, std::string_view allowed,
                          std::string_view subject);

}  // namespace halfulp::api
