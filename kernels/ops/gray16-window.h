/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds two percentiles in a histogram, and smooths mode=auto's window. One
 * group. */

#pragma once

#include "kernels/ops/shared/adapt.h"

typedef struct
{
  SurfaceScan blocks, bins[2];
  uint32_t block[2], rank[2], sample[2]; /* of each percentile */
} Gray16WindowShared;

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
    uint32_t count, uint32_t low, uint32_t high)
{
  uint32_t past = window.epoch == params.epoch ? params.past : 0;
  uint32_t rounding = 1u << (GRAY16_FRACTION - 1);
  int32_t lack;

  if (count > 0) {
    window.smooth_low = gray16_smooth (
        window.smooth_low, low << GRAY16_FRACTION, past);
    window.smooth_high = gray16_smooth (
        window.smooth_high, high << GRAY16_FRACTION, past);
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

SURFACE_INLINE void
gray16_window (const SurfaceItem *at, const Gray16AdaptParams *params,
    SURFACE_LOCAL Gray16WindowShared *shared)
{
  SURFACE_GLOBAL const Gray16Histogram *histogram = SURFACE_AS (
      Gray16Histogram, at, 0);
  SURFACE_GLOBAL Gray16Window *window = SURFACE_AS (Gray16Window, at, 1);
  uint32_t count;

  SURFACE_LANES (i, GRAY16_BLOCK) {
    shared->blocks.values[i] = histogram->blocks[i];
  }
  SURFACE_LANES (end, 2) {
    shared->block[end] = shared->rank[end] = shared->sample[end] = 0;
  }
  surface_scan (&shared->blocks);
  count = shared->blocks.sums[GRAY16_BLOCK - 1];

  SURFACE_FOR (end, 2) {
    uint32_t rank = gray16_rank (
        end ? params->high_percentile : params->low_percentile, count);

    SURFACE_LANES (i, GRAY16_BLOCK) {
      if (gray16_has_rank (&shared->blocks, i, rank)) {
        shared->block[end] = i * GRAY16_BLOCK;
        shared->rank[end] = rank - shared->blocks.sums[i] +
            shared->blocks.values[i];
      }
    }
  }
  surface_barrier ();

  SURFACE_LANES (i, GRAY16_BLOCK) {
    SURFACE_FOR (end, 2) {
      shared->bins[end].values[i] = histogram->bins[shared->block[end] + i];
    }
  }
  surface_scan (&shared->bins[0]);
  surface_scan (&shared->bins[1]);
  SURFACE_LANES (i, GRAY16_BLOCK) {
    SURFACE_FOR (end, 2) {
      if (gray16_has_rank (&shared->bins[end], i, shared->rank[end]))
        shared->sample[end] = shared->block[end] + i;
    }
  }
  surface_barrier ();

  SURFACE_LANES (i, 1) {
    *window = gray16_window_update (
        *window, *params, count, shared->sample[0], shared->sample[1]);
  }
}

SURFACE_GROUP_OP (gray16_window, Gray16AdaptParams, Gray16WindowShared,
    SURFACE_TABLE (READ, sizeof (Gray16Histogram)),
    SURFACE_TABLE (UPDATE, sizeof (Gray16Window)));
