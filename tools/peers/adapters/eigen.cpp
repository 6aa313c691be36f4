// Eigen's array cast and arithmetic, which take its vector paths where it has them.

#include <Eigen/Core>

#include "adapter.hpp"

namespace {

template <typename Element>
auto values(const void* in, std::size_t count) {
  return Eigen::ArrayX<Element>::Map(static_cast<const Element*>(in),
                                     static_cast<Eigen::Index>(count));
}

template <typename Expression>
void store(void* out, const Expression& results) {
  using Element = typename Expression::Scalar;
  Eigen::ArrayX<Element>::Map(static_cast<Element*>(out), results.size()) = results;
}

template <typename From, typename To>
void cast(const void* in, void* out, std::size_t count) {
  store(out, values<From>(in, count).template cast<To>());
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

using Eigen::bfloat16;
using Eigen::half;

HALFULP_OPERATION(f16_add) { store(out, values<half>(a, count) + values<half>(b, count)); }
HALFULP_OPERATION(f16_sub) { store(out, values<half>(a, count) - values<half>(b, count)); }
HALFULP_OPERATION(f16_mul) { store(out, values<half>(a, count) * values<half>(b, count)); }
HALFULP_OPERATION(f16_div) { store(out, values<half>(a, count) / values<half>(b, count)); }
HALFULP_OPERATION(f16_sqrt) { store(out, values<half>(a, count).sqrt()); }

HALFULP_OPERATION(bf16_add) { store(out, values<bfloat16>(a, count) + values<bfloat16>(b, count)); }
HALFULP_OPERATION(bf16_sub) { store(out, values<bfloat16>(a, count) - values<bfloat16>(b, count)); }
HALFULP_OPERATION(bf16_mul) { store(out, values<bfloat16>(a, count) * values<bfloat16>(b, count)); }
HALFULP_OPERATION(bf16_div) { store(out, values<bfloat16>(a, count) / values<bfloat16>(b, count)); }
HALFULP_OPERATION(bf16_sqrt) { store(out, values<bfloat16>(a, count).sqrt()); }

#if EIGEN_MAJOR_VERSION >= 5
template <typename Element>
static void fuse(const void* a, const void* b, const void* c, void* out, std::size_t count) {
  using halfulp::peers::element_at;
  for (std::size_t i = 0; i < count; ++i)
    static_cast<Element*>(out)[i] = Eigen::numext::fma(
        element_at<Element>(a, i), element_at<Element>(b, i), element_at<Element>(c, i));
}

HALFULP_OPERATION(f16_fma) { fuse<half>(a, b, c, out, count); }
HALFULP_OPERATION(bf16_fma) { fuse<bfloat16>(a, b, c, out, count); }
#endif
