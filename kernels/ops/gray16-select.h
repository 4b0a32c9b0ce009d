/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* These do the work of gray16_histogram and gray16_window with no bin for each
 * sample, which suits a GPU. gray16_census counts blocks, and single values
 * within the two in which the last frame's percentiles lay. gray16_select
 * follows it, and mostly finds them there again. Otherwise it counts once more.
 */

#pragma once

#include "kernels/ops/shared/grid.h"
#include "kernels/ops/shared/search.h"

typedef struct
{
  Gray16HistogramParams grid;
  Gray16AdaptParams adapt;
  int32_t width, height; /* of the grid */
  uint32_t turn; /* 0 and 1, frame by frame */
} Gray16SelectParams;

/* gray16_select's, for a grid: a run for each lane, up to a limit. More would
 * count sooner, but cost a batch more when there is no need to count. */
SURFACE_INLINE int
gray16_select_groups (int width, int height)
{
  return SURFACE_MIN (
      width * height / (GRAY16_BLOCK * SURFACE_GPU_RUN) + 1, 64);
}

/* A sample counts once, in the first of these that has a bin for it. */
enum
{
  GRAY16_LOW_BINS = 0,
  GRAY16_HIGH_BINS = GRAY16_BLOCK,
  GRAY16_BLOCK_BINS = 2 * GRAY16_BLOCK,
  GRAY16_N_BINS = 3 * GRAY16_BLOCK
};

typedef struct
{
  uint32_t counts[GRAY16_N_BINS];
  uint32_t first[2]; /* the first sample of the low and of the high block */
} Gray16Census;

/* Starts zeroed. Each frame makes the other census ready for the next. */
typedef struct
{
  Gray16Census censuses[2];
  uint32_t recounts[GRAY16_BLOCK_BINS], n_merged;
} Gray16Selection;

typedef struct
{
  uint32_t counts[GRAY16_N_BINS + 1]; /* the last takes what is no sample */
} Gray16CensusShared;

typedef struct
{
  Gray16CensusShared census;
  Gray16Search search;
  uint32_t is_last;
} Gray16SelectShared;

SURFACE_INLINE void
gray16_census_count (const SurfaceItem *at, const Gray16SelectParams *params,
    SURFACE_LOCAL Gray16CensusShared *shared, uint32_t low, uint32_t high)
{
  uint16_t samples[SURFACE_RUN];

  gray16_grid_load (samples, at, &params->grid, at->y);
  SURFACE_EACH (i) {
    const uint32_t sample = samples[i];
    uint32_t bin = GRAY16_BLOCK_BINS + sample / GRAY16_BLOCK;

    bin = sample - high < GRAY16_BLOCK ? GRAY16_HIGH_BINS + sample - high : bin;
    bin = sample - low < GRAY16_BLOCK ? GRAY16_LOW_BINS + sample - low : bin;
    if (i >= at->count || sample == params->grid.input.invalid)
      bin = GRAY16_N_BINS;
    surface_atomic_add (&shared->counts[bin], 1u);
  }
}

SURFACE_INLINE void
gray16_census (const SurfaceItem *at, const Gray16SelectParams *params,
    SURFACE_LOCAL Gray16CensusShared *shared)
{
  SURFACE_GLOBAL const uint32_t *first =
      SURFACE_AS (Gray16Selection, at, 1)->censuses[params->turn].first;

  gray16_census_count (at, params, shared, first[0], first[1]);
}

SURFACE_INLINE void
gray16_census_merge (const SurfaceItem *at, const Gray16SelectParams *params,
    SURFACE_LOCAL Gray16CensusShared *shared)
{
  SURFACE_GLOBAL Gray16Census *censuses =
      SURFACE_AS (Gray16Selection, at, 1)->censuses;

  SURFACE_LANES (i, GRAY16_N_BINS) {
    if (shared->counts[i] > 0)
      surface_atomic_add (&censuses[params->turn].counts[i], shared->counts[i]);
    if (at->group == 0)
      censuses[!params->turn].counts[i] = 0;
  }
}

/* Counts the group's share of the grid within the blocks that were found.
 * Returns whether it is the last group, whose scans then have the totals. */
