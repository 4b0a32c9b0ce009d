/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The first step of mode=equalize: what each block of a histogram weighs, with
 * each value limited by the plateau. A group for each block, and one more that
 * does the work of gray16_window, to find scene cuts. */

#pragma once

#include "kernels/ops/shared/search.h"

#define GRAY16_WEIGH_GROUPS (GRAY16_BLOCK + 1)

typedef struct
{
  SurfaceScan blocks, bins;
  uint32_t peak;
} Gray16Weighing;

typedef union
{
  Gray16Weighing weighing;
  Gray16Search search;
} Gray16WeighShared;

SURFACE_INLINE void
gray16_weigh_block (const SurfaceItem *at, const Gray16AdaptParams *params,
    SURFACE_LOCAL Gray16Weighing *shared)
{
  SURFACE_GLOBAL const Gray16Histogram *histogram = SURFACE_AS (
      Gray16Histogram, at, 0);
  SURFACE_GLOBAL Gray16Equalizer *state = SURFACE_AS (Gray16Equalizer, at, 1);
  const uint32_t in_block = histogram->blocks[at->group];
  uint32_t plateau;

  if (in_block == 0) {
    SURFACE_LANES (i, 1)
      state->block_weights[at->group] = state->block_peaks[at->group] = 0;
    return;
  }

  SURFACE_LANES (i, 1)
    shared->peak = 0;
  SURFACE_LANES (i, GRAY16_BLOCK)
    shared->blocks.values[i] = histogram->blocks[i];
  surface_scan (&shared->blocks);
  plateau = (uint64_t) params->plateau * shared->blocks.sums[GRAY16_BLOCK - 1] /
      GRAY16_WHOLE;
  plateau = SURFACE_MAX (plateau, 1u);

  SURFACE_LANES (i, GRAY16_BLOCK)
    shared->bins.values[i] = SURFACE_MIN (
        histogram->bins[at->group * GRAY16_BLOCK + i], plateau);
  SURFACE_LANES (i, params->max_gain ? GRAY16_BLOCK : 0)
    surface_atomic_max (&shared->peak, shared->bins.values[i]);
  surface_scan (&shared->bins);

  SURFACE_LANES (i, GRAY16_BLOCK) {
    const uint32_t weight = shared->bins.values[i], sum = shared->bins.sums[i];

    if (i == GRAY16_BLOCK - 1) {
      state->block_weights[at->group] = sum;
      state->block_peaks[at->group] = shared->peak;
    }

    /* The lowest sample's lane, so only in a frame that has one. */
    if (shared->blocks.sums[at->group] == in_block && weight > 0 &&
        sum == weight) {
      state->plateau = plateau;
      state->first_weight = weight;
    }
  }
}

SURFACE_INLINE void
gray16_weigh (const SurfaceItem *at, const Gray16AdaptParams *params,
    SURFACE_LOCAL Gray16WeighShared *shared)
{
  if (at->group < GRAY16_BLOCK)
    gray16_weigh_block (at, params, &shared->weighing);
  else
    gray16_search_histogram (&shared->search, params,
        SURFACE_AS (Gray16Histogram, at, 0), SURFACE_AS (Gray16Window, at, 2));
}

SURFACE_GROUP_OP (gray16_weigh, Gray16AdaptParams, Gray16WeighShared,
    SURFACE_TABLE (READ, sizeof (Gray16Histogram)),
    SURFACE_TABLE (UPDATE, sizeof (Gray16Equalizer)),
    SURFACE_TABLE (UPDATE, sizeof (Gray16Window)));
