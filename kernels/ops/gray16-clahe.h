/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The last step of mode=clahe: samples through the window, and then through the
 * tables of the four nearest tiles, mixed by distance. */

#pragma once

#include "kernels/ops/shared/tiles.h"

#define GRAY16_CLAHE_ROWS 4

typedef struct
{
  Gray16ToneParams tones;
  Gray16Tiling tiling;
  uint32_t per_column, per_row; /* tiles, with 24 bits of fraction */
} Gray16ClaheParams;

/* In tiles from the first one's middle, with 15 bits of fraction. */
SURFACE_INLINE int32_t
gray16_tile_place (int pixel, uint32_t per_pixel, int n_tiles)
{
  const int32_t place = (int32_t) (pixel * per_pixel >> 9) - 16384;

  return SURFACE_CLAMP (place, 0, (n_tiles - 1) << 15);
}

SURFACE_INLINE void
gray16_clahe (const SurfaceItem *at, const Gray16ClaheParams *params)
{
  const Gray16Tiling tiling = params->tiling;
  const Gray16Ramp ramp = SURFACE_AS (Gray16Window, at, 1)->ramp;
  const int length = 256 << tiling.fineness,
            end = SURFACE_MIN (at->y + GRAY16_CLAHE_ROWS, at->height);
  uint16_t tables[SURFACE_RUN];
  Gray16Short across[SURFACE_RUN];

  SURFACE_EACH (i) {
    const int32_t place = gray16_tile_place (
        at->x + i, params->per_column, tiling.across);

    tables[i] = (place >> 15) * length;
    across[i] = (int16_t) (place & 0x7fff);
  }

  for (int y = at->y; y < end; y++) {
    const int32_t place = gray16_tile_place (y, params->per_row, tiling.down);
    const int16_t down = (int16_t) (place & 0x7fff);
    uint16_t samples[SURFACE_RUN], levels[SURFACE_RUN], tones[SURFACE_RUN];
    uint64_t entries[SURFACE_RUN];

    SURFACE_LOAD (samples, at, 0, y);
    gray16_decode_run (params->tones.input, samples);
    gray16_ramp_apply (ramp, levels, samples);
    SURFACE_EACH (i)
      levels[i] += tables[i];
    SURFACE_LOOK_UP (entries,
        SURFACE_AS (uint64_t, at, 2) + (place >> 15) * tiling.across * length,
        levels);
    SURFACE_EACH (i) {
      const uint32_t upper = (uint32_t) entries[i],
                     lower = (uint32_t) (entries[i] >> 32);

      tones[i] = gray16_between (
          gray16_between ((uint16_t) upper, upper >> 16, across[i]),
          gray16_between ((uint16_t) lower, lower >> 16, across[i]), down);
    }
    gray16_store_tones (at, &params->tones, 3, y, tones, samples);
  }
}

SURFACE_MAP_OP (gray16_clahe, Gray16ClaheParams, GRAY16_CLAHE_ROWS,
    SURFACE_IMAGE (READ, 2), SURFACE_TABLE (READ, sizeof (Gray16Window)),
    SURFACE_TABLE (READ, GRAY16_USUAL_TILES *GRAY16_TILE_TABLE_BYTES (0)),
    SURFACE_IMAGE (WRITE, 2));
