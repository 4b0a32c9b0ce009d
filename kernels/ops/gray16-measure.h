/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Exact statistics of some tiles of a frame, a group for each. The host adds up
 * the tiles, so groups share nothing, and one launch serves every region.
 *
 * Planes: the frame, the tiles, and a Gray16Tally for each. */

#pragma once

#include "kernels/ops/shared/samples.h"

/* So that a tile's sum, and a sample with its place, fit in 32 bits. */
#define GRAY16_MAX_TILE_PIXELS 65536

#ifdef SURFACE_LANE_ID
#define GRAY16_MEASURE_LANES SURFACE_N_LANES
#else
#define GRAY16_MEASURE_LANES 1
#endif

typedef struct
{
  uint16_t x, y, width, height;
} Gray16Tile;

typedef struct
{
  Gray16Input input;
  int32_t frame_width;
  /* With no plane of tiles, they are this area's bands of so many rows. */
  Gray16Tile area;
  int32_t rows;
} Gray16MeasureParams;

enum
{
  GRAY16_TALLY_COUNT,
  GRAY16_TALLY_SUM,
  GRAY16_TALLY_SQUARES_LOW, /* the sum of squares is HIGH * 2^24 + LOW */
  GRAY16_TALLY_SQUARES_HIGH,
  /* The first extreme in raster order, as sample << 16 | 0xffff - its index in
   * the tile. The least sample is inverted, so that the greater word wins. */
  GRAY16_TALLY_LEAST,
  GRAY16_TALLY_GREATEST,
  GRAY16_TALLY_WORDS = 8
};

typedef struct
{
  uint32_t words[GRAY16_TALLY_WORDS];
} Gray16Tally;

/* Here the extremes have the index of their run. */
typedef struct
{
  uint32_t count, sum, least, greatest;
  uint64_t squares;
} Gray16Sums;

SURFACE_INLINE void
gray16_measure_add (Gray16Sums *sums, uint32_t count, uint32_t sum,
    uint64_t squares, uint32_t least, uint32_t greatest, uint32_t least_index,
    uint32_t greatest_index)
{
  if (count > 0) {
    sums->count += count, sums->sum += sum, sums->squares += squares;
    sums->least = SURFACE_MAX (sums->least, ~(least << 16 | least_index));
    sums->greatest = SURFACE_MAX (
        sums->greatest, greatest << 16 | (0xffff - greatest_index));
  }
}

/* Adds the samples from @first to before @end. */
SURFACE_INLINE void
gray16_measure_samples (Gray16Sums *sums, uint16_t *samples, Gray16Input input,
    int first, int end, uint32_t index)
{
  uint16_t least = 0xffff, greatest = 0, count = SURFACE_RUN;
  uint64_t squares = 0;
  uint32_t sum = 0;

  gray16_decode_run (input, samples);
  if (first > 0 || end < SURFACE_RUN || input.invalid != GRAY16_NO_SAMPLE) {
    const uint16_t invalid = input.invalid, from = first, length = end - first,
                   has_invalid = input.invalid == GRAY16_NO_SAMPLE ? 0 : 0xffff;

    SURFACE_EACH (i) {
      const uint16_t out = (samples[i] == invalid ? has_invalid : 0) |
          ((uint16_t) (i - from) < length ? 0 : 0xffff),
                     high = samples[i] | out;

      count -= out & 1;
      least = SURFACE_MIN (least, high);
      samples[i] &= ~out;
    }
  } else {
    SURFACE_EACH (i)
      least = SURFACE_MIN (least, samples[i]);
  }
  SURFACE_EACH (i) {
    greatest = SURFACE_MAX (greatest, samples[i]);
    sum += samples[i];
    squares += (uint64_t) samples[i] * samples[i];
  }
  gray16_measure_add (sums, count, sum, squares, least, greatest, index, index);
}

#if __CUDA_ARCH__ >= 900
/* These GPUs work on two samples in one instruction. */

/* The loads that a lane has in flight. */
#define GRAY16_MEASURE_LOADS 4

SURFACE_INLINE void
gray16_measure_pairs (Gray16Sums *sums, uint4 run, Gray16Input input,
    bool has_invalid, uint32_t index)
{
  const uint32_t words[] = { run.x, run.y, run.z, run.w }, ones = 0x10001;
  uint32_t least = ~0u, greatest = 0, counts = 0, sum = 0, lows = 0, highs = 0;

  SURFACE_FOR (i, 4) {
    const uint32_t pair = words[i] ^ input.flip * ones,
                   valid = has_invalid ?
        __vminu2 (pair ^ input.invalid * ones, ones) :
        ones,
                   kept = pair & valid * 0xffff,
                   bytes = __byte_perm (kept, 0, 0x3120);

    counts += valid;
    least = __vminu2 (least, pair | ~(valid * 0xffff));
    greatest = __vmaxu2 (greatest, kept);
    sum = __dp2a_lo (kept, 0x101u, sum);
    lows = __dp2a_lo (kept, bytes, lows);
    highs = __dp2a_hi (kept, bytes, highs);
  }
  gray16_measure_add (sums, counts * ones >> 16, sum,
      (uint64_t) highs * 256 + lows, min (least, least << 16) >> 16,
      max (greatest, greatest << 16) >> 16, index, index);
}

