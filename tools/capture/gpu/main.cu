// Captures CUDA's or HIP's conversions, arithmetic and matrix instructions. It builds with nvcc,
// with hipcc, and for the host alone: see docs/guides/gpu.md.

// HIP's wide vectors are passed only within this file, so their calling convention does not matter.
#ifdef __HIP__
#pragma clang diagnostic ignored "-Wpsabi"
#endif

#include "../common/commands.hpp"
#include "arithmetic.hpp"
#include "function_list.hpp"
#include "running_sum.hpp"
#include "vendor.hpp"

#ifdef HALFULP_HAS_HIP_EXT
#include "hip_ext.hpp"
#endif
#if defined(HALFULP_ON_DEVICE) && !defined(HALFULP_HIP)
#define HALFULP_HAS_PTX 1
#include "nvidia_matrix.hpp"
#include "ptx.hpp"
#elif defined(HALFULP_ON_DEVICE)
#include "amd_matrix.hpp"
#endif

namespace halfulp::capture {

HALFULP_CALLER(DoubleToHalf, __double2half);
HALFULP_CALLER(FloatToHalfRn, __float2half_rn);
HALFULP_CALLER(FloatToHalfRz, __float2half_rz);
HALFULP_CALLER(FloatToHalfRu, __float2half_ru);
HALFULP_CALLER(FloatToHalfRd, __float2half_rd);
HALFULP_CALLER(FloatToHalfPair, __float22half2_rn);
HALFULP_CALLER(HalfToFloat, __half2float);
HALFULP_CALLER(HalfToFloatPair, __half22float2);

static void add_f16(Functions& functions) {
  add<DoubleToHalf, double>(functions, {f64, f16});
  add<FloatToHalfRn, float>(functions, {f32, f16});
  add<FloatToHalfRz, float>(functions, {f32, f16, "rtz"});
  add<FloatToHalfRu, float>(functions, {f32, f16, "rup"});
  add<FloatToHalfRd, float>(functions, {f32, f16, "rdn"});
  add<FloatToHalfPair, float2, 2>(functions, {f32, f16});
  add<HalfToFloat, __half>(functions, {f16, f32});
  add<HalfToFloatPair, __half2, 2>(functions, {f16, f32});
}

#ifdef HALFULP_HAS_BF16_AND_FP8

using Bf16Raw = HALFULP_LOWER(bfloat16_raw);
using Bf16PairRaw = HALFULP_LOWER(bfloat162_raw);
using Code = HALFULP_LOWER(fp8_storage_t);

HALFULP_CALLER(DoubleToBf16, __double2bfloat16);
HALFULP_CALLER(FloatToBf16, __float2bfloat16);
HALFULP_CALLER(FloatToBf16Rz, __float2bfloat16_rz);
HALFULP_CALLER(FloatToBf16Ru, __float2bfloat16_ru);
HALFULP_CALLER(FloatToBf16Rd, __float2bfloat16_rd);
HALFULP_CALLER(FloatToBf16Pair, __float22bfloat162_rn);
HALFULP_CALLER(Bf16ToFloat, __bfloat162float);
HALFULP_CALLER(Bf16ToFloatPair, __bfloat1622float2);

static void add_bf16(Functions& functions) {
  add<DoubleToBf16, double>(functions, {f64, bf16});
  add<FloatToBf16, float>(functions, {f32, bf16});
  add<FloatToBf16Rz, float>(functions, {f32, bf16, "rtz"});
  add<FloatToBf16Ru, float>(functions, {f32, bf16, "rup"});
  add<FloatToBf16Rd, float>(functions, {f32, bf16, "rdn"});
  add<FloatToBf16Pair, float2, 2>(functions, {f32, bf16});
  add<Bf16ToFloat, HALFULP_LOWER(bfloat16)>(functions, {bf16, f32});
  add<Bf16ToFloatPair, HALFULP_LOWER(bfloat162), 2>(functions, {bf16, f32});
}

/// FP8, FP6 and FP4 are each reached from the same four sources.
template <typename Family, typename... Modes>
void add_narrowing(Functions& functions, const Layout& to, const char* round, const char* overflow,
                   Modes... modes) {
  const auto from = [&](const Layout& source) { return Promise{source, to, round, overflow}; };
  add<typename Family::FromDouble, double>(functions, from(f64), modes...);
  add<typename Family::FromDoublePair, double2, 2>(functions, from(f64), modes...);
  add<typename Family::FromFloat, float>(functions, from(f32), modes...);
  add<typename Family::FromFloatPair, float2, 2>(functions, from(f32), modes...);
  add<typename Family::FromHalf, __half_raw>(functions, from(f16), modes...);
  add<typename Family::FromHalfPair, __half2_raw, 2>(functions, from(f16), modes...);
  add<typename Family::FromBf16, Bf16Raw>(functions, from(bf16), modes...);
  add<typename Family::FromBf16Pair, Bf16PairRaw, 2>(functions, from(bf16), modes...);
}

template <typename Family, typename Interpretation>
void add_widening(Functions& functions, const Layout& from, Interpretation interpretation) {
  add<typename Family::ToHalf, Code>(functions, {from, f16}, interpretation);
  add<typename Family::ToHalfPair, typename Family::Pair, 2>(functions, {from, f16},
                                                             interpretation);
}

struct Fp8 {
  HALFULP_CALLER(FromDouble, HALFULP_LOWER(cvt_double_to_fp8));
  HALFULP_CALLER(FromDoublePair, HALFULP_LOWER(cvt_double2_to_fp8x2));
  HALFULP_CALLER(FromFloat, HALFULP_LOWER(cvt_float_to_fp8));
  HALFULP_CALLER(FromFloatPair, HALFULP_LOWER(cvt_float2_to_fp8x2));
  HALFULP_CALLER(FromHalf, HALFULP_LOWER(cvt_halfraw_to_fp8));
  HALFULP_CALLER(FromHalfPair, HALFULP_LOWER(cvt_halfraw2_to_fp8x2));
  HALFULP_CALLER(FromBf16, HALFULP_LOWER(cvt_bfloat16raw_to_fp8));
  HALFULP_CALLER(FromBf16Pair, HALFULP_LOWER(cvt_bfloat16raw2_to_fp8x2));
  HALFULP_CALLER(ToHalf, HALFULP_LOWER(cvt_fp8_to_halfraw));
  HALFULP_CALLER(ToHalfPair, HALFULP_LOWER(cvt_fp8x2_to_halfraw2));
  using Pair = HALFULP_LOWER(fp8x2_storage_t);
};

struct TellTarget {
  HALFULP_KERNEL_CODE void operator()(std::size_t, Target* target) const {
    *target = describe_target();
  }
};

static Target find_target() {
  Buffer buffer;
  for_each_index(1, TellTarget{}, buffer.make_room<Target>(1));
  Target target;
  buffer.read(&target, sizeof target);
  return target;
}

static void add_fp8(Functions& functions, [[maybe_unused]] const Target& target) {
  const auto add_format = [&](const Layout& format, auto interpretation) {
    add_narrowing<Fp8>(functions, format, "rne", "nosat", HALFULP_UPPER(NOSAT), interpretation);
    add_narrowing<Fp8>(functions, format, "rne", "satfinite", HALFULP_UPPER(SATFINITE),
                       interpretation);
    add_widening<Fp8>(functions, format, interpretation);
  };
#if !defined(HALFULP_HIP) || defined(HIP_FP8_TYPE_OCP)
  if (target.has_ocp_fp8) {
    add_format(f8e4m3fn, HALFULP_UPPER(E4M3));
    add_format(f8e5m2, HALFULP_UPPER(E5M2));
  }
#endif
#ifdef HALFULP_HIP
  if (target.has_fnuz_fp8) {
    add_format(f8e4m3fnuz, __HIP_E4M3_FNUZ);
    add_format(f8e5m2fnuz, __HIP_E5M2_FNUZ);
  }
#endif
}

#endif
#ifdef HALFULP_HAS_MX_FORMATS

struct Fp6 {
  HALFULP_CALLER(FromDouble, HALFULP_LOWER(cvt_double_to_fp6));
  HALFULP_CALLER(FromDoublePair, HALFULP_LOWER(cvt_double2_to_fp6x2));
  HALFULP_CALLER(FromFloat, HALFULP_LOWER(cvt_float_to_fp6));
  HALFULP_CALLER(FromFloatPair, HALFULP_LOWER(cvt_float2_to_fp6x2));
  HALFULP_CALLER(FromHalf, HALFULP_LOWER(cvt_halfraw_to_fp6));
  HALFULP_CALLER(FromHalfPair, HALFULP_LOWER(cvt_halfraw2_to_fp6x2));
  HALFULP_CALLER(FromBf16, HALFULP_LOWER(cvt_bfloat16raw_to_fp6));
  HALFULP_CALLER(FromBf16Pair, HALFULP_LOWER(cvt_bfloat16raw2_to_fp6x2));
  HALFULP_CALLER(ToHalf, HALFULP_LOWER(cvt_fp6_to_halfraw));
  HALFULP_CALLER(ToHalfPair, HALFULP_LOWER(cvt_fp6x2_to_halfraw2));
  using Pair = HALFULP_LOWER(fp6x2_storage_t);
};

struct Fp4 {
  HALFULP_CALLER(FromDouble, HALFULP_LOWER(cvt_double_to_fp4));
  HALFULP_CALLER(FromDoublePair, HALFULP_LOWER(cvt_double2_to_fp4x2));
  HALFULP_CALLER(FromFloat, HALFULP_LOWER(cvt_float_to_fp4));
  HALFULP_CALLER(FromFloatPair, HALFULP_LOWER(cvt_float2_to_fp4x2));
  HALFULP_CALLER(FromHalf, HALFULP_LOWER(cvt_halfraw_to_fp4));
  HALFULP_CALLER(FromHalfPair, HALFULP_LOWER(cvt_halfraw2_to_fp4x2));
  HALFULP_CALLER(FromBf16, HALFULP_LOWER(cvt_bfloat16raw_to_fp4));
  HALFULP_CALLER(FromBf16Pair, HALFULP_LOWER(cvt_bfloat16raw2_to_fp4x2));
  HALFULP_CALLER(ToHalf, HALFULP_LOWER(cvt_fp4_to_halfraw));
  HALFULP_CALLER(ToHalfPair, HALFULP_LOWER(cvt_fp4x2_to_halfraw2));
  using Pair = HALFULP_LOWER(fp4x2_storage_t);
};

template <typename Family, typename Interpretation>
void add_fp6_or_fp4(Functions& functions, const Layout& format, Interpretation interpretation) {
  add_narrowing<Family>(functions, format, "rne", "satfinite", interpretation,
                        HALFULP_RUNTIME(RoundNearest));
  // HIP's header says that it ignores the mode. CUDA's asserts on any but these two.
  if (!is_hip) {
    add_narrowing<Family>(functions, format, "rtz", "satfinite", interpretation,
                          HALFULP_RUNTIME(RoundZero));
  }
  add_widening<Family>(functions, format, interpretation);
}

HALFULP_CALLER(DoubleToE8m0, HALFULP_LOWER(cvt_double_to_e8m0));
HALFULP_CALLER(DoubleToE8m0Pair, HALFULP_LOWER(cvt_double2_to_e8m0x2));
HALFULP_CALLER(FloatToE8m0, HALFULP_LOWER(cvt_float_to_e8m0));
HALFULP_CALLER(FloatToE8m0Pair, HALFULP_LOWER(cvt_float2_to_e8m0x2));
HALFULP_CALLER(Bf16ToE8m0, HALFULP_LOWER(cvt_bfloat16raw_to_e8m0));
HALFULP_CALLER(Bf16ToE8m0Pair, HALFULP_LOWER(cvt_bfloat162raw_to_e8m0x2));
HALFULP_CALLER(E8m0ToBf16, HALFULP_LOWER(cvt_e8m0_to_bf16raw));
HALFULP_CALLER(E8m0ToBf16Pair, HALFULP_LOWER(cvt_e8m0x2_to_bf162raw));

static void add_e8m0(Functions& functions) {
  const auto add_modes = [&](const char* round, auto rounding, const char* overflow,
                             auto saturation) {
    const auto from = [&](const Layout& source) {
      return Promise{source, f8e8m0fnu, round, overflow};
    };
    add<DoubleToE8m0, double>(functions, from(f64), saturation, rounding);
    add<DoubleToE8m0Pair, double2, 2>(functions, from(f64), saturation, rounding);
    add<FloatToE8m0, float>(functions, from(f32), saturation, rounding);
    add<FloatToE8m0Pair, float2, 2>(functions, from(f32), saturation, rounding);
    add<Bf16ToE8m0, Bf16Raw>(functions, from(bf16), saturation, rounding);
    add<Bf16ToE8m0Pair, Bf16PairRaw, 2>(functions, from(bf16), saturation, rounding);
  };
  add_modes("rtz", HALFULP_RUNTIME(RoundZero), "nosat", HALFULP_UPPER(NOSAT));
  add_modes("rtz", HALFULP_RUNTIME(RoundZero), "satfinite", HALFULP_UPPER(SATFINITE));
  add_modes("rup", HALFULP_RUNTIME(RoundPosInf), "nosat", HALFULP_UPPER(NOSAT));
  add_modes("rup", HALFULP_RUNTIME(RoundPosInf), "satfinite", HALFULP_UPPER(SATFINITE));
  add<E8m0ToBf16, Code>(functions, {f8e8m0fnu, bf16});
  add<E8m0ToBf16Pair, Fp8::Pair, 2>(functions, {f8e8m0fnu, bf16});
}

#endif

static Operations list_dot_products() {
  Operations operations;
  add_running_sums(operations);
#ifdef HALFULP_ON_DEVICE
  add_matrix_instructions(operations);
#endif
  return operations;
}

static Producer open_vendor() {
  Producer producer{{{"producer", is_hip ? "hip" : "cuda"}, {"version", headers_version()}}, {}};
  for (const auto& fact : describe_place()) producer.provenance.push_back(fact);
  producer.arithmetic = list_arithmetic;
  producer.matrix = list_dot_products;

  Functions& functions = producer.functions;
  add_f16(functions);
#ifdef HALFULP_HAS_BF16_AND_FP8
  add_bf16(functions);
  add_fp8(functions, find_target());
#endif
#ifdef HALFULP_HAS_MX_FORMATS
  add_fp6_or_fp4<Fp6>(functions, f6e2m3fn, HALFULP_UPPER(E2M3));
  add_fp6_or_fp4<Fp6>(functions, f6e3m2fn, HALFULP_UPPER(E3M2));
  add_fp6_or_fp4<Fp4>(functions, f4e2m1fn, HALFULP_UPPER(E2M1));
  add_e8m0(functions);
#endif
#ifdef HALFULP_HAS_HIP_EXT
  add_hip_ext(functions);
#endif
#ifdef HALFULP_HAS_PTX
  add_ptx(functions, compiled_architecture());
#endif
  return producer;
}

}  // namespace halfulp::capture

int main(int count, char** words) {
  return halfulp::capture::run_command({words, words + count}, halfulp::capture::open_vendor);
}
