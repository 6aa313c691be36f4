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

/// Throws UsageError if an option is set that is no key and is not among `allowed`.
void refuse_other_options(const FileOptions& options, std::string_view allowed,
                          std::string_view subject);

}  // namespace halfulp::api