/* For a tile of whole, aligned runs. */
SURFACE_INLINE void
gray16_measure_aligned (Gray16Sums *sums, const uint4 *corner, int pitch,
    Gray16Input input, bool has_invalid, uint32_t n_runs, uint32_t across,
    uint32_t lane)
{
  uint32_t column = lane % across, place = lane / across * pitch + column;

  for (uint32_t index = lane; index < n_runs;
       index += GRAY16_MEASURE_LOADS * GRAY16_MEASURE_LANES) {
    uint4 runs[GRAY16_MEASURE_LOADS];

    SURFACE_FOR (k, GRAY16_MEASURE_LOADS) {
      runs[k] = corner[index + k * GRAY16_MEASURE_LANES < n_runs ? place : 0];
      place += GRAY16_MEASURE_LANES / across * pitch +
          GRAY16_MEASURE_LANES % across;
      column += GRAY16_MEASURE_LANES % across;
      if (column >= across)
        column -= across, place += pitch - across;
    }
    SURFACE_FOR (k, GRAY16_MEASURE_LOADS) {
      if (index + k * GRAY16_MEASURE_LANES < n_runs)
        gray16_measure_pairs (sums, runs[k], input, has_invalid,
            index + k * GRAY16_MEASURE_LANES);
    }
  }
}
#endif

/* Runs start at multiples of their length, so that loads are aligned. */
SURFACE_INLINE void
gray16_measure_lane (Gray16Sums *sums, const SurfaceItem *at,
    const Gray16MeasureParams *params, Gray16Tile tile, uint32_t across,
    uint32_t lane)
{
  const uint32_t n_runs = across * tile.height,
                 left = tile.x / SURFACE_RUN * SURFACE_RUN;
  uint32_t row = lane / across, column = lane % across;
  SurfaceItem run = *at;

#if __CUDA_ARCH__ >= 900
  const uint4 *corner = (uint4 *) surface_plane_row (&at->planes[0], tile.y) +
      left / SURFACE_RUN;
  const int pitch = at->planes[0].pitch;

  if (!params->input.swap &&
      ((size_t) corner | pitch | 2 * (tile.x | tile.width)) % 16 == 0) {
    if (params->input.invalid == GRAY16_NO_SAMPLE)
      gray16_measure_aligned (
          sums, corner, pitch / 16, params->input, false, n_runs, across, lane);
    else
      gray16_measure_aligned (
          sums, corner, pitch / 16, params->input, true, n_runs, across, lane);
    return;
  }
#endif

  for (uint32_t index = lane; index < n_runs; index += GRAY16_MEASURE_LANES) {
    uint16_t samples[SURFACE_RUN];

    run.x = left + column * SURFACE_RUN;
    run.count = SURFACE_MIN (params->frame_width - run.x, SURFACE_RUN);
    SURFACE_LOAD (samples, &run, 0, tile.y + row);
    gray16_measure_samples (sums, samples, params->input,
        SURFACE_MAX (tile.x - run.x, 0),
        SURFACE_MIN (tile.x + tile.width - run.x, SURFACE_RUN), index);

    row += GRAY16_MEASURE_LANES / across,
        column += GRAY16_MEASURE_LANES % across;
    if (column >= across)
      row++, column -= across;
  }
}

/* Gives an extreme the index of its pixel, for that of its run. */
SURFACE_INLINE uint32_t
gray16_measure_locate (const SurfaceItem *at, const Gray16MeasureParams *params,
    Gray16Tile tile, uint32_t across, uint32_t word, uint16_t sample)
{
  const uint32_t index = ~word & 0xffff, row = index / across;
  uint16_t samples[SURFACE_RUN];
  SurfaceItem run = *at;
  int found = SURFACE_RUN;

  run.x = (tile.x / SURFACE_RUN + index % across) * SURFACE_RUN;
  run.count = SURFACE_MIN (params->frame_width - run.x, SURFACE_RUN);
  SURFACE_LOAD (samples, &run, 0, tile.y + row);
  gray16_decode_run (params->input, samples);
  SURFACE_EACH (i) {
    const int place = samples[i] == sample && run.x + i >= tile.x ? i :
                                                                    SURFACE_RUN;

    found = SURFACE_MIN (found, place);
  }
  return (word | 0xffff) - (row * tile.width + run.x + found - tile.x);
}

