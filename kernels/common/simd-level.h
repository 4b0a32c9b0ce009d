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
#elif defined(__aarch64__) && defined(__AARCH64EL__)
  if (level == SURFACE_SIMD_NEON)
    return true;
#endif
  return level == SURFACE_SIMD_SCALAR;
}
