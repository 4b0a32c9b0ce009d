/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reverses planes_split, and has its planes and parameters. A plane that is
 * left out is neutral chroma. */

#pragma once

#include "kernels/ops/shared/pairs.h"

#define PLANES_MERGE(type, pair)                                            \
  do {                                                                      \
    pair pairs[SURFACE_RUN];                                                \
    type samples[2][SURFACE_RUN];                                           \
                                                                            \
    SURFACE_UNROLLED (c, 2) {                                               \
      if (at->planes[1 + c].data) {                                         \
        SURFACE_LOAD (samples[c], at, 1 + c, at->y);                        \
      } else {                                                              \
        SURFACE_EACH (i)                                                    \
          samples[c][i] = 1u << (8 * sizeof (type) - 1);                    \
      }                                                                     \
    }                                                                       \
    SURFACE_EACH (i)                                                        \
      pairs[i] = samples[0][i] | (pair) samples[1][i] << 8 * sizeof (type); \
    SURFACE_STORE (at, 0, at->y, pairs);                                    \
  } while (0)

SURFACE_INLINE void
planes_merge (const SurfaceItem *at, const PlanesSplitParams *params)
{
  if (params->is_deep)
    PLANES_MERGE (uint16_t, uint32_t);
  else
    PLANES_MERGE (uint8_t, uint16_t);
}

SURFACE_RESIDENT_GROUPS (planes_merge, 8);
SURFACE_MAP_OP (planes_merge, PlanesSplitParams, 1, SURFACE_IMAGE (WRITE, 4),
    SURFACE_IMAGE (READ, 2), SURFACE_IMAGE (READ, 2));
