/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The search for two percentiles, by a whole group, and the window that follows
 * from them. */

#pragma once

#include "kernels/ops/shared/adapt.h"

/* Where the two percentiles lie. */
typedef struct
{
  uint32_t first[2]; /* the first sample of each one's block */
  uint32_t rank[2]; /* within that, from 1; 0 if no sample is valid */
} Gray16Ranks;

typedef struct
{
  SurfaceScan blocks, within[2];
  Gray16Ranks ranks;
  uint32_t samples[2];
} Gray16Search;

/* The nearest rank of @percentile among @count samples, from 1. */
SURFACE_INLINE uint32_t
gray16_rank (uint32_t percentile, uint32_t count)
{
  uint32_t rank =
      (uint32_t) (((uint64_t) percentile * count + GRAY16_WHOLE - 1) /
          GRAY16_WHOLE);

  return SURFACE_MAX (rank, 1u);
}

/* Takes in a frame whose percentiles are @low and @high. A frame with no valid
 * sample leaves the past as it is. */
SURFACE_INLINE Gray16Window
gray16_window_update (Gray16Window window, Gray16AdaptParams params,
    bool has_samples, uint32_t low, uint32_t high)
{
  uint32_t rounding = 1u << (GRAY16_FRACTION - 1);
  int32_t lack;

  window.past = has_samples ? params.past : 1u << GRAY16_FRACTION;
  if (window.epoch != params.epoch ||
      (has_samples && params.finds_cuts &&
          gray16_is_cut (&window, (int32_t) low, (int32_t) high)))
    window.past = 0;

  if (has_samples) {
    window.smooth_low = gray16_smooth (
        window.smooth_low, low << GRAY16_FRACTION, window.past);
    window.smooth_high = gray16_smooth (
        window.smooth_high, high << GRAY16_FRACTION, window.past);
    window.last_low = (int32_t) low, window.last_high = (int32_t) high;
    window.epoch = params.epoch;
  } else if (window.epoch != params.epoch) {
    window.smooth_low = 0;
    window.smooth_high = 0xffffu << GRAY16_FRACTION;
  }

  window.low = (int32_t) ((window.smooth_low + rounding) >> GRAY16_FRACTION);
  window.high = (int32_t) ((window.smooth_high + rounding) >> GRAY16_FRACTION);

  lack = params.min_span - (window.high - window.low);
  if (lack > 0) {
    /* A flat scene stays in the very middle. */
    lack += window.high == window.low ? lack & 1 : 0;
    window.low -= lack / 2;
    window.high += lack - lack / 2;
  }

  window.ramp = gray16_ramp_for_window (params.span, window.low, window.high);
  return window;
}

SURFACE_INLINE bool
gray16_has_rank (SURFACE_LOCAL const SurfaceScan *scan, int i, uint32_t rank)
{
  return scan->sums[i] - scan->values[i] < rank && rank <= scan->sums[i];
}

/* From the counts of all blocks. */
SURFACE_INLINE void
gray16_find_blocks (
    SURFACE_LOCAL Gray16Search *search, const Gray16AdaptParams *params)
{
  SURFACE_LOCAL SurfaceScan *blocks = &search->blocks;

  SURFACE_LANES (end, 2) {
    search->ranks.first[end] = search->ranks.rank[end] = 0;
    search->samples[end] = 0;
  }
  surface_scan (blocks);

  SURFACE_FOR (end, 2) {
    uint32_t rank = gray16_rank (
        end ? params->high_percentile : params->low_percentile,
        blocks->sums[GRAY16_BLOCK - 1]);

    SURFACE_LANES (i, GRAY16_BLOCK) {
      if (gray16_has_rank (blocks, i, rank)) {
        search->ranks.first[end] = i * GRAY16_BLOCK;
        search->ranks.rank[end] = rank - blocks->sums[i] + blocks->values[i];
      }
    }
  }
  surface_barrier ();
}

SURFACE_INLINE void
gray16_sum_within (SURFACE_LOCAL Gray16Search *search)
{
  surface_scan (&search->within[0]);
  surface_scan (&search->within[1]);
}

/* From the sums within those two blocks; if they are one, from the first. */
SURFACE_INLINE void
gray16_finish_search (SURFACE_LOCAL Gray16Search *search,
    const Gray16AdaptParams *params, SURFACE_GLOBAL Gray16Window *window)
{
  const bool differ = search->ranks.first[0] != search->ranks.first[1];

  SURFACE_LANES (i, GRAY16_BLOCK) {
    SURFACE_FOR (end, 2) {
      if (gray16_has_rank (
              &search->within[end && differ], i, search->ranks.rank[end]))
        search->samples[end] = search->ranks.first[end] + i;
    }
  }
  surface_barrier ();

  SURFACE_LANES (i, 1) {
    *window = gray16_window_update (*window, *params, search->ranks.rank[0] > 0,
        search->samples[0], search->samples[1]);
  }
}

SURFACE_INLINE void
gray16_search_histogram (SURFACE_LOCAL Gray16Search *search,
    const Gray16AdaptParams *params,
    SURFACE_GLOBAL const Gray16Histogram *histogram,
    SURFACE_GLOBAL Gray16Window *window)
{
  SURFACE_LANES (i, GRAY16_BLOCK)
    search->blocks.values[i] = histogram->blocks[i];
  gray16_find_blocks (search, params);

  SURFACE_LANES (i, GRAY16_BLOCK) {
    SURFACE_FOR (end, 2)
      search->within[end].values[i] =
          histogram->bins[search->ranks.first[end] + i];
  }
  gray16_sum_within (search);
  gray16_finish_search (search, params, window);
}
