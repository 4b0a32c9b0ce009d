/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Replaces a sample that is far from the median of its valid 3x3 neighbours
 * with that median. Planes: the input and the output. */

#pragma once

#include "kernels/ops/shared/limits.h"
#include "kernels/ops/shared/median.h"

typedef struct
{
  Gray16Limits limits;
  uint32_t threshold; /* the least distance that is far */
} Gray16DespeckleParams;

/* With @is_whole, every pixel has 8 valid neighbours. */
SURFACE_INLINE void
gray16_despeckle_pixels (const SurfaceItem *at,
    const Gray16DespeckleParams *params, uint16_t rows[3][SURFACE_RUN + 2],
    bool is_whole, uint16_t *results)
{
  const Gray16Input input = params->limits.input;
  const uint16_t threshold = params->threshold, checks = is_whole ? 0 : 0xffff,
                 first = at->x == 0 ? 0 : 0xffff, last = at->width - 1 - at->x;

  SURFACE_EACH (i) {
    const uint16_t own = rows[1][i + 1];
    const uint16_t off_x[3] = { (uint16_t) ((uint16_t) i == first ? 0xffff : 0),
      0, (uint16_t) ((uint16_t) i == last ? 0xffff : 0) };
    const uint16_t off_y[3] = { (uint16_t) (at->y == 0 ? 0xffff : 0), 0,
      (uint16_t) (at->y == at->height - 1 ? 0xffff : 0) };
    uint16_t values[8], missing[8], none = 0xffff, median, distance, stays;

    SURFACE_UNROLLED (n, 8) {
      const int x = GRAY16_NEIGHBOUR (n) % 3, y = GRAY16_NEIGHBOUR (n) / 3;

      values[n] = rows[y][i + x];
      missing[n] = checks &
          (gray16_mask_invalid (input, values[n]) | off_x[x] | off_y[y]);
      none &= missing[n];
    }
    median = gray16_median_of_8 (values, missing);
    distance = SURFACE_MAX (own, median) - SURFACE_MIN (own, median);
    stays = none | (checks & gray16_mask_invalid (input, own)) |
        (distance < threshold ? 0xffff : 0);
    median = is_whole ? median : gray16_keep_valid (params->limits, median);
    results[i] = (own & stays) | (median & ~stays);
  }
}

SURFACE_INLINE void
gray16_despeckle (const SurfaceItem *at, const Gray16DespeckleParams *params)
{
  const Gray16Input input = params->limits.input;
  uint16_t rows[3][SURFACE_RUN + 2], results[SURFACE_RUN];

  SURFACE_UNROLLED (row, 3)
    SURFACE_LOAD_AROUND (rows[row], at, 0, at->y + row - 1);
  SURFACE_UNROLLED (row, 3) {
    gray16_decode_run (input, rows[row] + 1);
    rows[row][0] = gray16_decode (input, rows[row][0]);
    rows[row][SURFACE_RUN + 1] = gray16_decode (
        input, rows[row][SURFACE_RUN + 1]);
  }

  if (input.invalid == GRAY16_NO_SAMPLE && at->x > 0 && at->y > 0 &&
      at->x + SURFACE_RUN < at->width && at->y + 1 < at->height)
    gray16_despeckle_pixels (at, params, rows, true, results);
  else
    gray16_despeckle_pixels (at, params, rows, false, results);
  gray16_encode_samples (input, results);
  SURFACE_STORE (at, 1, at->y, results);
}

SURFACE_MAP_OP (gray16_despeckle, Gray16DespeckleParams, 1,
    SURFACE_IMAGE (READ, 2), SURFACE_IMAGE (WRITE, 2));
