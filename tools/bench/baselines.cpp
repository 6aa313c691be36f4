#include "baselines.hpp"

#include <array>

#if defined(__F16C__)
#include <immintrin.h>
#endif
#if __has_include(<Eigen/Core>)
#include <Eigen/Core>
#endif

namespace halfulp::bench {
namespace {

template <typename In, typename Out>
Baseline copy_loop() {
  return {"copy/" + std::to_string(sizeof(In)) + '/' + std::to_string(sizeof(Out)),
          [](const void* in, void* out, std::size_t count) {
            const auto* __restrict from = static_cast<const In*>(in);
            auto* __restrict to = static_cast<Out*>(out);
            for (std::size_t i = 0; i < count; ++i) to[i] = static_cast<Out>(from[i]);
          }};
}

#if defined(__F16C__)
void f16c_loop(const void* in, void* out, std::size_t count) {
  for (std::size_t i = 0; i < count / 8; ++i) {
    const __m256 floats = _mm256_loadu_ps(static_cast<const float*>(in) + 8 * i);
    _mm_storeu_si128(static_cast<__m128i*>(out) + i,
                     _mm256_cvtps_ph(floats, _MM_FROUND_TO_NEAREST_INT));
  }
}
#endif

#if defined(EIGEN_WORLD_VERSION)
template <typename Narrow>
void eigen_loop(const void* in, void* out, std::size_t count) {
  const auto size = static_cast<Eigen::Index>(count);
  Eigen::Map<Eigen::Array<Narrow, Eigen::Dynamic, 1>>(static_cast<Narrow*>(out), size) =
      Eigen::Map<const Eigen::ArrayXf>(static_cast<const float*>(in), size).cast<Narrow>();
}
#endif

}  // namespace

std::vector<Baseline> baselines() {
  using std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;
  return {
      copy_loop<uint8_t, uint32_t>(),
      copy_loop<uint16_t, uint32_t>(),
      copy_loop<uint16_t, uint8_t>(),
      copy_loop<uint32_t, uint8_t>(),
      copy_loop<uint32_t, uint16_t>(),
      copy_loop<uint64_t, uint8_t>(),
      copy_loop<uint64_t, uint16_t>(),
#if defined(__F16C__)
      {"f16c/f16", f16c_loop},
#endif
#if defined(EIGEN_WORLD_VERSION)
      {"eigen/f16", eigen_loop<Eigen::half>},
      {"eigen/bf16", eigen_loop<Eigen::bfloat16>},
#endif
  };
}

bool sweep_with_f16c() {
#if defined(__F16C__)
  constexpr std::uint32_t block = 4096;
  alignas(64) std::array<std::uint32_t, block> in;
  alignas(64) std::array<std::uint16_t, block> out;
  for (std::uint64_t first = 0; first < std::uint64_t{1} << 32; first += block) {
    for (std::uint32_t i = 0; i < block; ++i) in[i] = static_cast<std::uint32_t>(first) + i;
    f16c_loop(in.data(), out.data(), block);
    asm volatile("" : : "r"(out.data()) : "memory");
  }
  return true;
#else
  return false;
#endif
}

}  // namespace halfulp::bench
