/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Statistics on a GPU. Every group has GRAY16_BLOCK work items, in one row. */

#pragma once

#include "kernels/common/gpu.h"
#include "kernels/gray16/gray16-math.h"

/* Atomic adds to one cache line of the histogram are serial, and a real scene
 * has few values. So a group first counts in a small table of its own, where a
 * value keeps the slot that it claims. Only a value whose slot is taken goes
 * straight to the histogram, and then the scene has many. */
#define SLOTS 1024

SURFACE_FUNC void
load_grid_samples (uint32_t *samples, GpuPlane src, Gray16Grid grid)
{
  GPU_FOR (i, GRAY16_SAMPLES_PER_ITEM) {
    uint32_t index = (GPU_GROUP * GRAY16_SAMPLES_PER_ITEM + i) * GRAY16_BLOCK +
        GPU_LANE;
    int row = index / grid.columns, column = index % grid.columns;

    samples[i] = row < grid.rows ?
        gray16_read (grid.input,
            gpu_at (src, 2 * (grid.x + column * grid.step_x),
                grid.y + row * grid.step_y)) :
        grid.input.invalid;
  }
}

GPU_KERNEL
gray16_histogram (GPU_PLANE_ARG (src), GPU_PLANE_ARG (histogram),
    GPU_PLANE_ARG (next), Gray16Grid grid)
{
  GPU_SHARED uint32_t keys[SLOTS], counts[SLOTS], blocks[GRAY16_BLOCK];
  SURFACE_GLOBAL uint32_t *bins = GPU_AS (uint32_t, histogram);
  uint32_t samples[GRAY16_SAMPLES_PER_ITEM];

  load_grid_samples (samples, GPU_PLANE (src), grid);
  for (int i = GPU_X; i < GRAY16_HISTOGRAM_BINS; i += GPU_THREADS_X)
    GPU_AS (uint32_t, next)[i] = 0;

  for (int i = GPU_LANE; i < SLOTS; i += GRAY16_BLOCK) {
    keys[i] = GRAY16_NO_SAMPLE;
    counts[i] = 0;
  }
  blocks[GPU_LANE] = 0;
  gpu_barrier ();

  GPU_FOR (i, GRAY16_SAMPLES_PER_ITEM) {
    /* The high bits count too: some cameras leave the low ones zero. */
    uint32_t sample = samples[i], slot = (sample ^ sample >> 10) % SLOTS;

    if (sample != grid.input.invalid) {
      uint32_t key = ((volatile GPU_SHARED_POINTER uint32_t *) keys)[slot];

      if (key == GRAY16_NO_SAMPLE)
        key = gpu_atomic_compare_exchange (
            &keys[slot], (uint32_t) GRAY16_NO_SAMPLE, sample);
      if (key == sample || key == GRAY16_NO_SAMPLE)
        gpu_atomic_add (&counts[slot], 1u);
      else
        gpu_atomic_add (&bins[sample], 1u);
      gpu_atomic_add (&blocks[sample / GRAY16_BLOCK], 1u);
    }
  }
  gpu_barrier ();

  for (int i = GPU_LANE; i < SLOTS; i += GRAY16_BLOCK) {
    if (counts[i] > 0)
      gpu_atomic_add (&bins[keys[i]], counts[i]);
  }
  if (blocks[GPU_LANE] > 0)
    gpu_atomic_add (&bins[GRAY16_N_SAMPLES + GPU_LANE], blocks[GPU_LANE]);
}

GPU_KERNEL
gray16_extent (GPU_PLANE_ARG (src), GPU_PLANE_ARG (extent),
    GPU_PLANE_ARG (window), Gray16ExtentParams params)
{
  GPU_SHARED uint32_t ends[2];
  SURFACE_GLOBAL Gray16Extent *result = GPU_AS (Gray16Extent, extent);
  uint32_t samples[GRAY16_SAMPLES_PER_ITEM], below_top = 0, above_bottom = 0;

  load_grid_samples (samples, GPU_PLANE (src), params.grid);
  GPU_FOR (i, GRAY16_SAMPLES_PER_ITEM) {
    if (samples[i] != params.grid.input.invalid) {
      below_top = SURFACE_MAX (below_top, GRAY16_N_SAMPLES - samples[i]);
      above_bottom = SURFACE_MAX (above_bottom, samples[i] + 1);
    }
  }

  if (GPU_LANE < 2)
    ends[GPU_LANE] = 0;
  gpu_barrier ();
  gpu_atomic_max (&ends[0], below_top);
  gpu_atomic_max (&ends[1], above_bottom);
  gpu_barrier ();

  if (GPU_LANE == 0) {
    gpu_atomic_max (&result->below_top, ends[0]);
    gpu_atomic_max (&result->above_bottom, ends[1]);
  }
  if (GPU_X == 0 && params.has_window) {
    result->window_low = GPU_AS (const Gray16Window, window)->low;
    result->window_high = GPU_AS (const Gray16Window, window)->high;
  }
}

/* Leaves in @sums the sum of @value over the lanes up to and including each,
 * and returns this lane's. Two rounds of 16 need fewer barriers than a tree. */
