/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* These do the work of gray16_histogram and gray16_window with no bin for each
 * sample, which suits a GPU. gray16_select finds the blocks that the
 * percentiles lie in, and counts single values within the last frame's. Mostly
 * those are the same, and gray16_recount, which must follow it, has nothing to
 * do. */

#pragma once

#include "kernels/ops/shared/grid.h"
#include "kernels/ops/shared/search.h"

#define GRAY16_SELECT_ROWS 2

/* More would be quicker when they have work, but slower when they have none. */
#define GRAY16_RECOUNT_GROUPS 20

typedef struct
{
  Gray16HistogramParams grid;
  Gray16AdaptParams adapt;
  int32_t width, height; /* of the grid */
} Gray16SelectParams;

/* Within the low block, within the high one, and of all blocks. */
typedef uint32_t Gray16SelectCounts[3][GRAY16_BLOCK];

/* Starts zeroed. Each launch leaves the first two so. */
typedef struct
{
  Gray16SelectCounts counts;
  uint32_t n_merged;
  Gray16Ranks ranks;
  uint32_t needs_recount;
} Gray16Selection;

typedef struct
{
  Gray16SelectCounts counts;
  Gray16Search search;
  uint32_t is_last;
} Gray16SelectShared;

SURFACE_INLINE void
gray16_select_count (const SurfaceItem *at, const Gray16SelectParams *params,
    SURFACE_LOCAL Gray16SelectShared *shared, uint32_t low, uint32_t high,
    bool with_blocks)
{
  uint16_t samples[GRAY16_SELECT_ROWS][SURFACE_RUN];

  SURFACE_UNROLLED (row, GRAY16_SELECT_ROWS)
    gray16_grid_load (samples[row], at, &params->grid,
        SURFACE_MIN (at->y + row, at->height - 1));

  SURFACE_UNROLLED (row, GRAY16_SELECT_ROWS) {
    const int count = at->y + row < at->height ? at->count : 0;

    SURFACE_EACH (i) {
      const uint32_t sample = samples[row][i];

      if (i < count && sample != params->grid.input.invalid) {
        if (sample - low < GRAY16_BLOCK)
          surface_atomic_add (&shared->counts[0][sample - low], 1u);
        if (sample - high < GRAY16_BLOCK)
          surface_atomic_add (&shared->counts[1][sample - high], 1u);
        if (with_blocks)
          surface_atomic_add (&shared->counts[2][sample / GRAY16_BLOCK], 1u);
      }
    }
  }
}

/* Adds the group's counts to the others', and returns whether it is the last,
 * which then has the totals. */
SURFACE_INLINE bool
gray16_select_gather (
    const SurfaceItem *at, SURFACE_LOCAL Gray16SelectShared *shared)
{
  SURFACE_GLOBAL Gray16Selection *selection = SURFACE_AS (
      Gray16Selection, at, 1);

  SURFACE_LANES (i, GRAY16_BLOCK) {
    uint32_t before[3] = { 0 };

    SURFACE_UNROLLED (kind, 3) {
      if (shared->counts[kind][i] > 0)
        before[kind] = surface_atomic_add (
            &selection->counts[kind][i], shared->counts[kind][i]);
    }
    shared->counts[0][i] = before[0] + before[1] + before[2];
  }
  if (!surface_is_last_group (at, &selection->n_merged, &shared->is_last))
    return false;

  SURFACE_LANES (i, GRAY16_BLOCK) {
    uint32_t totals[3];

    SURFACE_UNROLLED (kind, 3)
      totals[kind] = surface_atomic_exchange (&selection->counts[kind][i], 0u);
    SURFACE_UNROLLED (kind, 3)
      shared->counts[kind][i] = totals[kind];
  }
  return true;
}

