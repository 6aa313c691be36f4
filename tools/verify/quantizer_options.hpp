#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <utility>

#include "api/quantizers.hpp"
#include "command.hpp"

namespace halfulp::verify {

/// The flags that say what a live quantiser is held to, apart from its format and the keys.
void declare_quantizer_claim(Options& options, api::FileOptions& values);
void declare_partial_blocks(Options& options, api::QuantizerRequest& request);

/// Throws UsageError if a flag for quantisers is set.
void refuse_quantizer_flags(const api::QuantizerRequest& request);

/// Throws UsageError for the first of these flags that is set.
void refuse_flags(std::initializer_list<std::pair<const char*, bool>> flags, const char* reason);

inline constexpr const char* not_for_quantizers = "does not apply to a quantiser";

}  // namespace halfulp::verify
