/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Any quantiles of some thousand samples, found by a whole group in its own
 * memory. Only the blocks of values that occur get bins, so a bin is one count
 * wide in most scenes, however far apart their cold and hot parts lie. */

#pragma once

#include "kernels/ops/shared/adapt.h"

#define GRAY16_LANE_BINS 16
#define GRAY16_SPARSE_BINS (GRAY16_LANE_BINS * GRAY16_BLOCK)

/* A lane has the loads of this many in flight. A CPU needs none ahead. */
#ifdef SURFACE_VECTORS
#define GRAY16_LANE_SAMPLES 4
#else
#define GRAY16_LANE_SAMPLES 32
#endif

typedef struct
{
  SurfaceScan scan; /* in the end, of each GRAY16_LANE_BINS bins */
  uint32_t bins[GRAY16_SPARSE_BINS + 1]; /* the last takes invalid samples */
  int32_t offsets[GRAY16_BLOCK]; /* from a block's samples to its bins */
  uint32_t blocks[GRAY16_BLOCK]; /* those that occur */
  uint32_t shift; /* a bin is 1 << this wide */
} Gray16Quantiles;

SURFACE_INLINE void
gray16_quantiles_load (
    uint32_t *some, SURFACE_GLOBAL const uint32_t *pairs, int lane, int n_lanes)
{
  SURFACE_UNROLLED (j, GRAY16_LANE_SAMPLES / 2) {
    const uint32_t pair = pairs[j * n_lanes + lane];

    some[2 * j] = pair & 0xffff, some[2 * j + 1] = pair >> 16;
  }
}

/* Of @count samples, a multiple of GRAY16_LANE_SAMPLES, with two in a word. */
SURFACE_INLINE void
gray16_quantiles_count (SURFACE_LOCAL Gray16Quantiles *self,
    SURFACE_GLOBAL const uint32_t *pairs, int count, uint32_t invalid)
{
  const int n_lanes = count / GRAY16_LANE_SAMPLES;
  uint32_t some[GRAY16_LANE_SAMPLES], shift = 0;

  SURFACE_LANES (i, GRAY16_BLOCK)
    self->scan.values[i] = 0;
  SURFACE_LANES (i, GRAY16_SPARSE_BINS + 1)
    self->bins[i] = 0;
  surface_barrier ();
  SURFACE_LANES (i, n_lanes) {
    gray16_quantiles_load (some, pairs, i, n_lanes);
    SURFACE_UNROLLED (j, GRAY16_LANE_SAMPLES) {
      if (some[j] != invalid)
        self->scan.values[some[j] / GRAY16_BLOCK] = 1;
    }
  }
  surface_scan (&self->scan);

  SURFACE_UNROLLED (i, 4)
    shift += self->scan.sums[GRAY16_BLOCK - 1] > (uint32_t) GRAY16_LANE_BINS
            << i;
  SURFACE_LANES (i, GRAY16_BLOCK) {
    const int32_t slot = (int32_t) self->scan.sums[i] - 1;

    self->offsets[i] = (slot - i) * GRAY16_BLOCK;
    if (self->scan.values[i])
      self->blocks[slot] = i;
  }
  SURFACE_LANES (i, 1)
    self->shift = shift;
  surface_barrier ();

  SURFACE_LANES (i, n_lanes) {
    gray16_quantiles_load (some, pairs, i, n_lanes);
    SURFACE_UNROLLED (j, GRAY16_LANE_SAMPLES) {
      const uint32_t bin = (some[j] + self->offsets[some[j] / GRAY16_BLOCK]) >>
          shift;

      some[j] = some[j] == invalid ? GRAY16_SPARSE_BINS : bin;
    }
    SURFACE_UNROLLED (j, GRAY16_LANE_SAMPLES)
      surface_atomic_add (&self->bins[some[j]], 1u);
  }
  surface_barrier ();

  SURFACE_LANES (i, GRAY16_BLOCK) {
    uint32_t sum = 0;

    SURFACE_FOR (j, GRAY16_LANE_BINS)
      sum += self->bins[i * GRAY16_LANE_BINS + j];
    self->scan.values[i] = sum;
  }
  surface_scan (&self->scan);
}

SURFACE_INLINE uint32_t
gray16_scan_total (SURFACE_LOCAL const SurfaceScan *scan)
{
  return scan->sums[SURFACE_SCAN_LENGTH - 1];
}

/* The first of a scan's sums that is above @rank. One must be. */
SURFACE_INLINE int
gray16_scan_find (SURFACE_LOCAL const SurfaceScan *scan, uint32_t rank)
{
  int i = 0;

  for (int step = SURFACE_SCAN_LENGTH / 2; step > 0; step /= 2)
    i += scan->sums[i + step - 1] <= rank ? step : 0;
  return i;
}

/* The value that @share of the samples lie below, if each is spread over its
 * bin. @share is below 1 and has 24 bits of fraction, and the result has 8.
 * With no valid sample, all values count alike. */
SURFACE_INLINE int32_t
gray16_quantile (SURFACE_LOCAL const Gray16Quantiles *self, uint32_t share)
{
  const uint32_t total = gray16_scan_total (&self->scan);
  uint32_t rank = (uint32_t) ((uint64_t) share * total >> 12), bin, start;

  if (total == 0)
    return (int32_t) share;

  bin = gray16_scan_find (&self->scan, rank >> 12);
  rank -= (self->scan.sums[bin] - self->scan.values[bin]) << 12;
  for (bin *= GRAY16_LANE_BINS; rank >= self->bins[bin] << 12; bin++)
    rank -= self->bins[bin] << 12;

  start = bin << self->shift;
  start = self->blocks[start / GRAY16_BLOCK] * GRAY16_BLOCK +
      start % GRAY16_BLOCK;
  return (int32_t) (256 * start +
             (rank / self->bins[bin] << self->shift >> 4)) -
      128;
}
