/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The first step of mode=detail: each cell's mean and extent. The launch has
 * rows beyond the frame, whose items pick samples for the curve. */

#pragma once

#include "kernels/ops/shared/detail.h"

typedef struct
{
  Gray16Input input;
  int32_t height; /* of the frame */
  Gray16Region region;
} Gray16CellsParams;

#define GRAY16_CELLS_LAUNCH_HEIGHT(width, height) \
  (GRAY16_CELL *                                  \
      (GRAY16_COUNT_CELLS (height) + (GRAY16_N_PICKS - 1) / (width) + 1))

SURFACE_INLINE void
gray16_cells_pick (
    const SurfaceItem *at, const Gray16CellsParams *params, uint32_t first)
{
  const Gray16Region region = params->region;
  SURFACE_GLOBAL uint16_t *picks = SURFACE_AS (uint16_t, at, 3) + first;
  const int count = SURFACE_MIN (at->count, GRAY16_N_PICKS - (int) first);
  uint16_t x[SURFACE_RUN], y[SURFACE_RUN], words[SURFACE_RUN];

  SURFACE_EACH (i) {
    const uint32_t pick = (first + i) % GRAY16_N_PICKS;

    x[i] = region.x + gray16_scatter (pick, region.width);
    y[i] = region.y + (pick * region.height >> GRAY16_PICK_BITS);
  }
  gray16_pick (words, at, params->input, x, y);
  SURFACE_EACH (i) {
    if (i < count)
      picks[i] = words[i];
  }
}

/* A GPU has no registers for a whole cell. */
#ifdef SURFACE_VECTORS
#define GRAY16_CELL_ROWS GRAY16_CELL
#else
#define GRAY16_CELL_ROWS (GRAY16_CELL / 2)
#endif

/* Each of a run's columns of one row of cells. */
typedef struct
{
  Gray16Word least[SURFACE_RUN], greatest[SURFACE_RUN];
  uint32_t sums[SURFACE_RUN]; /* and from bit 24, the count of invalid ones */
} Gray16Columns;

SURFACE_INLINE void
gray16_cells_sum_columns (Gray16Columns *columns, uint16_t invalid,
    uint16_t has_invalid, uint16_t samples[GRAY16_CELL_ROWS][SURFACE_RUN])
{
  SURFACE_EACH (i) {
    Gray16Word least = columns->least[i], greatest = columns->greatest[i],
               missing = 0;
    uint32_t sum = columns->sums[i];

    SURFACE_UNROLLED (r, GRAY16_CELL_ROWS) {
      const Gray16Word mask = samples[r][i] == invalid ? has_invalid : 0;
      const Gray16Word high = samples[r][i] | mask, low = samples[r][i] & ~mask;

      least = SURFACE_MIN (least, high);
      greatest = SURFACE_MAX (greatest, low);
      sum += low;
      missing += mask & 1;
    }
    columns->least[i] = least;
    columns->greatest[i] = greatest;
    columns->sums[i] = sum + ((uint32_t) missing << 24);
  }
}

SURFACE_INLINE void
gray16_cells_add_rows (const SurfaceItem *at, const Gray16CellsParams *params,
    int top, Gray16Columns *columns)
{
  uint16_t samples[GRAY16_CELL_ROWS][SURFACE_RUN];

  SURFACE_FOR (r, GRAY16_CELL_ROWS) {
    const int y = SURFACE_MIN (top + r, params->height - 1);

    gray16_look_below (at, 0, 2, y);
    SURFACE_LOAD (samples[r], at, 0, y);
  }
  SURFACE_FOR (r, GRAY16_CELL_ROWS)
    gray16_decode_run (params->input, samples[r]);
  if (params->input.invalid == GRAY16_NO_SAMPLE)
    gray16_cells_sum_columns (columns, 0, 0, samples);
  else
    gray16_cells_sum_columns (columns, params->input.invalid, 0xffff, samples);
}

SURFACE_INLINE void
gray16_cells (const SurfaceItem *at, const Gray16CellsParams *params)
{
  const int row = at->y / GRAY16_CELL, first = at->x / GRAY16_CELL,
            beyond = row - GRAY16_COUNT_CELLS (params->height),
            count = GRAY16_COUNT_CELLS (at->count);
  const uint32_t area = GRAY16_CELL * GRAY16_CELL;
  uint32_t sums[GRAY16_RUN_CELLS], found[GRAY16_RUN_CELLS];
  SURFACE_GLOBAL uint32_t *means, *extents;
  Gray16Columns columns;

  if (beyond >= 0) {
    gray16_cells_pick (at, params, beyond * at->width + at->x);
    return;
  }

  SURFACE_EACH (i)
    columns.least[i] = 0xffff, columns.greatest[i] = 0, columns.sums[i] = 0;
  SURFACE_ROLLED (part, GRAY16_CELL / GRAY16_CELL_ROWS)
    gray16_cells_add_rows (
        at, params, at->y + part * GRAY16_CELL_ROWS, &columns);

  SURFACE_FOR (c, GRAY16_RUN_CELLS) {
    Gray16Word least = 0xffff, greatest = 0;

    sums[c] = 0;
    SURFACE_UNROLLED (i, GRAY16_CELL) {
      least = SURFACE_MIN (least, columns.least[c * GRAY16_CELL + i]);
      greatest = SURFACE_MAX (greatest, columns.greatest[c * GRAY16_CELL + i]);
      sums[c] += columns.sums[c * GRAY16_CELL + i];
    }
    found[c] = least > greatest ? GRAY16_EMPTY_CELL :
                                  least | (uint32_t) greatest << 16;
  }

  means = gray16_cell_row (at, 1, row) + first;
  extents = gray16_cell_row (at, 2, row) + first;
  SURFACE_FOR (c, GRAY16_RUN_CELLS) {
    const uint32_t valid = SURFACE_MAX (area - (sums[c] >> 24), 1u);

    if (c < count) {
      means[c] = valid == area ? (sums[c] + area / 2) / area :
                                 ((sums[c] & 0xffffff) + valid / 2) / valid;
      extents[c] = found[c];
    }
  }
  if (at->x == 0)
    extents[-1] = extents[0];
  if (at->x + at->count == at->width)
    extents[count] = extents[count - 1];
}

#ifdef SURFACE_VECTORS
SURFACE_OVERRIDE (gray16_cells, Gray16CellsParams)
{
  const Gray16CellsParams copy = *params;

  /* Eight rows are places enough to read in at once. */
  for (int row = slice->first; row < slice->end; row++) {
    at.y = row * GRAY16_CELL;
    for (at.x = 0; at.x < at.width; at.x += SURFACE_RUN) {
      at.count = SURFACE_MIN (at.width - at.x, SURFACE_RUN);
      gray16_cells (&at, &copy);
    }
  }
  return true;
}
#endif

SURFACE_MAP_OP (gray16_cells, Gray16CellsParams, GRAY16_CELL,
    SURFACE_IMAGE (READ, 2), SURFACE_IMAGE (WRITE, 1), SURFACE_IMAGE (WRITE, 1),
    SURFACE_TABLE (WRITE, 2 * GRAY16_N_PICKS));
