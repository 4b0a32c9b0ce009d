/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The last step of mode=detail. A pixel's detail is how far it lies from the
 * local mean, times a weight; the rest is its base. Both the mean and the
 * weight run straight from one cell's middle to the next.
 *
 * A cell's weight falls to 0 as the 3 by 3 cells around it come to hold an
 * edge. They include every cell that the mean is made of where that weight
 * counts, so nothing from across an edge leaks in, and there is no halo. */

#pragma once

#include "kernels/ops/shared/detail.h"

enum
{
  GRAY16_DETAIL_SRC,
  GRAY16_DETAIL_MEANS,
  GRAY16_DETAIL_EXTENTS,
  GRAY16_DETAIL_CURVE,
  GRAY16_DETAIL_DST
};

/* An item lies between two rows of cells' middles. With a whole cell for each,
 * a small frame takes an H100 5 us longer. */
#define GRAY16_DETAIL_ROWS (GRAY16_CELL / 2)

/* The run's cells, and one more on each side. */
#define GRAY16_NEAR_CELLS (GRAY16_RUN_CELLS + 2)

typedef struct
{
  Gray16Word means[SURFACE_RUN], weights[SURFACE_RUN];
} Gray16DetailRow;

/* How far pixel @i of a row or a column lies from the last middle of a cell
 * towards the next. */
SURFACE_INLINE int16_t
gray16_cell_share (uint16_t i)
{
  return (int16_t) ((2 * i + GRAY16_CELL + 1) * (16384 / GRAY16_CELL) & 0x7fff);
}

/* Beyond the frame the means go straight on, or a slope would have a rim. */
SURFACE_INLINE Gray16Word
gray16_mean_beyond (Gray16Word last, Gray16Word before)
{
  return SURFACE_CLAMP (2 * last - before, 0, 0xffff);
}

SURFACE_INLINE void
gray16_weigh_cells (const SurfaceItem *at, int row, Gray16Word *weights)
{
  const int last = GRAY16_COUNT_CELLS (at->height) - 1;
  SURFACE_GLOBAL const Gray16ToneCurve *curve = SURFACE_AS (
      Gray16ToneCurve, at, GRAY16_DETAIL_CURVE);
  const uint32_t edge = curve->edge, scale = curve->per_edge;
  uint32_t least[GRAY16_NEAR_CELLS + 2], greatest[GRAY16_NEAR_CELLS + 2];
  SURFACE_GLOBAL const uint32_t *rows[3];

  SURFACE_UNROLLED (r, 3)
    rows[r] = gray16_cell_row (at, GRAY16_DETAIL_EXTENTS,
                  SURFACE_CLAMP (row + r - 1, 0, last)) +
        at->x / GRAY16_CELL - 2;
  SURFACE_FOR (c, GRAY16_NEAR_CELLS + 2) {
    const uint32_t a = rows[0][c], b = rows[1][c], d = rows[2][c];

    least[c] = SURFACE_MIN (SURFACE_MIN (a << 16, b << 16), d << 16) >> 16;
    greatest[c] = SURFACE_MAX (SURFACE_MAX (a, b), d) >> 16;
  }
  SURFACE_FOR (c, GRAY16_NEAR_CELLS) {
    const uint32_t range =
        SURFACE_MAX (
            SURFACE_MAX (greatest[c], greatest[c + 1]), greatest[c + 2]) -
        SURFACE_MIN (SURFACE_MIN (least[c], least[c + 1]), least[c + 2]);
    const uint32_t share = SURFACE_MIN (range, edge) * scale >> 15,
                   rest = 32768 - (share * share >> 15);

    weights[c] = (rest * rest - rest) >> 15;
  }
}

SURFACE_INLINE void
gray16_spread_cells (Gray16Word *run, const Gray16Word *cells)
{
  Gray16Word wide[GRAY16_NEAR_CELLS * GRAY16_CELL];
  int16_t shares[SURFACE_RUN];

  SURFACE_EACH (i)
    shares[i] = gray16_cell_share (i);
  GRAY16_HIDE_SHARES (shares);
  SURFACE_FOR (c, GRAY16_NEAR_CELLS) {
    SURFACE_UNROLLED (i, GRAY16_CELL)
      wide[c * GRAY16_CELL + i] = cells[c];
  }
  SURFACE_EACH (i)
    run[i] = gray16_between (
        wide[i + GRAY16_CELL / 2], wide[i + 3 * GRAY16_CELL / 2], shares[i]);
}

/* The means and weights at the height of the middles of a row of cells. */
SURFACE_INLINE void
gray16_detail_row (const SurfaceItem *at, int row, Gray16DetailRow *result)
{
  const int last = GRAY16_COUNT_CELLS (at->height) - 1,
            inside = SURFACE_CLAMP (row, 0, last), first = at->x / GRAY16_CELL,
            count = GRAY16_COUNT_CELLS (at->count);
  const bool is_lone = at->width <= GRAY16_CELL;
  SURFACE_GLOBAL const uint32_t *from =
      gray16_cell_row (at, GRAY16_DETAIL_MEANS, inside) + first - 1;
  Gray16Word means[GRAY16_NEAR_CELLS], weights[GRAY16_NEAR_CELLS];

  gray16_weigh_cells (at, inside, weights);
  SURFACE_FOR (c, GRAY16_NEAR_CELLS)
    means[c] = (uint16_t) from[c];
  if (row != inside) {
    from = gray16_cell_row (at, GRAY16_DETAIL_MEANS,
               SURFACE_CLAMP (2 * inside - row, 0, last)) +
        first - 1;
    SURFACE_FOR (c, GRAY16_NEAR_CELLS)
      means[c] = gray16_mean_beyond (means[c], (uint16_t) from[c]);
  }

  if (at->x == 0) {
    means[0] = gray16_mean_beyond (means[1], is_lone ? means[1] : means[2]);
    weights[0] = weights[1];
  }
  if (at->x + at->count == at->width) {
    const int end = SURFACE_MIN (SURFACE_MAX (count, 1), GRAY16_RUN_CELLS);

    means[end + 1] = gray16_mean_beyond (means[end], means[end - 1]);
    weights[end + 1] = weights[end];
  }

  gray16_spread_cells (result->means, means);
  gray16_spread_cells (result->weights, weights);
}

