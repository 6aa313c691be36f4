#pragma once

// The forms of PTX's cvt that no function of CUDA's headers reaches.

#include <cstdint>

#include "function_list.hpp"
#include "runtime.hpp"

// HALFULP_SINCE_N(CODE) keeps CODE only where it assembles: in device code for sm_N or later.
#if defined(__CUDA_ARCH__)
#define HALFULP_SINCE_50(...) __VA_ARGS__
#else
#define HALFULP_SINCE_50(...)
#endif
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define HALFULP_SINCE_80(...) __VA_ARGS__
#else
#define HALFULP_SINCE_80(...)
#endif
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 890
#define HALFULP_SINCE_89(...) __VA_ARGS__
#else
#define HALFULP_SINCE_89(...)
#endif
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#define HALFULP_SINCE_90(...) __VA_ARGS__
#else
#define HALFULP_SINCE_90(...)
#endif
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 1000
#define HALFULP_SINCE_100(...) __VA_ARGS__
#else
#define HALFULP_SINCE_100(...)
#endif

// A shape has an instruction's types and its operands. With two sources, the first goes to the upper
// half of the result, which is lane 1.
#define HALFULP_OPERANDS_FloatTo32 " %0, %1;" : "=r"(out) : "f"(in)
#define HALFULP_OPERANDS_FloatTo16 " %0, %1;" : "=h"(out) : "f"(in)
#define HALFULP_OPERANDS_DoubleTo16 " %0, %1;" : "=h"(out) : "d"(in)
#define HALFULP_OPERANDS_HalfTo16 " %0, %1;" : "=h"(out) : "h"(in)
#define HALFULP_OPERANDS_FloatPairTo32 " %0, %1, %2;" : "=r"(out) : "f"(in.y), "f"(in.x)
#define HALFULP_OPERANDS_FloatPairTo16 " %0, %1, %2;" : "=h"(out) : "f"(in.y), "f"(in.x)
#define HALFULP_OPERANDS_HalfPairTo16 " %0, %1;" : "=h"(out) : "r"(in)

#define HALFULP_PTX(Name, architecture, Shape, instruction)                        \
  struct Name : Shape {                                                            \
    static constexpr const char* name = instruction;                               \
    static constexpr int since = architecture;                                     \
    __host__ __device__ Out operator()([[maybe_unused]] const In& in) const {      \
      Out out = 0;                                                                 \
      HALFULP_SINCE_##architecture(asm(instruction HALFULP_OPERANDS_##Shape);)     \
      return out;                                                                  \
    }                                                                              \
  }

namespace halfulp::capture {

template <typename Source, typename Result, std::size_t count = 1>
struct Shape {
  using In = Source;
  using Out = Result;
  static constexpr std::size_t lanes = count;
};

using FloatTo32 = Shape<float, std::uint32_t>;
using FloatTo16 = Shape<float, std::uint16_t>;
using DoubleTo16 = Shape<double, std::uint16_t>;
using HalfTo16 = Shape<std::uint16_t, std::uint16_t>;
using FloatPairTo32 = Shape<float2, std::uint32_t, 2>;
using FloatPairTo16 = Shape<float2, std::uint16_t, 2>;
using HalfPairTo16 = Shape<std::uint32_t, std::uint16_t, 2>;

/// Adds those of the instructions that the code on the GPU has.
struct Instructions {
  Functions& functions;
  int architecture;

