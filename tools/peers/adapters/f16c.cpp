// x86's vcvtps2ph and vcvtph2ps.

#include <immintrin.h>

#include "adapter.hpp"

namespace {

using halfulp::peers::convert_vectors;

template <int mode>
void narrow(const void* in, void* out, std::size_t count) {
  convert_vectors<8, 4, 2>(in, out, count, [](const void* from, void* to) {
    const __m256 values = _mm256_loadu_ps(static_cast<const float*>(from));
    _mm_storeu_si128(static_cast<__m128i_u*>(to), _mm256_cvtps_ph(values, mode));
  });
}

}  // namespace

HALFULP_PEER_VERSION({})

HALFULP_BATCH(f32_to_f16_rne) { narrow<_MM_FROUND_TO_NEAREST_INT>(in, out, count); }
HALFULP_BATCH(f32_to_f16_rtz) { narrow<_MM_FROUND_TO_ZERO>(in, out, count); }
HALFULP_BATCH(f32_to_f16_rup) { narrow<_MM_FROUND_TO_POS_INF>(in, out, count); }
HALFULP_BATCH(f32_to_f16_rdn) { narrow<_MM_FROUND_TO_NEG_INF>(in, out, count); }

HALFULP_BATCH(f16_to_f32) {
  convert_vectors<8, 2, 4>(in, out, count, [](const void* from, void* to) {
    const __m128i codes = _mm_loadu_si128(static_cast<const __m128i_u*>(from));
    _mm256_storeu_ps(static_cast<float*>(to), _mm256_cvtph_ps(codes));
  });
}
