/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* gray16_find_stripes measures each column's or row's offset in one frame, and
 * gray16_destripe takes the offsets away. Either is a "line" here.
 *
 * A line is sampled in cells, each the mean of a few pixels along it. A cell is
 * compared with the pairs of cells that lie equally far to each side, so that a
 * slope counts for nothing. A pair that differs from it by more than the
 * threshold has some of the scene in it, and is left out: a pole changes no
 * column beside it. A line's offset is first the mean for its cells, and then
 * their mean with more weight where the scene is so plain that they agree. */

#pragma once

#include "kernels/ops/shared/limits.h"

#define GRAY16_MAX_LINES 16384

/* Cells in a line, and pixels in a cell. On the thermal samples, 64 cells of
 * all the pixels were no better, and 21 are one load for each of 256 lanes. */
#define GRAY16_STRIPE_CELLS 21
#define GRAY16_STRIPE_CELL 16

/* Pairs, whose weights fall linearly. They leave a quarter of random stripes.
 * More would leave less, but take more of the scene. */
#define GRAY16_STRIPE_PAIRS 12
#define GRAY16_STRIPE_WEIGHT \
  ((GRAY16_STRIPE_PAIRS + 1) * (GRAY16_STRIPE_PAIRS + 1))

/* Plainness is judged over this many lines to each side. */
#define GRAY16_STRIPE_NEAR 4

/* A group does a tile of lines, and looks at a margin on each side. */
#define GRAY16_STRIPE_TILE 64
#define GRAY16_STRIPE_MARGIN (GRAY16_STRIPE_PAIRS + GRAY16_STRIPE_NEAR)
#define GRAY16_STRIPE_SPAN (GRAY16_STRIPE_TILE + 2 * GRAY16_STRIPE_MARGIN)
#define GRAY16_STRIPE_AREA (GRAY16_STRIPE_CELLS * GRAY16_STRIPE_SPAN)

/* Lines that a lane takes at once from the frame, and from the tile, where a
 * GPU's lanes are quickest side by side. */
#define GRAY16_STRIPE_PIECE SURFACE_MIN (SURFACE_RUN, 32)
#ifdef SURFACE_VECTORS
#define GRAY16_STRIPE_VECTOR GRAY16_STRIPE_PIECE
#else
#define GRAY16_STRIPE_VECTOR 1
#endif

/* The estimated threshold is four standard deviations of a pixel, as the median
 * step between this many pairs of adjacent pixels gives them. */
#define GRAY16_STRIPE_PROBES 256
#define GRAY16_STRIPE_THRESHOLD_IN_STEPS 4.2f

#define GRAY16_STRIPE_NO_CELL (-1e9f)

typedef struct
{
  int16_t columns[GRAY16_MAX_LINES], rows[GRAY16_MAX_LINES];
} Gray16Stripes;

typedef struct
{
  Gray16Input input;
  int32_t width, height;
  int32_t column_groups; /* the groups after these do rows */
  uint32_t threshold; /* 0 estimates it */
} Gray16FindStripesParams;

/* The arrays have a row of GRAY16_STRIPE_SPAN lines for each cell. Steps go
 * through them as one row, which gives nonsense only in the margins. */
typedef struct
{
  float cells[GRAY16_STRIPE_AREA + 2 * GRAY16_STRIPE_MARGIN];
  union
  {
    uint32_t tallies[GRAY16_STRIPE_AREA + GRAY16_STRIPE_MARGIN];
    float sums[GRAY16_STRIPE_AREA];
  };
  float weights[GRAY16_STRIPE_AREA];
  float offsets[GRAY16_STRIPE_SPAN], threshold;
  SurfaceScan steps;
} Gray16StripeTile;

#define GRAY16_STRIPE_AT(tile, i) (tile)->cells[GRAY16_STRIPE_MARGIN + (i)]

/* OpenCL's division need not be rounded as the others' is. */
SURFACE_INLINE float
gray16_stripe_divide (float a, float b)
{
  float inverse = surface_bits_to_float (
      0x7ef311c7u - surface_float_to_bits (b));

  SURFACE_UNROLLED (i, 3)
    inverse *= 2 - b * inverse;
  return a * inverse;
}

