/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The stored form of mode=pack, which must never change: Y is the high byte, U
 * the low byte, and V is 128. Planes: the input, Y, and U or the pairs of NV24.
 * A V plane of its own is the caller's to fill. */

#pragma once

#include "kernels/ops/shared/samples.h"

typedef struct
{
  uint32_t swap;
  uint32_t is_interleaved;
} Gray16PackParams;

SURFACE_INLINE void
gray16_pack (const SurfaceItem *at, const Gray16PackParams *params)
{
  uint16_t samples[SURFACE_RUN];
  uint8_t high[SURFACE_RUN], low[SURFACE_RUN];
  const Gray16Input input = { params->swap, 0, GRAY16_NO_SAMPLE };

  SURFACE_LOAD (samples, at, 0, at->y);
  gray16_decode_run (input, samples);
  SURFACE_EACH (i) {
    high[i] = samples[i] >> 8, low[i] = samples[i];
    samples[i] = (samples[i] & 0xff) | 128 << 8;
  }

  SURFACE_STORE (at, 1, at->y, high);
  if (params->is_interleaved)
    SURFACE_STORE (at, 2, at->y, samples);
  else
    SURFACE_STORE (at, 2, at->y, low);
}

SURFACE_MAP_OP (gray16_pack, Gray16PackParams, 1, SURFACE_IMAGE (READ, 2),
    SURFACE_IMAGE (WRITE, 1), SURFACE_IMAGE (WRITE, 2));
