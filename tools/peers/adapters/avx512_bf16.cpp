// x86's vcvtneps2bf16.

#include <immintrin.h>

#include "adapter.hpp"

HALFULP_PEER_VERSION({})

HALFULP_BATCH(f32_to_bf16) {
  halfulp::peers::convert_vectors<16, 4, 2>(in, out, count, [](const void* from, void* to) {
    const __m256bh codes = _mm512_cvtneps_pbh(_mm512_loadu_ps(from));
    std::memcpy(to, &codes, sizeof codes);
  });
}