SURFACE_INLINE float
gray16_stripe_abs (float value)
{
  return surface_bits_to_float (surface_float_to_bits (value) & 0x7fffffffu);
}

/* @value if @wanted, else 0, with no branch to keep a loop from vectorising. */
SURFACE_INLINE float
gray16_stripe_if (bool wanted, float value)
{
  return surface_bits_to_float (
      surface_float_to_bits (value) & (0u - (uint32_t) wanted));
}

/* A median by a histogram with 16 bins to the octave. */
SURFACE_INLINE void
gray16_stripe_estimate (const SurfaceItem *at,
    const Gray16FindStripesParams *params, bool is_rows,
    SURFACE_LOCAL Gray16StripeTile *tile)
{
  const uint32_t one = surface_float_to_bits (1);
  SURFACE_LOCAL SurfaceScan *steps = &tile->steps;

  SURFACE_LANES (i, SURFACE_SCAN_LENGTH)
    steps->values[i] = 0;
  SURFACE_LANES (i, 1)
    tile->threshold = 0;
  surface_barrier ();
  SURFACE_LANES (i, GRAY16_STRIPE_PROBES) {
    /* The golden ratio spreads them evenly. */
    const int x = (i * 40503 & 0xffff) * params->width >> 16,
              y = i * params->height / GRAY16_STRIPE_PROBES;
    const int a = gray16_decode (params->input, surface_fetch (at, 0, 2, x, y)),
              b = gray16_decode (params->input,
                  surface_fetch (at, 0, 2,
                      SURFACE_MIN (x + !is_rows, params->width - 1),
                      SURFACE_MIN (y + is_rows, params->height - 1)));
    const float step = gray16_stripe_abs ((float) (a - b)) + 0.5f;

    if (a != (int) params->input.invalid && b != (int) params->input.invalid)
      surface_atomic_add (
          &steps->values[(surface_float_to_bits (SURFACE_MAX (step, 1.0f)) -
                             one) >>
              19],
          1u);
  }
  surface_scan (steps);
  SURFACE_LANES (i, SURFACE_SCAN_LENGTH) {
    const uint32_t half_way = steps->sums[SURFACE_SCAN_LENGTH - 1] / 2;

    if (steps->sums[i] >= half_way && (i == 0 || steps->sums[i - 1] < half_way))
      tile->threshold = GRAY16_STRIPE_THRESHOLD_IN_STEPS *
          surface_bits_to_float (one + ((uint32_t) i << 19));
  }
}

/* Loads @words from @column of @row. The frame's last of each repeat. */
#define GRAY16_STRIPE_LOAD(words, at, params, column, row)       \
  do {                                                           \
    const int x_ = SURFACE_MIN (column, (params)->width - 1),    \
              y_ = SURFACE_MIN (row, (params)->height - 1),      \
              length_ = SURFACE_LENGTH (words);                  \
    SurfaceItem piece_ = *(at);                                  \
                                                                 \
    piece_.planes[0].data += 2 * x_;                             \
    piece_.x = 0;                                                \
    piece_.count = SURFACE_MIN ((params)->width - x_, length_) * \
        (SURFACE_RUN / length_);                                 \
    SURFACE_LOAD (words, &piece_, 0, y_);                        \
  } while (0)

/* Where @cell starts along a line of @length. */
SURFACE_INLINE int
gray16_stripe_place (int cell, int length)
{
  return cell * SURFACE_MAX (length - GRAY16_STRIPE_CELL, 0) /
      (GRAY16_STRIPE_CELLS - 1);
}

/* A reading, with a 1 above it to count it by. */
SURFACE_INLINE uint32_t
gray16_stripe_tally (Gray16Input input, uint16_t word)
{
  const uint32_t sample = gray16_decode_evenly (input, word);

  return sample == input.invalid ? 0 : sample + (1 << 24);
}

SURFACE_INLINE float
gray16_stripe_mean (uint32_t tally)
{
  const int32_t count = tally >> 24;

  return gray16_stripe_divide ((float) (int32_t) (tally & 0xffffff),
             (float) (count + (count == 0))) +
      gray16_stripe_if (count == 0, GRAY16_STRIPE_NO_CELL);
}