SURFACE_INLINE Gray16Tile
gray16_measure_find_tile (
    const SurfaceItem *at, const Gray16MeasureParams *params)
{
  Gray16Tile tile = params->area;

  if (at->planes[1].data)
    return SURFACE_AS (Gray16Tile, at, 1)[at->group];

  tile.y += at->group * params->rows;
  tile.height = SURFACE_MIN (
      tile.height - at->group * params->rows, params->rows);
  return tile;
}

SURFACE_INLINE void
gray16_measure (const SurfaceItem *at, const Gray16MeasureParams *params,
    SURFACE_LOCAL Gray16Tally *shared)
{
  SURFACE_LOCAL uint32_t *words = shared->words;
  const Gray16Tile tile = gray16_measure_find_tile (at, params);
  const uint32_t across =
      (tile.x % SURFACE_RUN + tile.width - 1) / SURFACE_RUN + 1;

  SURFACE_LANES (i, GRAY16_TALLY_WORDS)
    words[i] = 0;
  surface_barrier ();

  SURFACE_LANES (lane, GRAY16_MEASURE_LANES) {
    Gray16Sums sums = { 0, 0, 0, 0, 0 };

    gray16_measure_lane (&sums, at, params, tile, across, lane);
    surface_atomic_add (&words[GRAY16_TALLY_COUNT], sums.count);
    surface_atomic_add (&words[GRAY16_TALLY_SUM], sums.sum);
    surface_atomic_add (
        &words[GRAY16_TALLY_SQUARES_LOW], (uint32_t) sums.squares & 0xffffff);
    surface_atomic_add (
        &words[GRAY16_TALLY_SQUARES_HIGH], (uint32_t) (sums.squares >> 24));
    surface_atomic_max (&words[GRAY16_TALLY_LEAST], sums.least);
    surface_atomic_max (&words[GRAY16_TALLY_GREATEST], sums.greatest);
  }
  surface_barrier ();

  /* Neighbouring lanes store together, which is one write across the bus. */
  SURFACE_LANES (i, GRAY16_TALLY_WORDS) {
    uint32_t word = words[i];

    if (i == GRAY16_TALLY_SQUARES_LOW)
      word &= 0xffffff;
    if (i == GRAY16_TALLY_SQUARES_HIGH)
      word += words[GRAY16_TALLY_SQUARES_LOW] >> 24;
    if ((i == GRAY16_TALLY_LEAST || i == GRAY16_TALLY_GREATEST) &&
        words[GRAY16_TALLY_COUNT] > 0)
      word = gray16_measure_locate (at, params, tile, across, word,
          (i == GRAY16_TALLY_LEAST ? ~word : word) >> 16);
    SURFACE_AS (Gray16Tally, at, 2)[at->group].words[i] = word;
  }
}

#if defined(SURFACE_VECTORS) && defined(__SSE2__)
/* On x86, by hand: a pair of samples is squared in one instruction, and nothing
 * is summed across a vector until the tile's end. Samples are signed here. */

#define GRAY16_WIDE (SURFACE_VECTOR_BYTES / 2)
#define GRAY16_X86(name, a, b)                      \
  SURFACE_X86 (name)                                \
  ((__typeof__ (SURFACE_X86 (set1_epi16) (0))) (a), \
      (__typeof__ (SURFACE_X86 (set1_epi16) (0))) (b))

typedef int16_t Gray16Wide __attribute__ ((vector_size (SURFACE_VECTOR_BYTES)));
typedef uint32_t Gray16WidePairs
    __attribute__ ((vector_size (SURFACE_VECTOR_BYTES)));

typedef struct
{
  Gray16Wide least, greatest, counts;
  Gray16WidePairs sums, squares, high_squares; /* the squares wrap round */
} Gray16WideSums;

SURFACE_INLINE void
gray16_measure_vector (Gray16WideSums *sums, const uint8_t *from,
    Gray16Input input, bool has_invalid, Gray16Wide wanted)
{
  const Gray16Wide samples = (Gray16Wide) (*(const SurfaceVector *) from ^
                       (uint16_t) (input.flip ^ 0x8000)),
                   in = has_invalid ?
      wanted & (samples != (int16_t) (input.invalid ^ 0x8000)) :
      wanted,
                   kept = samples & in;
  const Gray16WidePairs squares = (Gray16WidePairs) GRAY16_X86 (
      madd_epi16, kept, kept);

  sums->counts -= in;
  sums->least = (Gray16Wide) GRAY16_X86 (
      min_epi16, sums->least, kept | (~in & INT16_MAX));
  sums->greatest = (Gray16Wide) GRAY16_X86 (
      max_epi16, sums->greatest, kept | (~in & INT16_MIN));
  sums->sums += (Gray16WidePairs) GRAY16_X86 (
      madd_epi16, kept, (Gray16Wide){ 0 } + 1);
  sums->squares += squares;
  sums->high_squares += squares >> 16;
}

