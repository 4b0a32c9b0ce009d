/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reverses gray16_pack. Planes: Y, U or the pairs of NV24, and the output. */

#pragma once

#include "kernels/runtime/ops.h"

typedef struct
{
  uint32_t is_interleaved;
} Gray16UnpackParams;

SURFACE_INLINE void
gray16_unpack (const SurfaceItem *at, const Gray16UnpackParams *params)
{
  uint8_t high[SURFACE_RUN], low[SURFACE_RUN];
  uint16_t samples[SURFACE_RUN];

  SURFACE_LOAD (high, at, 0, at->y);
  if (params->is_interleaved) {
    SURFACE_LOAD (samples, at, 1, at->y);
  } else {
    SURFACE_LOAD (low, at, 1, at->y);
    SURFACE_EACH (i)
      samples[i] = low[i];
  }

  SURFACE_EACH (i)
    samples[i] = high[i] << 8 | (samples[i] & 0xff);
  SURFACE_STORE (at, 2, at->y, samples);
}

SURFACE_MAP_OP (gray16_unpack, Gray16UnpackParams, 1, SURFACE_IMAGE (READ, 1),
    SURFACE_IMAGE (READ, 2), SURFACE_IMAGE (WRITE, 2));
