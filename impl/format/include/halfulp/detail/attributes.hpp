#pragma once

// libhalfulp exports only what carries this mark.
#if defined(__GNUC__)
#define HALFULP_API __attribute__((visibility("default")))
#else
#define HALFULP_API
#endif

// Clang makes constexpr functions callable from device code by itself; nvcc has to be told.
#if defined(__NVCC__)
#define HALFULP_CONSTEXPR __host__ __device__ constexpr
#else
#define HALFULP_CONSTEXPR constexpr
#endif

// Inlining the scalar converter is what lets a constant format fold into a few instructions.
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define HALFULP_INLINE __attribute__((always_inline)) HALFULP_CONSTEXPR
#else
#define HALFULP_INLINE HALFULP_CONSTEXPR
#endif
