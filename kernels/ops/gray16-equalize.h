/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes mode=equalize's table from a histogram that gray16_weigh has seen, and
 * smooths it. A group for each block. */

#pragma once

#include "kernels/ops/shared/adapt.h"

/* An equalised sample's place between black and white is 0..1 << this. */
#define GRAY16_SHARE_BITS 30

typedef struct
{
  SurfaceScan blocks, bins;
  uint32_t peak; /* the most that any value weighs */
} Gray16EqualizeShared;

/* 2^(GRAY16_SHARE_BITS + 24) over the weight above the lowest sample. */
SURFACE_INLINE uint64_t
gray16_share_scale (uint32_t total, uint32_t first)
{
  return total > first ?
      (((uint64_t) 1 << (GRAY16_SHARE_BITS + 24)) + total - first - 1) /
          (total - first) :
      0;
}

/* Where a sample belongs that has @weight, and @cumulative up to and including
 * itself. The lowest is black and the highest white; a lone value is between.
 */
SURFACE_INLINE uint32_t
gray16_share (
    uint32_t cumulative, uint32_t weight, uint32_t first, uint64_t scale)
{
  if (cumulative == 0)
    return 0;
  if (scale == 0)
    return 1u << (GRAY16_SHARE_BITS - (weight > 0));
  return (uint32_t) ((cumulative - first) * scale >> 24);
}

SURFACE_INLINE uint32_t
gray16_share_level (Gray16Span span, uint32_t share)
{
  uint64_t range = (uint32_t) SURFACE_MAX (
      span.last - span.first, span.first - span.last);
  uint32_t steps =
      (uint32_t) ((share * range + (1u << (GRAY16_SHARE_BITS - 1))) >>
          GRAY16_SHARE_BITS);

  return span.last < span.first ? span.first - steps : span.first + steps;
}

SURFACE_INLINE void
gray16_equalize (const SurfaceItem *at, const Gray16AdaptParams *params,
    SURFACE_LOCAL Gray16EqualizeShared *shared)
{
  const int block = at->group * GRAY16_BLOCK;
  SURFACE_GLOBAL Gray16Equalizer *state = SURFACE_AS (Gray16Equalizer, at, 1);
  const uint32_t plateau = state->plateau, first = state->first_weight,
                 past = SURFACE_AS (Gray16Window, at, 2)->past;
  SURFACE_GLOBAL uint16_t *table = SURFACE_AS (uint16_t, at, 3) + block;
  uint32_t total, before, start = 0;
  uint64_t scale;

  SURFACE_LANES (i, 1)
    shared->peak = 1;
  SURFACE_LANES (i, GRAY16_BLOCK) {
    shared->blocks.values[i] = state->block_weights[i];
    shared->bins.values[i] = SURFACE_MIN (
        SURFACE_AS (Gray16Histogram, at, 0)->bins[block + i], plateau);
  }
  surface_scan (&shared->blocks);
  SURFACE_LANES (i, params->max_gain ? GRAY16_BLOCK : 0)
    surface_atomic_max (&shared->peak, state->block_peaks[i]);
  surface_scan (&shared->bins);
  total = shared->blocks.sums[GRAY16_BLOCK - 1];
  before = shared->blocks.sums[at->group] - shared->blocks.values[at->group];
  scale = gray16_share_scale (total, first);

  /* A curve that would be too steep shrinks about the middle. */
  if (params->max_gain && scale > 0) {
    const uint64_t steepest = (uint64_t) params->max_gain
        << (GRAY16_SHARE_BITS + 24 - GRAY16_FRACTION);

    scale = SURFACE_MIN (scale, steepest / 255 / shared->peak + 1);
    start = (1u << (GRAY16_SHARE_BITS - 1)) -
        (uint32_t) ((total - first) * scale >> 25);
  }

  SURFACE_LANES (i, GRAY16_BLOCK) {
    uint32_t share = state->shares[block + i];

    if (total > 0)
      share = gray16_smooth (share,
          start +
              gray16_share (before + shared->bins.sums[i],
                  shared->bins.values[i], first, scale),
          past);
    state->shares[block + i] = share;
    table[i] = gray16_share_level (params->span, share);
  }
}

SURFACE_GROUP_OP (gray16_equalize, Gray16AdaptParams, Gray16EqualizeShared,
    SURFACE_TABLE (READ, sizeof (Gray16Histogram)),
    SURFACE_TABLE (UPDATE, sizeof (Gray16Equalizer)),
    SURFACE_TABLE (READ, sizeof (Gray16Window)),
    SURFACE_TABLE (WRITE, 2 * GRAY16_N_SAMPLES));