SURFACE_FUNC uint32_t
scan (GPU_SHARED_POINTER uint32_t *sums, uint32_t value)
{
  int lane = GPU_LANE;
  uint32_t sum = 0;

  gpu_barrier ();
  sums[lane] = value;
  gpu_barrier ();
  GPU_FOR (i, 16) {
    sum += i <= lane % 16 ? sums[lane / 16 * 16 + i] : 0;
  }
  gpu_barrier ();
  sums[lane] = sum;
  gpu_barrier ();
  GPU_FOR (i, 16) {
    sum += i < lane / 16 ? sums[i * 16 + 15] : 0;
  }
  gpu_barrier ();
  sums[lane] = sum;
  gpu_barrier ();
  return sum;
}

GPU_KERNEL
gray16_window (
    GPU_PLANE_ARG (histogram), GPU_PLANE_ARG (window), Gray16AdaptParams params)
{
  GPU_SHARED uint32_t sums[GRAY16_BLOCK], blocks[2], ranks[2], ends[2];
  SURFACE_GLOBAL const uint32_t *bins = GPU_AS (const uint32_t, histogram);
  Gray16Window past = *GPU_AS (Gray16Window, window);
  uint32_t in_block = bins[GRAY16_N_SAMPLES + GPU_LANE];
  uint32_t sum, count, in_bin[2];

  if (GPU_LANE < 2)
    blocks[GPU_LANE] = ranks[GPU_LANE] = ends[GPU_LANE] = 0;
  sum = scan (sums, in_block);
  count = sums[GRAY16_BLOCK - 1];

  GPU_FOR (i, 2) {
    uint32_t rank = gray16_rank (
        i == 0 ? params.low_percentile : params.high_percentile, count);

    if (sum - in_block < rank && rank <= sum) {
      blocks[i] = GPU_LANE;
      ranks[i] = rank - (sum - in_block);
    }
  }
  gpu_barrier ();

  GPU_FOR (i, 2) {
    in_bin[i] = bins[blocks[i] * GRAY16_BLOCK + GPU_LANE];
  }
  GPU_FOR (i, 2) {
    sum = scan (sums, in_bin[i]);
    if (sum - in_bin[i] < ranks[i] && ranks[i] <= sum)
      ends[i] = blocks[i] * GRAY16_BLOCK + GPU_LANE;
  }
  gpu_barrier ();

  if (GPU_LANE == 0)
    *GPU_AS (Gray16Window, window) = gray16_window_update (
        past, params, count, ends[0], ends[1]);
}

GPU_KERNEL
gray16_weigh (GPU_PLANE_ARG (histogram), GPU_PLANE_ARG (equalizer),
    GPU_PLANE_ARG (table), Gray16AdaptParams params)
{
  GPU_SHARED uint32_t sums[GRAY16_BLOCK];
  SURFACE_GLOBAL const uint32_t *bins = GPU_AS (const uint32_t, histogram);
  SURFACE_GLOBAL Gray16Equalizer *state = GPU_AS (Gray16Equalizer, equalizer);
  uint32_t count, before, weight, sum;

  scan (sums, bins[GRAY16_N_SAMPLES + GPU_LANE]);
  count = sums[GRAY16_BLOCK - 1];
  before = GPU_GROUP > 0 ? sums[GPU_GROUP - 1] : 0;
  weight = SURFACE_MIN (bins[GPU_X], gray16_plateau (params, count));
  sum = scan (sums, weight);

  if (GPU_LANE == GRAY16_BLOCK - 1)
    state->block_weights[GPU_GROUP] = sum;
  if (before == 0 && weight > 0 && sum == weight)
    state->first_weight = weight;
  if (GPU_X == 0 && count > 0) {
    state->is_fresh = state->epoch != params.epoch;
    state->epoch = params.epoch;
  }
}

GPU_KERNEL
gray16_equalize (GPU_PLANE_ARG (histogram), GPU_PLANE_ARG (equalizer),
    GPU_PLANE_ARG (table), Gray16AdaptParams params)
{
  GPU_SHARED uint32_t sums[GRAY16_BLOCK];
  SURFACE_GLOBAL const uint32_t *bins = GPU_AS (const uint32_t, histogram);
  SURFACE_GLOBAL Gray16Equalizer *state = GPU_AS (Gray16Equalizer, equalizer);
  uint32_t share = state->shares[GPU_X];
  uint32_t weight, total, cumulative;

  scan (sums, bins[GRAY16_N_SAMPLES + GPU_LANE]);
  weight = SURFACE_MIN (
      bins[GPU_X], gray16_plateau (params, sums[GRAY16_BLOCK - 1]));
  scan (sums, state->block_weights[GPU_LANE]);
  total = sums[GRAY16_BLOCK - 1];
  cumulative = GPU_GROUP > 0 ? sums[GPU_GROUP - 1] : 0;
  cumulative += scan (sums, weight);

  if (total > 0) {
    uint32_t first = state->first_weight;

    share = gray16_smooth (share,
        gray16_share (
            cumulative, weight, first, gray16_share_scale (total, first)),
        state->is_fresh ? 0 : params.past);
    state->shares[GPU_X] = share;
  }
  GPU_AS (uint16_t, table)
  [GPU_X] = (uint16_t) gray16_share_level (params.span, share);
}
