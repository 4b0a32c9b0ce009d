/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <stdbool.h>

/* Instruction sets, in rising order of preference. */
typedef enum
{
  SURFACE_SIMD_SCALAR,
  SURFACE_SIMD_SSE2,
  SURFACE_SIMD_AVX2,
  SURFACE_SIMD_NEON,
  SURFACE_SIMD_N_LEVELS
} SurfaceSimdLevel;

/* The address of table_scalar, table_sse2 and so on, for @level. */
#if defined(__x86_64__)
#define SURFACE_SIMD_CHOOSE(level, table)                \
  ((level) == SURFACE_SIMD_AVX2        ? &table##_avx2 : \
          (level) == SURFACE_SIMD_SSE2 ? &table##_sse2 : \
                                         &table##_scalar)
#elif defined(__AARCH64EL__)
#define SURFACE_SIMD_CHOOSE(level, table) \
  ((level) == SURFACE_SIMD_NEON ? &table##_neon : &table##_scalar)
#else
#define SURFACE_SIMD_CHOOSE(level, table) (&table##_scalar)
#endif

static inline const char *
surface_simd_level_name (SurfaceSimdLevel level)
{
  static const char *const names[] = { "scalar", "sse2", "avx2", "neon" };

  return names[level];
}

static inline bool
surface_simd_level_is_usable (SurfaceSimdLevel level)
{
#if defined(__x86_64__)
  if (level == SURFACE_SIMD_AVX2)
    return __builtin_cpu_supports ("avx2");
  if (level == SURFACE_SIMD_SSE2)
    return true;
#elif defined(__AARCH64EL__)
  if (level == SURFACE_SIMD_NEON)
    return true;
#endif
  return level == SURFACE_SIMD_SCALAR;
}