SURFACE_INLINE void
gray16_select_finish (const SurfaceItem *at, const Gray16SelectParams *params,
    SURFACE_LOCAL Gray16SelectShared *shared)
{
  SURFACE_LANES (i, GRAY16_BLOCK) {
    SURFACE_UNROLLED (end, 2)
      shared->search.scans[end].values[i] = shared->counts[end][i];
  }
  gray16_finish_search (
      &shared->search, &params->adapt, SURFACE_AS (Gray16Window, at, 2));
}

SURFACE_INLINE void
gray16_select (const SurfaceItem *at, const Gray16SelectParams *params,
    SURFACE_LOCAL Gray16SelectShared *shared)
{
  SURFACE_GLOBAL const Gray16Ranks *ranks =
      &SURFACE_AS (Gray16Selection, at, 1)->ranks;

  gray16_select_count (
      at, params, shared, ranks->first[0], ranks->first[1], true);
}

SURFACE_INLINE void
gray16_select_merge (const SurfaceItem *at, const Gray16SelectParams *params,
    SURFACE_LOCAL Gray16SelectShared *shared)
{
  SURFACE_GLOBAL Gray16Selection *selection = SURFACE_AS (
      Gray16Selection, at, 1);
  SURFACE_LOCAL Gray16Search *search = &shared->search;
  const uint32_t low = selection->ranks.first[0],
                 high = selection->ranks.first[1];
  bool is_found;

  if (!gray16_select_gather (at, shared))
    return;

  SURFACE_LANES (i, GRAY16_BLOCK)
    search->scans[0].values[i] = shared->counts[2][i];
  gray16_find_blocks (search, &params->adapt);

  is_found = search->ranks.first[0] == low && search->ranks.first[1] == high;
  SURFACE_LANES (i, 1) {
    selection->ranks = search->ranks;
    selection->needs_recount = !is_found;
  }
  if (is_found)
    gray16_select_finish (at, params, shared);
}

SURFACE_INLINE void
gray16_recount (const SurfaceItem *at, const Gray16SelectParams *params,
    SURFACE_LOCAL Gray16SelectShared *shared)
{
  SURFACE_GLOBAL const Gray16Selection *selection = SURFACE_AS (
      Gray16Selection, at, 1);
  const int across = (params->width - 1) / SURFACE_RUN + 1,
            n_runs = across * ((params->height - 1) / GRAY16_SELECT_ROWS + 1),
            share = (n_runs - 1) / at->n_groups + 1, first = at->group * share;
  SurfaceItem run = *at;

  if (!selection->needs_recount)
    return;

  SURFACE_LANES (i, GRAY16_BLOCK) {
    SURFACE_UNROLLED (kind, 3)
      shared->counts[kind][i] = 0;
  }
  SURFACE_LANES (i, 1)
    shared->search.ranks = selection->ranks;
  surface_barrier ();

  run.width = params->width, run.height = params->height;
  SURFACE_LANES (i, SURFACE_MIN (share, n_runs - first)) {
    run.x = (first + i) % across * SURFACE_RUN;
    run.y = (first + i) / across * GRAY16_SELECT_ROWS;
    run.count = SURFACE_MIN (run.width - run.x, SURFACE_RUN);
    gray16_select_count (&run, params, shared, shared->search.ranks.first[0],
        shared->search.ranks.first[1], false);
  }
  surface_barrier ();

  if (gray16_select_gather (at, shared))
    gray16_select_finish (at, params, shared);
}

#define GRAY16_SELECT_ROLES                             \
  SURFACE_IMAGE (READ, 2 * GRAY16_GRID_STEP),           \
      SURFACE_TABLE (UPDATE, sizeof (Gray16Selection)), \
      SURFACE_TABLE (UPDATE, sizeof (Gray16Window))

SURFACE_RESIDENT_GROUPS (gray16_select, 8);
SURFACE_REDUCE_OP (gray16_select, Gray16SelectParams, Gray16SelectShared,
    GRAY16_SELECT_ROWS, GRAY16_SELECT_ROLES);
SURFACE_GROUP_OP (gray16_recount, Gray16SelectParams, Gray16SelectShared,
    GRAY16_SELECT_ROLES);
