/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds two percentiles in a histogram, and smooths mode=auto's window. One
 * group. */

#pragma once

#include "kernels/ops/shared/search.h"

SURFACE_INLINE void
gray16_window (const SurfaceItem *at, const Gray16AdaptParams *params,
    SURFACE_LOCAL Gray16Search *search)
{
  gray16_search_histogram (search, params, SURFACE_AS (Gray16Histogram, at, 0),
      SURFACE_AS (Gray16Window, at, 1));
}

SURFACE_GROUP_OP (gray16_window, Gray16AdaptParams, Gray16Search,
    SURFACE_TABLE (READ, sizeof (Gray16Histogram)),
    SURFACE_TABLE (UPDATE, sizeof (Gray16Window)));
