#pragma once

#include "format/keys.hpp"
#include "model/converter_spec.hpp"

namespace halfulp::api {

/// Under a claim with unknown random bits, halfulp's own converter draws them from a seed.
inline Operation operation_to_run(const ConverterSpec& spec, Keys keys) {
  if (keys.has_unknown_bits() && keys.op() != Op::convert)
    throw UsageError(
        message("live arithmetic cannot be checked under {}; '{}' takes a capture of it",
                Option{"round", "stochastic"}, Invocation{"replay"}));
  if (keys.has_unknown_bits() && spec.wiring.supplies_random)
    throw UsageError(
        message("{} needs {} to be sra, srb or src", Option{"supply-random"}, Option{"round"}));
  if (keys.has_unknown_bits() && !keys.has("seed") && !spec.is_foreign() && !spec.is_function())
    keys = keys.overridden_by(Keys::parse("seed=1"));
  return keys.operation();
}

}  // namespace halfulp::api