/* These two tally the cells of the lines from @first. */
SURFACE_INLINE void
gray16_stripe_sample_columns (const SurfaceItem *at,
    const Gray16FindStripesParams *params, Gray16Input input, int first,
    SURFACE_LOCAL Gray16StripeTile *tile)
{
  /* Those beyond the frame are left to gray16_stripe_reflect(). */
  const int skipped = SURFACE_MAX (-first, 0);

  SURFACE_LANES (piece, GRAY16_STRIPE_AREA / GRAY16_STRIPE_PIECE) {
    const int start = piece * GRAY16_STRIPE_PIECE,
              column = first + skipped + start % GRAY16_STRIPE_SPAN,
              x = column < params->width ? column : 0,
              y = gray16_stripe_place (
                  start / GRAY16_STRIPE_SPAN, params->height);
    uint16_t words[4][GRAY16_STRIPE_PIECE];
    uint32_t tallies[GRAY16_STRIPE_PIECE] = { 0 };

    SURFACE_ROLLED (part, GRAY16_STRIPE_CELL / 4) {
      SURFACE_UNROLLED (row, 4)
        GRAY16_STRIPE_LOAD (words[row], at, params, x, y + 4 * part + row);
      SURFACE_FOR (i, GRAY16_STRIPE_PIECE) {
        SURFACE_UNROLLED (row, 4)
          tallies[i] += gray16_stripe_tally (input, words[row][i]);
      }
    }
    SURFACE_FOR (i, GRAY16_STRIPE_PIECE)
      tile->tallies[skipped + start + i] = tallies[i];
  }
}

SURFACE_INLINE void
gray16_stripe_sample_rows (const SurfaceItem *at,
    const Gray16FindStripesParams *params, Gray16Input input, int first,
    SURFACE_LOCAL Gray16StripeTile *tile)
{
  SURFACE_LANES (i, GRAY16_STRIPE_AREA) {
    const int line = i / GRAY16_STRIPE_CELLS, cell = i % GRAY16_STRIPE_CELLS;
    /* Where loads are wide. */
    const int x = gray16_stripe_place (cell, params->width) & ~7,
              y = SURFACE_MAX (first + line, 0);
    uint32_t tally = 0;

#ifdef SURFACE_VECTORS
    uint16_t words[GRAY16_STRIPE_CELL];

    if (params->width >= GRAY16_STRIPE_CELL && y < params->height)
      memcpy (words, surface_plane_row (at->planes, y) + 2 * x, sizeof words);
    else
      GRAY16_STRIPE_LOAD (words, at, params, x, y);
    GRAY16_SHORT_FOR (j, GRAY16_STRIPE_CELL)
      tally += gray16_stripe_tally (input, words[j]);
#else
    uint16_t words[2][GRAY16_STRIPE_CELL / 2];

    SURFACE_UNROLLED (part, 2)
      GRAY16_STRIPE_LOAD (
          words[part], at, params, x + part * GRAY16_STRIPE_CELL / 2, y);
    SURFACE_FOR (j, GRAY16_STRIPE_CELL / 2)
      tally += gray16_stripe_tally (input, words[0][j]) +
          gray16_stripe_tally (input, words[1][j]);
#endif
    tile->tallies[cell * GRAY16_STRIPE_SPAN + line] = tally;
  }
}

SURFACE_INLINE void
gray16_stripe_sample (const SurfaceItem *at,
    const Gray16FindStripesParams *params, Gray16Input input, bool is_rows,
    int first, SURFACE_LOCAL Gray16StripeTile *tile)
{
  if (is_rows)
    gray16_stripe_sample_rows (at, params, input, first, tile);
  else
    gray16_stripe_sample_columns (at, params, input, first, tile);
}