  template <typename... Forms>
  void add_all(const Promise& promise) const {
    ((architecture >= Forms::since
          ? add<Forms, typename Forms::In, Forms::lanes>(functions, promise)
          : void()),
     ...);
  }
};

HALFULP_PTX(DoubleToHalfRz, 50, DoubleTo16, "cvt.rz.f16.f64");
HALFULP_PTX(DoubleToHalfRp, 50, DoubleTo16, "cvt.rp.f16.f64");
HALFULP_PTX(DoubleToHalfRm, 50, DoubleTo16, "cvt.rm.f16.f64");

inline void add_ptx_of_every_toolkit(const Instructions& ptx) {
  ptx.add_all<DoubleToHalfRz>({f64, f16, "rtz"});
  ptx.add_all<DoubleToHalfRp>({f64, f16, "rup"});
  ptx.add_all<DoubleToHalfRm>({f64, f16, "rdn"});
}

// PTX 8.1, in CUDA 12.1, is the first to have all of these.
#if CUDART_VERSION >= 12010

HALFULP_PTX(Tf32Rna, 80, FloatTo32, "cvt.rna.tf32.f32");
HALFULP_PTX(Tf32RnaSat, 80, FloatTo32, "cvt.rna.satfinite.tf32.f32");
HALFULP_PTX(Tf32Rn, 90, FloatTo32, "cvt.rn.tf32.f32");
HALFULP_PTX(Tf32Rz, 90, FloatTo32, "cvt.rz.tf32.f32");

HALFULP_PTX(HalfPairRz, 80, FloatPairTo32, "cvt.rz.f16x2.f32");
HALFULP_PTX(HalfRnSat, 80, FloatTo16, "cvt.rn.satfinite.f16.f32");
HALFULP_PTX(HalfRzSat, 80, FloatTo16, "cvt.rz.satfinite.f16.f32");
HALFULP_PTX(HalfPairRnSat, 80, FloatPairTo32, "cvt.rn.satfinite.f16x2.f32");
HALFULP_PTX(HalfPairRzSat, 80, FloatPairTo32, "cvt.rz.satfinite.f16x2.f32");

HALFULP_PTX(Bf16PairRz, 80, FloatPairTo32, "cvt.rz.bf16x2.f32");
HALFULP_PTX(Bf16RnSat, 80, FloatTo16, "cvt.rn.satfinite.bf16.f32");
HALFULP_PTX(Bf16RzSat, 80, FloatTo16, "cvt.rz.satfinite.bf16.f32");
HALFULP_PTX(Bf16PairRnSat, 80, FloatPairTo32, "cvt.rn.satfinite.bf16x2.f32");
HALFULP_PTX(Bf16PairRzSat, 80, FloatPairTo32, "cvt.rz.satfinite.bf16x2.f32");

inline void add_ptx_from_f32(const Instructions& ptx) {
  ptx.add_all<Tf32Rna>({f32, tf32, "rna"});
  ptx.add_all<Tf32RnaSat>({f32, tf32, "rna", "satfinite"});
  ptx.add_all<Tf32Rn>({f32, tf32});
  ptx.add_all<Tf32Rz>({f32, tf32, "rtz"});
  ptx.add_all<HalfPairRz>({f32, f16, "rtz"});
  ptx.add_all<HalfRnSat, HalfPairRnSat>({f32, f16, "rne", "satfinite"});
  ptx.add_all<HalfRzSat, HalfPairRzSat>({f32, f16, "rtz", "satfinite"});
  ptx.add_all<Bf16PairRz>({f32, bf16, "rtz"});
  ptx.add_all<Bf16RnSat, Bf16PairRnSat>({f32, bf16, "rne", "satfinite"});
  ptx.add_all<Bf16RzSat, Bf16PairRzSat>({f32, bf16, "rtz", "satfinite"});
}

HALFULP_PTX(DoubleToBf16Rz, 90, DoubleTo16, "cvt.rz.bf16.f64");
HALFULP_PTX(DoubleToBf16Rp, 90, DoubleTo16, "cvt.rp.bf16.f64");
HALFULP_PTX(DoubleToBf16Rm, 90, DoubleTo16, "cvt.rm.bf16.f64");
HALFULP_PTX(HalfToBf16Rn, 90, HalfTo16, "cvt.rn.bf16.f16");
HALFULP_PTX(HalfToBf16Rz, 90, HalfTo16, "cvt.rz.bf16.f16");
HALFULP_PTX(HalfToBf16Rp, 90, HalfTo16, "cvt.rp.bf16.f16");
HALFULP_PTX(HalfToBf16Rm, 90, HalfTo16, "cvt.rm.bf16.f16");
HALFULP_PTX(Bf16ToHalfRn, 90, HalfTo16, "cvt.rn.f16.bf16");
HALFULP_PTX(Bf16ToHalfRz, 90, HalfTo16, "cvt.rz.f16.bf16");
HALFULP_PTX(Bf16ToHalfRp, 90, HalfTo16, "cvt.rp.f16.bf16");
HALFULP_PTX(Bf16ToHalfRm, 90, HalfTo16, "cvt.rm.f16.bf16");

inline void add_ptx_from_other_sources(const Instructions& ptx) {
  ptx.add_all<DoubleToBf16Rz>({f64, bf16, "rtz"});
  ptx.add_all<DoubleToBf16Rp>({f64, bf16, "rup"});
  ptx.add_all<DoubleToBf16Rm>({f64, bf16, "rdn"});
  ptx.add_all<HalfToBf16Rn>({f16, bf16});
  ptx.add_all<HalfToBf16Rz>({f16, bf16, "rtz"});
  ptx.add_all<HalfToBf16Rp>({f16, bf16, "rup"});
  ptx.add_all<HalfToBf16Rm>({f16, bf16, "rdn"});
  ptx.add_all<Bf16ToHalfRn>({bf16, f16});
  ptx.add_all<Bf16ToHalfRz>({bf16, f16, "rtz"});
  ptx.add_all<Bf16ToHalfRp>({bf16, f16, "rup"});
  ptx.add_all<Bf16ToHalfRm>({bf16, f16, "rdn"});
}

HALFULP_PTX(HalfRelu, 80, FloatTo16, "cvt.rn.relu.satfinite.f16.f32");
HALFULP_PTX(HalfPairRelu, 80, FloatPairTo32, "cvt.rn.relu.satfinite.f16x2.f32");
HALFULP_PTX(Bf16Relu, 80, FloatTo16, "cvt.rn.relu.satfinite.bf16.f32");
HALFULP_PTX(Bf16PairRelu, 80, FloatPairTo32, "cvt.rn.relu.satfinite.bf16x2.f32");
HALFULP_PTX(E4m3Relu, 89, FloatPairTo16, "cvt.rn.satfinite.relu.e4m3x2.f32");
HALFULP_PTX(E5m2Relu, 89, FloatPairTo16, "cvt.rn.satfinite.relu.e5m2x2.f32");
HALFULP_PTX(E4m3ReluOfHalf, 89, HalfPairTo16, "cvt.rn.satfinite.relu.e4m3x2.f16x2");
HALFULP_PTX(E5m2ReluOfHalf, 89, HalfPairTo16, "cvt.rn.satfinite.relu.e5m2x2.f16x2");

/// relu with satfinite is saturation into the format without its sign bit. No claim states relu
/// alone, which clamps negative values but lets positive ones overflow.
inline void add_ptx_with_relu(const Instructions& ptx) {
  const auto clamped = [](const Layout& from, Layout to, const char* unsigned_name) {
    to.name = unsigned_name;
    --to.width;
    return Promise{from, to, "rne", "satfinite"};
  };
  const char* const e4m3 = "custom:e=4,m=3,inf=no,nan=all-ones,signed=no";
  const char* const e5m2 = "custom:e=5,m=2,signed=no";
  ptx.add_all<HalfRelu, HalfPairRelu>(clamped(f32, f16, "custom:e=5,m=10,signed=no"));
  ptx.add_all<Bf16Relu, Bf16PairRelu>(clamped(f32, bf16, "custom:e=8,m=7,signed=no"));
  ptx.add_all<E4m3Relu>(clamped(f32, f8e4m3fn, e4m3));
  ptx.add_all<E5m2Relu>(clamped(f32, f8e5m2, e5m2));
  ptx.add_all<E4m3ReluOfHalf>(clamped(f16, f8e4m3fn, e4m3));
  ptx.add_all<E5m2ReluOfHalf>(clamped(f16, f8e5m2, e5m2));
}

#endif
#if CUDART_VERSION >= 12080
HALFULP_PTX(Tf32RnSat, 100, FloatTo32, "cvt.rn.satfinite.tf32.f32");
HALFULP_PTX(Tf32RzSat, 100, FloatTo32, "cvt.rz.satfinite.tf32.f32");
#endif

inline void add_ptx(Functions& functions) {
  const Instructions ptx{functions, compiled_architecture()};
  add_ptx_of_every_toolkit(ptx);
#if CUDART_VERSION >= 12010
  add_ptx_from_f32(ptx);
  add_ptx_from_other_sources(ptx);
  add_ptx_with_relu(ptx);
#endif
#if CUDART_VERSION >= 12080
  ptx.add_all<Tf32RnSat>({f32, tf32, "rne", "satfinite"});
  ptx.add_all<Tf32RzSat>({f32, tf32, "rtz", "satfinite"});
#endif
}

}  // namespace halfulp::capture
