/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Samples to levels, which are stored as they are, in one byte or two. */

#pragma once

#include "kernels/ops/shared/levels.h"

SURFACE_INLINE void
gray16_to_luma8 (const SurfaceItem *at, const Gray16ConvertParams *params)
{
  uint16_t levels[SURFACE_RUN];
  uint8_t codes[SURFACE_RUN];

  gray16_find_levels (levels, at, params, at->y);
  SURFACE_EACH (i)
    codes[i] = levels[i];
  SURFACE_STORE (at, GRAY16_DST0, at->y, codes);
}

#ifdef SURFACE_VECTORS
/* With no test on the way, the main job's samples and ramp stay in registers.
 */
SURFACE_OVERRIDE (gray16_to_luma8, Gray16ConvertParams)
{
  const Gray16ConvertParams plain = { { 0, 0, GRAY16_NO_SAMPLE },
    gray16_find_ramp (&at, params) };

  if (memcmp (&params->input, &plain.input, sizeof plain.input) != 0 ||
      params->source == GRAY16_FROM_TABLE)
    return false;

  SURFACE_SWEEP (at, slice, 1, gray16_to_luma8 (&at, &plain));
  return true;
}
#endif

SURFACE_INLINE void
gray16_to_luma16 (const SurfaceItem *at, const Gray16ConvertParams *params)
{
  uint16_t levels[SURFACE_RUN];

  gray16_find_levels (levels, at, params, at->y);
  SURFACE_EACH (i)
    levels[i] *= (uint16_t) (1 << params->shift);
  SURFACE_STORE (at, GRAY16_DST0, at->y, levels);
}

SURFACE_MAP_OP (gray16_to_luma8, Gray16ConvertParams, 1, GRAY16_LEVEL_ROLES,
    SURFACE_IMAGE (WRITE, 1));
SURFACE_MAP_OP (gray16_to_luma16, Gray16ConvertParams, 1, GRAY16_LEVEL_ROLES,
    SURFACE_IMAGE (WRITE, 2));
