/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The few vector operations that the kernels need, for the instruction set that
 * this file is being built for. Lanes are 16 bits, unless a name says 8.
 * simd_stream() stores past the caches: it needs an aligned address, and
 * simd_fence() before another thread may read it. */

#pragma once

#include <stdint.h>

#if defined(SURFACE_SIMD_BUILD_AVX2)
#include "kernels/common/simd-avx2.h"
#elif defined(SURFACE_SIMD_BUILD_SSE2)
#include "kernels/common/simd-sse2.h"
#elif defined(SURFACE_SIMD_BUILD_NEON)
#include "kernels/common/simd-neon.h"
#else
#error "Build this file once for each SURFACE_SIMD_BUILD_ level"
#endif

#define SIMD_BYTES ((int) sizeof (Simd))
#define SIMD_LANES (SIMD_BYTES / 2)

/* Asks for what a streaming loop will reach soon: the hardware's prefetcher
 * stops at every page. */
#define SIMD_PREFETCH_BYTES 4096
#define simd_prefetch(p) simd_prefetch_at (p, SIMD_PREFETCH_BYTES)
#define simd_prefetch_at(p, bytes) \
  __builtin_prefetch ((const void *) ((uintptr_t) (p) + (bytes)), 0, 2)

static inline void
simd_fence (void)
{
#ifdef __x86_64__
  _mm_sfence ();
#endif
}

static inline Simd
simd_swap_bytes (Simd a)
{
  return simd_or (simd_shift_left (a, 8), simd_shift_right (a, 8));
}