SURFACE_INLINE bool
gray16_select_recount (const SurfaceItem *at, const Gray16SelectParams *params,
    SURFACE_LOCAL Gray16SelectShared *shared)
{
  SURFACE_GLOBAL Gray16Selection *selection = SURFACE_AS (
      Gray16Selection, at, 1);
  SURFACE_LOCAL Gray16Search *search = &shared->search;
  SURFACE_LOCAL uint32_t *counts = shared->census.counts;
  const int across = (params->width - 1) / SURFACE_RUN + 1,
            n_runs = across * params->height,
            share = (n_runs - 1) / at->n_groups + 1, first = at->group * share;
  SurfaceItem run = *at;

  SURFACE_LANES (i, GRAY16_N_BINS + 1)
    counts[i] = 0;
  surface_barrier ();

  run.width = params->width, run.height = params->height;
  SURFACE_LANES (i, SURFACE_MIN (share, n_runs - first)) {
    run.x = (first + i) % across * SURFACE_RUN;
    run.y = (first + i) / across;
    run.count = SURFACE_MIN (run.width - run.x, SURFACE_RUN);
    gray16_census_count (&run, params, &shared->census, search->ranks.first[0],
        search->ranks.first[1]);
  }
  surface_barrier ();

  SURFACE_LANES (i, GRAY16_BLOCK) {
    uint32_t before[2] = { 0 };

    SURFACE_UNROLLED (end, 2) {
      const int bin = end * GRAY16_HIGH_BINS + i;

      if (counts[bin] > 0)
        before[end] = surface_atomic_add (
            &selection->recounts[bin], counts[bin]);
    }
    counts[i] = before[0] + before[1];
  }
  if (!surface_is_last_group (at, &selection->n_merged, &shared->is_last))
    return false;

  SURFACE_LANES (i, GRAY16_BLOCK) {
    SURFACE_UNROLLED (end, 2)
      search->within[end].values[i] = surface_atomic_exchange (
          &selection->recounts[end * GRAY16_HIGH_BINS + i], 0u);
  }
  gray16_sum_within (search);
  return true;
}

/* Every group finds the blocks for itself, which is sooner than being told. */
SURFACE_INLINE void
gray16_select (const SurfaceItem *at, const Gray16SelectParams *params,
    SURFACE_LOCAL Gray16SelectShared *shared)
{
  SURFACE_GLOBAL Gray16Census *censuses =
      SURFACE_AS (Gray16Selection, at, 1)->censuses;
  SURFACE_GLOBAL const Gray16Census *census = &censuses[params->turn];
  SURFACE_LOCAL Gray16Search *search = &shared->search;
  const uint32_t counted[] = { census->first[0], census->first[1] };
  bool concludes = at->group == 0;

  SURFACE_LANES (i, GRAY16_BLOCK) {
    search->within[0].values[i] = census->counts[GRAY16_LOW_BINS + i];
    search->within[1].values[i] = census->counts[GRAY16_HIGH_BINS + i];
    search->blocks.values[i] = census->counts[GRAY16_BLOCK_BINS + i];
  }
  gray16_sum_within (search);
  SURFACE_LANES (i, 1) {
    SURFACE_UNROLLED (end, 2)
      search->blocks.values[counted[end] / GRAY16_BLOCK] +=
          search->within[end].sums[GRAY16_BLOCK - 1];
  }
  gray16_find_blocks (search, &params->adapt);

  if (search->ranks.first[0] != counted[0] ||
      search->ranks.first[1] != counted[1])
    concludes = gray16_select_recount (at, params, shared);
  if (!concludes)
    return;

  SURFACE_LANES (end, 2)
    censuses[!params->turn].first[end] = search->ranks.first[end];
  gray16_finish_search (
      search, &params->adapt, SURFACE_AS (Gray16Window, at, 2));
}

#define GRAY16_SELECT_ROLES                   \
  SURFACE_IMAGE (READ, 2 * GRAY16_GRID_STEP), \
      SURFACE_TABLE (UPDATE, sizeof (Gray16Selection))

SURFACE_RESIDENT_GROUPS (gray16_census, 8);
SURFACE_REDUCE_OP (gray16_census, Gray16SelectParams, Gray16CensusShared, 1,
    GRAY16_SELECT_ROLES);
SURFACE_GROUP_OP (gray16_select, Gray16SelectParams, Gray16SelectShared,
    GRAY16_SELECT_ROLES, SURFACE_TABLE (UPDATE, sizeof (Gray16Window)));