SURFACE_INLINE void
gray16_detail_draw (const SurfaceItem *at, const Gray16ToneParams *params,
    int y, uint16_t *samples, const Gray16DetailRow *upper,
    const Gray16DetailRow *lower)
{
  SURFACE_GLOBAL const Gray16ToneCurve *curve = SURFACE_AS (
      Gray16ToneCurve, at, GRAY16_DETAIL_CURVE);
  const Gray16Word from = curve->from, to = curve->to;
  Gray16Short share = gray16_cell_share (y);
  uint16_t bases[SURFACE_RUN], tones[SURFACE_RUN];
  uint32_t entries[SURFACE_RUN];
  Gray16Short details[SURFACE_RUN];

  GRAY16_HIDE_SHARES (share);
  gray16_decode_run (params->input, samples);
  SURFACE_EACH (i) {
    const Gray16Word mean = gray16_between (
                         upper->means[i], lower->means[i], share),
                     weight = gray16_between (
                         upper->weights[i], lower->weights[i], share);
    const Gray16Short detail = gray16_part (
        (Gray16Short) (samples[i] - mean), (Gray16Short) weight);
    const Gray16Word base = samples[i] - detail,
                     above = SURFACE_MAX (base, from);

    details[i] = detail;
    bases[i] = SURFACE_MIN (above, to);
  }
  SURFACE_LOOK_UP (entries, curve->entries, bases);

  /* Past 3/4 of the way to black or white, detail has 1/16 of its gain. */
  SURFACE_EACH (i) {
    const int32_t tone = (int32_t) (entries[i] & 0xffff),
                  added =
                      (int32_t) ((uint32_t) details[i] * (entries[i] >> 16)) >>
        GRAY16_GAIN_BITS;
    const int32_t dark = (tone >> 2) + (added >> 4),
                  soft = SURFACE_CLAMP (
                      tone + added, dark, dark + GRAY16_WHITE * 3 / 4);

    tones[i] = SURFACE_CLAMP (soft, 0, GRAY16_WHITE);
  }
  gray16_store_tones (at, params, GRAY16_DETAIL_DST, y, tones, samples);
}

/* The run in each row from the item's to before @end. */
SURFACE_INLINE void
gray16_detail_strip (
    const SurfaceItem *at, const Gray16ToneParams *params, int end)
{
  Gray16DetailRow upper, lower = { { 0 } };
  uint16_t samples[SURFACE_RUN];

  for (int row = (at->y + GRAY16_CELL / 2) / GRAY16_CELL - 1;
       row * GRAY16_CELL - GRAY16_CELL / 2 < end; row++) {
    const int middle = row * GRAY16_CELL + GRAY16_CELL / 2;

    upper = lower;
    gray16_detail_row (at, row, &lower);
    for (int y = SURFACE_MAX (middle - GRAY16_CELL, at->y);
         y < SURFACE_MIN (middle, end); y++) {
      gray16_look_below (at, GRAY16_DETAIL_SRC, 2, y);
      gray16_look_below (at, GRAY16_DETAIL_DST, params->is_deep ? 2 : 1, y);
      SURFACE_LOAD (samples, at, GRAY16_DETAIL_SRC, y);
      gray16_detail_draw (at, params, y, samples, &upper, &lower);
    }
  }
}

SURFACE_INLINE void
gray16_detail (const SurfaceItem *at, const Gray16ToneParams *params)
{
  gray16_detail_strip (
      at, params, SURFACE_MIN (at->y + GRAY16_DETAIL_ROWS, at->height));
}

#ifdef SURFACE_VECTORS
/* In a taller strip, each row of cells serves the pixels on both sides. */
SURFACE_OVERRIDE (gray16_detail, Gray16ToneParams)
{
  const Gray16ToneParams copy = *params;
  const int tall = 8 * GRAY16_CELL,
            end = SURFACE_MIN (slice->end * GRAY16_DETAIL_ROWS, at.height);

  for (at.y = slice->first * GRAY16_DETAIL_ROWS; at.y < end; at.y += tall) {
    for (at.x = 0; at.x < at.width; at.x += SURFACE_RUN) {
      at.count = SURFACE_MIN (at.width - at.x, SURFACE_RUN);
      gray16_detail_strip (&at, &copy, SURFACE_MIN (at.y + tall, end));
    }
  }
  return true;
}
#endif

SURFACE_RESIDENT_GROUPS (gray16_detail, 3);
SURFACE_MAP_OP (gray16_detail, Gray16ToneParams, GRAY16_DETAIL_ROWS,
    SURFACE_IMAGE (READ, 2), SURFACE_IMAGE (READ, 1), SURFACE_IMAGE (READ, 1),
    SURFACE_TABLE (READ, sizeof (Gray16ToneCurve)), SURFACE_IMAGE (WRITE, 2));
