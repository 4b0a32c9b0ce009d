/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The samples of a region that statistics come from: all, or a grid of them. A
 * launch has the size of the grid, and the region as its first plane. */

#pragma once

#include "kernels/ops/shared/samples.h"

/* Up to this many pixels all are counted; of more, at least the second. */
#define GRAY16_EXACT_PIXELS (1 << 20)
#define GRAY16_MIN_GRID_SAMPLES (1 << 18)

/* A grid takes few rows, which touch little memory, and of them every third
 * sample. */
#define GRAY16_GRID_STEP 3

typedef struct
{
  Gray16Input input;
  int32_t step; /* 1, or GRAY16_GRID_STEP */
  int32_t height; /* of the region */
} Gray16HistogramParams;

/* The first sample of the run in the grid's @row. Each row lies at its own
 * place in its share of the region, and starts in its own column. Those follow
 * multiples of the golden ratio and of the root of 2, which are spread evenly
 * over any period, so no stripe of a sensor can hide from the grid. */
SURFACE_INLINE SURFACE_GLOBAL const uint8_t *
gray16_grid_run (
    const SurfaceItem *at, const Gray16HistogramParams *params, uint32_t row)
{
  uint32_t down = (row * 40503 & 0xffff) * params->height >> 16,
           across = (row * 27146 & 0xffff) * params->step >> 16;

  return surface_plane_row (
             &at->planes[0], (row * params->height + down) / at->height) +
      2 * (at->x * params->step + across);
}

SURFACE_INLINE uint32_t
gray16_grid_sample (Gray16Input input, SURFACE_GLOBAL const uint8_t *p)
{
  return gray16_decode (input, p[0] | p[1] << 8);
}

SURFACE_INLINE void
gray16_grid_load (uint16_t *samples, const SurfaceItem *at,
    const Gray16HistogramParams *params, int row)
{
  uint16_t run[SURFACE_RUN];

  if (params->step == 1) {
    SURFACE_LOAD (run, at, 0, row);
  } else {
    SURFACE_GLOBAL const uint8_t *p = gray16_grid_run (at, params, row);

    if (at->count == SURFACE_RUN && (size_t) p % 2 == 0) {
      SURFACE_EACH (i)
        run[i] = ((SURFACE_GLOBAL const uint16_t *) p)[GRAY16_GRID_STEP * i];
    } else {
      SURFACE_EACH (i) {
        const int x = 2 * GRAY16_GRID_STEP * SURFACE_MIN (i, at->count - 1);

        run[i] = p[x] | p[x + 1] << 8;
      }
    }
  }
  gray16_decode_run (params->input, run);
  SURFACE_EACH (i)
    samples[i] = run[i];
}
