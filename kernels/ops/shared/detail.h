/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the three ops of mode=detail hand each other: gray16_cells sums up the
 * frame, gray16_tone_curve makes a curve of that, and gray16_detail draws. */

#pragma once

#include "kernels/ops/shared/tones.h"

/* A cell has this many pixels a side. */
#define GRAY16_CELL 8
#define GRAY16_RUN_CELLS (SURFACE_RUN / GRAY16_CELL)
#define GRAY16_COUNT_CELLS(pixels) (((pixels) + GRAY16_CELL - 1) / GRAY16_CELL)

/* There is a plane of the cells' means, and one of their extents, which are
 * least sample | greatest << 16. Both have 32 bits for a cell, and a row has
 * spare cells before and after. Of those only the nearest extents matter: they
 * repeat the row's ends. */
#define GRAY16_CELLS_BEFORE 2
#define GRAY16_CELLS_AFTER 18
#define GRAY16_CELL_ROW_BYTES(width) \
  (4 * (GRAY16_CELLS_BEFORE + GRAY16_COUNT_CELLS (width) + GRAY16_CELLS_AFTER))

/* A cell with no valid sample counts as the strongest of edges. */
#define GRAY16_EMPTY_CELL 0xffff0000u

/* The curve comes from this many samples, spread over the region. */
#define GRAY16_PICK_BITS 14
#define GRAY16_N_PICKS (1 << GRAY16_PICK_BITS)

/* The curve is straight between knots. The outer two end its shoulders. */
#define GRAY16_SEGMENTS 128
#define GRAY16_KNOTS (GRAY16_SEGMENTS + 3)

/* Fraction bits of the gain of detail, in tones for a count. */
#define GRAY16_GAIN_BITS 5

/* 16-bit arithmetic holds the differences within an extent up to this. Beyond a
 * corner of the frame, the means can be three extents apart. */
#define GRAY16_MAX_EDGE (32767 / 3)

typedef struct
{
  uint32_t x, y, width, height;
} Gray16Region;

typedef struct
{
  int32_t x[GRAY16_KNOTS]; /* samples, with 8 bits of fraction */
  int32_t y[GRAY16_KNOTS]; /* levels of 255, with 16 */
} Gray16Knots;

typedef struct
{
  /* For each sample of the base, its tone | the gain of detail there << 16.
   * Those beyond @from and @to are not set. */
  uint32_t entries[GRAY16_N_SAMPLES];
  uint32_t from, to;
  uint32_t edge; /* an extent this wide holds an edge, and no detail */
  uint32_t per_edge; /* 1 << 30 over that */

  /* Carried from frame to frame. */
  Gray16Knots knots;
  uint32_t texture; /* the median cell's extent, with 8 bits of fraction */
} Gray16ToneCurve;

/* These ops go down a frame, where a CPU's prefetching goes along its rows.
 * This asks for the run's pixels of @size bytes, a cell below row @y. */
SURFACE_INLINE void
gray16_look_below (const SurfaceItem *at, int plane, int size, int y)
{
#ifdef SURFACE_VECTORS
  for (int i = 0; i < size * SURFACE_RUN; i += SURFACE_CACHE_LINE)
    surface_prefetch (surface_plane_row (&at->planes[plane], y),
        (intptr_t) GRAY16_CELL * at->planes[plane].pitch + size * at->x + i);
#endif
}

SURFACE_INLINE SURFACE_GLOBAL uint32_t *
gray16_cell_row (const SurfaceItem *at, int plane, int row)
{
  return (SURFACE_GLOBAL uint32_t *) surface_plane_row (
             &at->planes[plane], row) +
      GRAY16_CELLS_BEFORE;
}