/* The frame's edges are mirrors. */
SURFACE_INLINE void
gray16_stripe_reflect (
    int first, int n_lines, SURFACE_LOCAL Gray16StripeTile *tile)
{
  SURFACE_LANES (i, GRAY16_STRIPE_CELLS * GRAY16_STRIPE_MARGIN) {
    const int start = i / GRAY16_STRIPE_MARGIN * GRAY16_STRIPE_SPAN - first,
              beyond = i % GRAY16_STRIPE_MARGIN + 1, last = n_lines - 1,
              within = SURFACE_MIN (beyond, last);

    if (first < 0)
      GRAY16_STRIPE_AT (tile, start - beyond) = GRAY16_STRIPE_AT (
          tile, start + within);
    if (last + beyond < first + GRAY16_STRIPE_SPAN)
      GRAY16_STRIPE_AT (tile, start + last + beyond) = GRAY16_STRIPE_AT (
          tile, start + last - within);
  }
}

SURFACE_INLINE void
gray16_stripe_compare (SURFACE_LOCAL Gray16StripeTile *tile)
{
  const float limit = 2 * tile->threshold;

  SURFACE_LANES (i, GRAY16_STRIPE_AREA) {
    const float twice = 2 * GRAY16_STRIPE_AT (tile, i);
    const bool exists = twice > GRAY16_STRIPE_NO_CELL;
    float sum = 0, weight = GRAY16_STRIPE_PAIRS + 1;

    SURFACE_UNROLLED (pair, GRAY16_STRIPE_PAIRS) {
      const float difference = twice - GRAY16_STRIPE_AT (tile, i - pair - 1) -
          GRAY16_STRIPE_AT (tile, i + pair + 1);
      const float share = gray16_stripe_if (
          gray16_stripe_abs (difference) < limit,
          (float) (2 * (GRAY16_STRIPE_PAIRS - pair)));

      sum += share * difference;
      weight += share;
    }
    tile->sums[i] = gray16_stripe_if (exists, sum * 0.5f);
    tile->weights[i] = gray16_stripe_if (exists, weight);
  }
}

SURFACE_INLINE void
gray16_stripe_average (SURFACE_LOCAL Gray16StripeTile *tile)
{
  surface_barrier ();
  SURFACE_LANES (line, GRAY16_STRIPE_SPAN) {
    float sum = 0, weight = 1e-20f;

    SURFACE_UNROLLED (third, 3) {
      SURFACE_UNROLLED (j, GRAY16_STRIPE_CELLS / 3) {
        const int i = (3 * j + third) * GRAY16_STRIPE_SPAN + line;

        sum += tile->sums[i];
        weight += tile->weights[i];
      }
    }
    tile->offsets[line] = gray16_stripe_divide (sum, weight);
  }
  surface_barrier ();
}

/* Weighs each cell by about 1 / doubt², where doubt is how far those near it
 * are from their lines' offsets, and how many pairs they lost. */
SURFACE_INLINE void
gray16_stripe_weigh (SURFACE_LOCAL Gray16StripeTile *tile)
{
  const float loss = tile->threshold * 0.25f;

  SURFACE_LANES (piece, GRAY16_STRIPE_AREA / GRAY16_STRIPE_VECTOR) {
    const int start = piece * GRAY16_STRIPE_VECTOR;

    SURFACE_FOR (j, GRAY16_STRIPE_VECTOR) {
      const int i = start + j, line = start % GRAY16_STRIPE_SPAN + j;

      GRAY16_STRIPE_AT (tile, i) = gray16_stripe_abs (tile->sums[i] -
                                       tile->offsets[line] * tile->weights[i]) +
          loss * (GRAY16_STRIPE_WEIGHT - tile->weights[i]);
    }
  }
  surface_barrier ();
  SURFACE_LANES (i, GRAY16_STRIPE_AREA) {
    /* No cell is trusted to better than 0.3 counts. */
    float doubt = 0.3f * GRAY16_STRIPE_WEIGHT * (2 * GRAY16_STRIPE_NEAR + 1),
          trust;

    SURFACE_UNROLLED (j, 2 * GRAY16_STRIPE_NEAR + 1)
      doubt += GRAY16_STRIPE_AT (tile, i + j - GRAY16_STRIPE_NEAR);
    trust = surface_bits_to_float (
        3 * surface_float_to_bits (1024) - 2 * surface_float_to_bits (doubt));
    tile->sums[i] *= trust;
    tile->weights[i] *= trust;
  }
}

