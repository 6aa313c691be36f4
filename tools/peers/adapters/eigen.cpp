// Eigen's array cast, which takes its vector paths where it has them.

#include <Eigen/Core>

#include "adapter.hpp"

namespace {

template <typename From, typename To>
void cast(const void* in, void* out, std::size_t count) {
  const auto size = static_cast<Eigen::Index>(count);
  const Eigen::Map<const Eigen::ArrayX<From>> values(static_cast<const From*>(in), size);
  Eigen::Map<Eigen::ArrayX<To>>(static_cast<To*>(out), size) = values.template cast<To>();
}

}  // namespace

// Eigen 5 dropped the leading "world" number, 3.
#if EIGEN_MAJOR_VERSION >= 5
HALFULP_PEER_VERSION(halfulp::peers::dotted(EIGEN_MAJOR_VERSION, EIGEN_MINOR_VERSION,
                                            EIGEN_PATCH_VERSION))
#else
HALFULP_PEER_VERSION(halfulp::peers::dotted(EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION,
                                            EIGEN_MINOR_VERSION))
#endif

HALFULP_BATCH(f32_to_f16) { cast<float, Eigen::half>(in, out, count); }
HALFULP_BATCH(f64_to_f16) { cast<double, Eigen::half>(in, out, count); }
HALFULP_BATCH(f16_to_f32) { cast<Eigen::half, float>(in, out, count); }
HALFULP_BATCH(f32_to_bf16) { cast<float, Eigen::bfloat16>(in, out, count); }
HALFULP_BATCH(f64_to_bf16) { cast<double, Eigen::bfloat16>(in, out, count); }
HALFULP_BATCH(bf16_to_f32) { cast<Eigen::bfloat16, float>(in, out, count); }
