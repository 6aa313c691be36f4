// One value a call: "scalar/TO" is halfulp's, and "cuda/TO" is CUDA's host function.

#include <benchmark/benchmark.h>

#include "halfulp/float.hpp"
#include "workload.hpp"

#if __has_include(<cuda_fp8.h>)
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#define HALFULP_HAS_CUDA_HEADERS
#endif

namespace halfulp::bench {
namespace {

template <typename Convert>
void add_scalar(const std::string& name, Convert convert) {
  add_benchmark(name, f32, [convert](const void* in, void* /*out*/) {
    // Each result must exist on its own, so that the loop is not vectorised.
    for (std::size_t i = 0; i < element_count; ++i) {
      unsigned bits = convert(static_cast<const float*>(in)[i]);
      benchmark::DoNotOptimize(bits);
    }
  });
}

bool add_scalar_benchmarks() {
  add_scalar("scalar/f16", [](float x) { return Float<f16>::from_value(x).bits(); });
  add_scalar("scalar/bf16", [](float x) { return Float<bf16>::from_value(x).bits(); });
  add_scalar("scalar/f8e4m3fn", [](float x) { return Float<f8e4m3fn>::from_value(x).bits(); });
#if defined(HALFULP_HAS_CUDA_HEADERS)
  add_scalar("cuda/f16", [](float x) { return static_cast<__half_raw>(__float2half_rn(x)).x; });
  add_scalar("cuda/bf16",
             [](float x) { return static_cast<__nv_bfloat16_raw>(__float2bfloat16_rn(x)).x; });
  add_scalar("cuda/f8e4m3fn",
             [](float x) { return __nv_cvt_float_to_fp8(x, __NV_NOSAT, __NV_E4M3); });
#endif
  return true;
}

[[maybe_unused]] const bool has_scalar_benchmarks = add_scalar_benchmarks();

}  // namespace
}  // namespace halfulp::bench
