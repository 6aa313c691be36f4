#include "format/registry.hpp"

#include <array>

#include "halfulp/catalogue.hpp"

namespace halfulp {

std::span<const NamedFormat> named_formats() {
  // Underscores matter: ml_dtypes' float8_e4m3 has infinities, and safetensors' F8_E4M3 has none.
  static constexpr auto rows = std::to_array<NamedFormat>({
      {"f64", f64,
       "float64 fp64 binary64 double cuda_r_64f hip_r_64f h5t_ieee_f64le h5t_ieee_f64be "
       "h5t_native_double"},
      {"f32", f32,
       "float32 fp32 binary32 float single cuda_r_32f hip_r_32f h5t_ieee_f32le h5t_ieee_f32be "
       "h5t_native_float"},
      {"tf32", tf32, "tfloat32 floattf32 tensorfloat32 xf32"},
      {"f16", f16,
       "float16 fp16 binary16 half _float16 __half __half_raw __nv_half nv_half cuda_r_16f "
       "hip_r_16f h5t_ieee_f16le h5t_ieee_f16be h5t_native_float16"},
      {"bf16", bf16,
       "bfloat16 __bf16 __nv_bfloat16 __nv_bfloat16_raw nv_bfloat16 __hip_bfloat16 "
       "__hip_bfloat16_raw hip_bfloat16 cuda_r_16bf hip_r_16bf h5t_float_bfloat16le "
       "h5t_float_bfloat16be"},
      {"f8e5m2", f8e5m2,
       "float8_e5m2 float8e5m2 f8_e5m2 __nv_fp8_e5m2 __nv_e5m2 __hip_fp8_e5m2 __hip_e5m2 "
       "cuda_r_8f_e5m2 hip_r_8f_e5m2 h5t_float_f8e5m2"},
      {"f8e4m3fn", f8e4m3fn,
       "float8_e4m3fn float8e4m3fn e4m3fn f8_e4m3 __nv_fp8_e4m3 __nv_e4m3 __hip_fp8_e4m3 "
       "__hip_e4m3 cuda_r_8f_e4m3 hip_r_8f_e4m3 h5t_float_f8e4m3"},
      {"f8e4m3", f8e4m3, "float8_e4m3"},
      {"f8e3m4", f8e3m4, "float8_e3m4 float8e3m4"},
      {"f8e4m3fnuz", f8e4m3fnuz,
       "float8_e4m3fnuz float8e4m3fnuz e4m3fnuz __hip_fp8_e4m3_fnuz __hip_e4m3_fnuz "
       "hip_r_8f_e4m3_fnuz"},
      {"f8e5m2fnuz", f8e5m2fnuz,
       "float8_e5m2fnuz float8e5m2fnuz e5m2fnuz __hip_fp8_e5m2_fnuz __hip_e5m2_fnuz "
       "hip_r_8f_e5m2_fnuz"},
      {"f8e4m3b11fnuz", f8e4m3b11fnuz, "float8_e4m3b11fnuz float8e4m3b11fnuz e4m3b11fnuz"},
      {"f6e3m2fn", f6e3m2fn,
       "float6_e3m2fn float6e3m2fn float6e3m2 e3m2fn f6_e3m2 __nv_fp6_e3m2 __nv_e3m2 "
       "__hip_fp6_e3m2 __hip_e3m2 "
       "cuda_r_6f_e3m2 hip_r_6f_e3m2 h5t_float_f6e3m2"},
      {"f6e2m3fn", f6e2m3fn,
       "float6_e2m3fn float6e2m3fn float6e2m3 e2m3fn f6_e2m3 __nv_fp6_e2m3 __nv_e2m3 "
       "__hip_fp6_e2m3 __hip_e2m3 "
       "cuda_r_6f_e2m3 hip_r_6f_e2m3 h5t_float_f6e2m3"},
      {"f4e2m1fn", f4e2m1fn,
       "float4_e2m1fn float4e2m1fn float4_e2m1fn_x2 float4e2m1 e2m1fn __nv_fp4_e2m1 __nv_e2m1 "
       "__hip_fp4_e2m1 "
       "__hip_e2m1 cuda_r_4f_e2m1 hip_r_4f_e2m1 h5t_float_f4e2m1"},
      {"f8e8m0fnu", f8e8m0fnu,
       "float8_e8m0fnu float8e8m0fnu float8e8m0 e8m0fnu ue8m0 f8_e8m0 __nv_fp8_e8m0 __hip_fp8_e8m0 "
       "cuda_r_8f_ue8m0 hip_r_8f_ue8m0"},
      {"ue4m3", ue4m3, "float_ue4m3_t cuda_r_8f_ue4m3"},
      {"f6e3m2ieee", f6e3m2ieee, ""},
      {"f6e2m3ieee", f6e2m3ieee, ""},
      {"f4e2m1ieee", f4e2m1ieee, ""},
      {"i4", i4, "int4 cuda_r_4i hip_r_4i"},
      {"u4", u4, "uint4 cuda_r_4u hip_r_4u"},
      {"i8", i8,
       "int8 int8_t byte cuda_r_8i hip_r_8i h5t_std_i8le h5t_std_i8be "
       "h5t_native_int8 h5t_native_schar"},
      {"u8", u8,
       "uint8 uint8_t ubyte cuda_r_8u hip_r_8u h5t_std_u8le h5t_std_u8be "
       "h5t_native_uint8 h5t_native_uchar"},
      {"i16", i16,
       "int16 int16_t short cuda_r_16i hip_r_16i h5t_std_i16le h5t_std_i16be "
       "h5t_native_int16 h5t_native_short"},
      {"u16", u16,
       "uint16 uint16_t ushort cuda_r_16u hip_r_16u h5t_std_u16le h5t_std_u16be "
       "h5t_native_uint16 h5t_native_ushort"},
      {"i32", i32,
       "int32 int32_t int intc cuda_r_32i hip_r_32i h5t_std_i32le h5t_std_i32be "
       "h5t_native_int32 h5t_native_int"},
      {"u32", u32,
       "uint32 uint32_t ui32 uintc cuda_r_32u hip_r_32u h5t_std_u32le h5t_std_u32be "
       "h5t_native_uint32 h5t_native_uint"},
      {"i64", i64,
       "int64 int64_t long longlong cuda_r_64i hip_r_64i h5t_std_i64le h5t_std_i64be "
       "h5t_native_int64 h5t_native_llong int_"},
      {"u64", u64,
       "uint64 uint64_t ui64 ulonglong cuda_r_64u hip_r_64u h5t_std_u64le h5t_std_u64be "
       "h5t_native_uint64 h5t_native_ullong"},
      {"decimal", decimal, ""},
  });
  return rows;
}

}  // namespace halfulp
