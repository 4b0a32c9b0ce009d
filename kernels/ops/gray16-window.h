/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds two percentiles in a histogram, and smooths mode=auto's window. One
 * group. */

#pragma once

#include "kernels/ops/shared/search.h"

SURFACE_INLINE void
gray16_window (const SurfaceItem *at, const Gray16AdaptParams *params,
    SURFACE_LOCAL Gray16Search *search)
{
  SURFACE_GLOBAL const Gray16Histogram *histogram = SURFACE_AS (
      Gray16Histogram, at, 0);

  SURFACE_LANES (i, GRAY16_BLOCK)
    search->blocks.values[i] = histogram->blocks[i];
  gray16_find_blocks (search, params);

  SURFACE_LANES (i, GRAY16_BLOCK) {
    SURFACE_FOR (end, 2)
      search->within[end].values[i] =
          histogram->bins[search->ranks.first[end] + i];
  }
  gray16_sum_within (search);
  gray16_finish_search (search, params, SURFACE_AS (Gray16Window, at, 1));
}

SURFACE_GROUP_OP (gray16_window, Gray16AdaptParams, Gray16Search,
    SURFACE_TABLE (READ, sizeof (Gray16Histogram)),
    SURFACE_TABLE (UPDATE, sizeof (Gray16Window)));