SURFACE_INLINE void
gray16_find_stripes (const SurfaceItem *at,
    const Gray16FindStripesParams *params, SURFACE_LOCAL Gray16StripeTile *tile)
{
  SURFACE_GLOBAL Gray16Stripes *stripes = SURFACE_AS (Gray16Stripes, at, 1);
  const bool is_rows = at->group >= params->column_groups;
  const int start = (at->group - is_rows * params->column_groups) *
      GRAY16_STRIPE_TILE,
            n_lines = is_rows ? params->height : params->width,
            first = start - GRAY16_STRIPE_MARGIN;

#ifdef SURFACE_VECTORS
  /* Groups follow each other in one tile, which keeps the estimate. */
  if (start == 0)
#endif
    gray16_stripe_estimate (at, params, is_rows, tile);
  /* With nothing to test, a cell is a plain sum. */
  if (!params->input.swap && params->input.invalid == GRAY16_NO_SAMPLE)
    gray16_stripe_sample (at, params,
        (Gray16Input){ 0, params->input.flip, GRAY16_NO_SAMPLE }, is_rows,
        first, tile);
  else
    gray16_stripe_sample (at, params, params->input, is_rows, first, tile);
  surface_barrier ();

  SURFACE_LANES (i, GRAY16_STRIPE_AREA)
    GRAY16_STRIPE_AT (tile, i) = gray16_stripe_mean (tile->tallies[i]);
  SURFACE_LANES (i, GRAY16_STRIPE_MARGIN) {
    GRAY16_STRIPE_AT (tile, -1 - i) = 0;
    GRAY16_STRIPE_AT (tile, GRAY16_STRIPE_AREA + i) = 0;
    if (i == 0 && params->threshold)
      tile->threshold = (float) params->threshold;
  }
  surface_barrier ();
  gray16_stripe_reflect (first, n_lines, tile);
  surface_barrier ();
  gray16_stripe_compare (tile);
  gray16_stripe_average (tile);
  gray16_stripe_weigh (tile);
  gray16_stripe_average (tile);

  SURFACE_LANES (i, SURFACE_MIN (GRAY16_STRIPE_TILE, n_lines - start)) {
    const int offset = (int) (tile->offsets[GRAY16_STRIPE_MARGIN + i] +
                           (GRAY16_N_SAMPLES + 0.5f)) -
        GRAY16_N_SAMPLES;

    (is_rows ? stripes->rows : stripes->columns)[start + i] = SURFACE_CLAMP (
        offset, -32767, 32767);
  }
  /* Without it, PoCL 3.1 lets every lane into that loop. */
  surface_barrier ();
}

SURFACE_GROUP_OP (gray16_find_stripes, Gray16FindStripesParams,
    Gray16StripeTile, SURFACE_IMAGE (READ, 2),
    SURFACE_TABLE (UPDATE, sizeof (Gray16Stripes)));

typedef struct
{
  Gray16Limits limits;
  uint32_t columns, rows; /* whether to */
} Gray16DestripeParams;

SURFACE_INLINE void
gray16_destripe (const SurfaceItem *at, const Gray16DestripeParams *params)
{
  const int32_t low = params->limits.low, high = params->limits.high,
                row = params->rows ?
      SURFACE_AS (Gray16Stripes, at, 1)->rows[at->y] :
      0;
  const uint16_t by_columns = params->columns ? 0xffff : 0;
  uint16_t samples[SURFACE_RUN], columns[SURFACE_RUN], results[SURFACE_RUN];

  SURFACE_LOAD (samples, at, 0, at->y);
  SURFACE_LOAD (columns, at, 1, 0);
  gray16_decode_run (params->limits.input, samples);
  SURFACE_EACH (i) {
    const int32_t result = SURFACE_MAX (
        samples[i] - (int16_t) (columns[i] & by_columns) - row, low);

    results[i] = SURFACE_MIN (result, high);
  }
  gray16_keep_holes (params->limits, results, samples);
  gray16_encode_samples (params->limits.input, results);
  SURFACE_STORE (at, 2, at->y, results);
}

SURFACE_MAP_OP (gray16_destripe, Gray16DestripeParams, 1,
    SURFACE_IMAGE (READ, 2), SURFACE_TABLE (READ, sizeof (Gray16Stripes)),
    SURFACE_IMAGE (WRITE, 2));
