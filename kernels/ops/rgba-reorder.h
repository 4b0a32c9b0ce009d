/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes 4-byte pixels RGBA, top row first, in place: an item of the upper half
 * takes its mirror image too. */

#pragma once

#include "kernels/runtime/ops.h"

typedef struct
{
  uint32_t swaps_red_and_blue, flips;
} RgbaReorderParams;

SURFACE_INLINE void
rgba_reorder (const SurfaceItem *at, const RgbaReorderParams *params)
{
  const int rows[] = { at->y, at->height - 1 - at->y };
  uint32_t pixels[2][SURFACE_RUN];

  if (rows[0] > rows[1])
    return;

  SURFACE_UNROLLED (r, 2) {
    SURFACE_LOAD (pixels[r], at, 0, rows[r]);
    SURFACE_EACH (i) {
      uint32_t p = pixels[r][i];

      pixels[r][i] = params->swaps_red_and_blue ?
          (p & 0xff00ff00) | (p >> 16 & 0xff) | (p & 0xff) << 16 :
          p;
    }
  }
  SURFACE_UNROLLED (r, 2)
    SURFACE_STORE (at, 0, params->flips ? rows[!r] : rows[r], pixels[r]);
}

SURFACE_MAP_OP (rgba_reorder, RgbaReorderParams, 1, SURFACE_IMAGE (UPDATE, 4));
