#include "presets.hpp"

#include "halfulp/catalogue.hpp"
#include "halfulp/detail/layout.hpp"

namespace halfulp {
namespace {

bool is_fp8(const Format& format) { return detail::is_float(format) && format.width() == 8; }

void refine_for_p3109(Conversion& conversion) {
  const Format& to = conversion.to;
  Policy& policy = conversion.policy;
  if (!to.has_infinity) {
    policy.overflow = OnOverflow::max;
    policy.infinity = OnInfinity::max;
  } else if (to.is_signed && conversion.round == Rounding::rto) {
    policy.overflow = OnOverflow::beyond;
  }
  if (policy.negative == OnNegative::nan) policy.negative = OnNegative::p3109;
}

}  // namespace

Keys preset_defaults(Preset preset, const Format& target) {
  const bool cuda = preset == Preset::ptx || preset == Preset::cuda;
  const bool onnx = preset == Preset::onnx_19 || preset == Preset::onnx_24;
  Keys keys;
  if ((cuda && detail::is_float(target) && target.width() <= 8) || (onnx && is_fp8(target))) {
    keys.set("overflow", "satfinite");
  }
  if (cuda || preset == Preset::hip) keys.set("negative", "abs");
  if ((cuda || preset == Preset::onnx_24) && target == f8e8m0fnu) keys.set("round", "rup");
  return keys;
}

void refine_policy(Preset preset, Conversion& conversion) {
  const Format& to = conversion.to;
  Policy& policy = conversion.policy;
  const bool is_nosat = policy.overflow == OnOverflow::by_rounding;
  const bool is_satfinite = policy.infinity == OnInfinity::max;
  switch (preset) {
    case Preset::ptx:
    case Preset::cuda: break;
    case Preset::onnx_19:
      if (is_satfinite && to.nan == NanEncoding::neg_zero && !to.has_infinity) {
        policy.infinity = OnInfinity::beyond;
      }
      break;
    case Preset::onnx_24:
      if (is_nosat && to == f8e8m0fnu) policy.below_least = OnBelowLeast::nan;
      break;
    case Preset::hip:
      if (is_satfinite && to != f8e8m0fnu) policy.infinity = OnInfinity::beyond;
      if (is_nosat && to == f8e8m0fnu) policy.overflow = OnOverflow::beyond;
      break;
    case Preset::p3109_v4:
      if (is_nosat) refine_for_p3109(conversion);
      break;
  }
}

}  // namespace halfulp
