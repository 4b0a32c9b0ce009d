/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds the least and the greatest valid sample, and copies mode=auto's window
 * beside them if there is one. */

#pragma once

#include "kernels/ops/shared/adapt.h"

/* Starts zeroed, and stays so in its first two if no sample is valid. */
typedef struct
{
  uint32_t below_top; /* GRAY16_N_SAMPLES - the least sample */
  uint32_t above_bottom; /* the greatest sample + 1 */
  int32_t window_low, window_high;
} Gray16Extent;

SURFACE_INLINE void
gray16_extent (const SurfaceItem *at, const Gray16Input *input,
    SURFACE_LOCAL Gray16Extent *shared)
{
  const uint16_t invalid = input->invalid,
                 has_invalid = input->invalid == GRAY16_NO_SAMPLE ? 0 : 0xffff;
  uint16_t samples[SURFACE_RUN], least = 0xffff, greatest = 0;

  SURFACE_LOAD (samples, at, 0, at->y);
  gray16_decode_run (*input, samples);
  SURFACE_EACH (i) {
    uint16_t mask = samples[i] == invalid ? has_invalid : 0;
    uint16_t high = samples[i] | mask, low = samples[i] & ~mask;

    least = SURFACE_MIN (least, high);
    greatest = SURFACE_MAX (greatest, low);
  }

  if (least <= greatest) {
    surface_atomic_max (
        &shared->below_top, (uint32_t) GRAY16_N_SAMPLES - least);
    surface_atomic_max (&shared->above_bottom, greatest + 1u);
  }
}

SURFACE_INLINE void
gray16_extent_merge (const SurfaceItem *at, const Gray16Input *input,
    SURFACE_LOCAL Gray16Extent *shared)
{
  SURFACE_GLOBAL Gray16Extent *result = SURFACE_AS (Gray16Extent, at, 1);
  SURFACE_GLOBAL const Gray16Window *window = SURFACE_AS (Gray16Window, at, 2);

  SURFACE_LANES (i, 1) {
    surface_atomic_max (&result->below_top, shared->below_top);
    surface_atomic_max (&result->above_bottom, shared->above_bottom);
    if (window && at->group == 0)
      result->window_low = window->low, result->window_high = window->high;
  }
}

SURFACE_REDUCE_OP (gray16_extent, Gray16Input, Gray16Extent, 1,
    SURFACE_IMAGE (READ, 2), SURFACE_TABLE (UPDATE, sizeof (Gray16Extent)),
    SURFACE_TABLE (READ, sizeof (Gray16Window)));
