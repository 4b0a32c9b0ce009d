/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* NV12 or NV24 to RGBA. Planes: the output, luma, and chroma. */

#pragma once

#include "kernels/runtime/ops.h"

#define YUV_COEFFICIENT_BITS 16

typedef struct
{
  int32_t is_subsampled;
  int32_t is_interlaced; /* the rows of two fields alternate */
  int32_t black;
  int32_t y_gain, r_from_v, g_from_u, g_from_v, b_from_u;
} YuvToRgbaParams;

SURFACE_INLINE uint32_t
yuv_saturate (int value)
{
  value = SURFACE_MAX (value >> YUV_COEFFICIENT_BITS, 0);
  return SURFACE_MIN (value, 255);
}

/* A field's 4:2:0 rows alternate as its luma rows do, and if it is one short,
 * its last serves again. */
SURFACE_INLINE int
yuv_chroma_row (const SurfaceItem *at, const YuvToRgbaParams *params)
{
  int row = at->y / 4 * 2 + at->y % 2;

  if (!params->is_interlaced || at->height <= 2)
    return at->y / 2;
  return 2 * row < at->height ? row : row - 2;
}

SURFACE_INLINE void
yuv_to_rgba (const SurfaceItem *at, const YuvToRgbaParams *params)
{
  uint8_t luma[SURFACE_RUN];
  uint16_t chroma[SURFACE_RUN], shared[SURFACE_RUN / 2];
  uint32_t pixels[SURFACE_RUN];

  SURFACE_LOAD (luma, at, 1, at->y);
  if (params->is_subsampled) {
    SURFACE_LOAD (shared, at, 2, yuv_chroma_row (at, params));
    SURFACE_FOR (i, SURFACE_RUN / 2)
      chroma[2 * i] = chroma[2 * i + 1] = shared[i];
  } else {
    SURFACE_LOAD (chroma, at, 2, at->y);
  }

  SURFACE_EACH (i) {
    int y = (luma[i] - params->black) * params->y_gain +
        (1 << (YUV_COEFFICIENT_BITS - 1));
    int u = (chroma[i] & 0xff) - 128, v = (chroma[i] >> 8) - 128;

    pixels[i] = yuv_saturate (y + params->r_from_v * v) |
        yuv_saturate (y + params->g_from_u * u + params->g_from_v * v) << 8 |
        yuv_saturate (y + params->b_from_u * u) << 16 | 0xff000000u;
  }
  SURFACE_STORE (at, 0, at->y, pixels);
}

SURFACE_MAP_OP (yuv_to_rgba, YuvToRgbaParams, 1, SURFACE_IMAGE (WRITE, 4),
    SURFACE_IMAGE (READ, 1), SURFACE_IMAGE (READ, 2));