/* Gives an extreme the index of its pixel, for that of its row or of an earlier
 * one. */
SURFACE_INLINE uint32_t
gray16_measure_search (const SurfaceItem *at, Gray16Input input,
    Gray16Tile tile, uint32_t word, uint16_t sample)
{
  for (int y = ~word & 0xffff; y < tile.height; y++) {
    SURFACE_FOR (x, tile.width) {
      if ((surface_fetch (at, 0, 2, tile.x + x, tile.y + y) ^ input.flip) ==
          sample)
        return (word | 0xffff) - (y * tile.width + x);
    }
  }
  return word;
}

/* For a tile that is at least a vector wide. A row's last vector overlaps. */
SURFACE_INLINE Gray16Tally
gray16_measure_wide (
    const SurfaceItem *at, Gray16Input input, bool has_invalid, Gray16Tile tile)
{
  const Gray16Wide none = { 0 };
  const int rest = tile.width % GRAY16_WIDE;
  Gray16WideSums wide = { none + INT16_MAX, none + INT16_MIN };
  Gray16Wide last = none, least_rows = none, greatest_rows = none;
  Gray16Sums sums = { 0 };

  SURFACE_FOR (i, rest)
    last[GRAY16_WIDE - 1 - i] = -1;

  SURFACE_FOR (y, tile.height) {
    const uint8_t *row = surface_plane_row (&at->planes[0], tile.y + y) +
        2 * tile.x;
    Gray16Wide same_least = wide.least, same_greatest = wide.greatest;

    for (int x = 0; x + GRAY16_WIDE <= tile.width; x += GRAY16_WIDE) {
      surface_prefetch (row + 2 * x, SURFACE_AHEAD);
      gray16_measure_vector (&wide, row + 2 * x, input, has_invalid, ~none);
    }
    if (rest)
      gray16_measure_vector (&wide, row + 2 * (tile.width - GRAY16_WIDE), input,
          has_invalid, last);

    same_least = same_least == wide.least;
    same_greatest = same_greatest == wide.greatest;
    least_rows = (least_rows & same_least) | ((int16_t) y & ~same_least);
    greatest_rows = (greatest_rows & same_greatest) |
        ((int16_t) y & ~same_greatest);
  }

  SURFACE_FOR (i, GRAY16_WIDE)
    gray16_measure_add (&sums, wide.counts[i], 0x8000 * wide.counts[i],
        (uint64_t) wide.counts[i] << 30, wide.least[i] + 0x8000,
        wide.greatest[i] + 0x8000, least_rows[i], greatest_rows[i]);
  SURFACE_FOR (i, GRAY16_WIDE / 2) {
    sums.sum += wide.sums[i];
    sums.squares += ((int64_t) wide.high_squares[i] + (int32_t) wide.sums[i]) *
            0x10000 +
        (wide.squares[i] - (wide.high_squares[i] << 16));
  }

  if (sums.count == 0)
    return (Gray16Tally){ { 0 } };
  return (Gray16Tally){ { sums.count, sums.sum, sums.squares & 0xffffff,
      sums.squares >> 24,
      gray16_measure_search (at, input, tile, sums.least, ~sums.least >> 16),
      gray16_measure_search (
          at, input, tile, sums.greatest, sums.greatest >> 16) } };
}

SURFACE_OVERRIDE (gray16_measure, Gray16MeasureParams)
{
  const Gray16Input input = params->input;

  for (; at.group < at.width; at.group++) {
    const Gray16Tile tile = gray16_measure_find_tile (&at, params);
    Gray16Tally *tally = &SURFACE_AS (Gray16Tally, &at, 2)[at.group];

    if (input.swap || tile.width < GRAY16_WIDE)
      gray16_measure (&at, params, &(Gray16Tally){ { 0 } });
    else if (input.invalid == GRAY16_NO_SAMPLE)
      *tally = gray16_measure_wide (&at, input, false, tile);
    else
      *tally = gray16_measure_wide (&at, input, true, tile);
  }
  return true;
}
#endif

/* The last two are no tables, as a GPU is to reach them in host memory. */
SURFACE_GROUP_OP (gray16_measure, Gray16MeasureParams, Gray16Tally,
    SURFACE_IMAGE (READ, 2), SURFACE_IMAGE (READ, sizeof (Gray16Tile)),
    SURFACE_IMAGE (WRITE, sizeof (Gray16Tally)));
