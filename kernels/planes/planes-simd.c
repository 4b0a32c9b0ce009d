/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "kernels/common/simd.h"
#include "kernels/planes/planes-rows.h"

/* A store has to fetch its line too, so outputs are prefetched like inputs. A
 * separate plane advances half as fast as the interleaved one. */
#define SEPARATE_AHEAD (SIMD_PREFETCH_BYTES / 2)

static int
split (
    uint8_t *both, uint8_t *first, uint8_t *second, const PlanesParams *params)
{
  const bool wide = params->size == 2;
  const int bytes = params->width * (int) params->size;
  int x;

  for (x = 0; x + SIMD_BYTES <= bytes; x += SIMD_BYTES) {
    Simd a = simd_load (both + 2 * x),
         b = simd_load (both + 2 * x + SIMD_BYTES);

    simd_prefetch (both + 2 * x);
    if (first) {
      simd_prefetch_at (first + x, SEPARATE_AHEAD);
      simd_store (first + x, wide ? simd_even (a, b) : simd_even8 (a, b));
    }
    if (second) {
      simd_prefetch_at (second + x, SEPARATE_AHEAD);
      simd_store (second + x, wide ? simd_odd (a, b) : simd_odd8 (a, b));
    }
  }
  return x;
}

static int
merge (
    uint8_t *both, uint8_t *first, uint8_t *second, const PlanesParams *params)
{
  const bool wide = params->size == 2;
  const int bytes = params->width * (int) params->size;
  const Simd neutral = simd_splat (
      wide ? params->neutral : params->neutral * 0x101);
  int x;

  for (x = 0; x + SIMD_BYTES <= bytes; x += SIMD_BYTES) {
    Simd a = first ? simd_load (first + x) : neutral,
         b = second ? simd_load (second + x) : neutral;

    simd_prefetch (both + 2 * x);
    if (first)
      simd_prefetch_at (first + x, SEPARATE_AHEAD);
    if (second)
      simd_prefetch_at (second + x, SEPARATE_AHEAD);

    simd_store (
        both + 2 * x, wide ? simd_zip_first (a, b) : simd_zip8_first (a, b));
    simd_store (both + 2 * x + SIMD_BYTES,
        wide ? simd_zip_second (a, b) : simd_zip8_second (a, b));
  }
  return x;
}

static int
swap (uint8_t *dst, const uint8_t *src, int n)
{
  int x;

  for (x = 0; x + SIMD_LANES <= n; x += SIMD_LANES)
    simd_store (dst + 2 * x, simd_swap_bytes (simd_load (src + 2 * x)));
  return x;
}

const PlanesRows SIMD_NAME (planes_rows) = { split, merge, swap };
