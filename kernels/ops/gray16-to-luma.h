/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Samples to levels, which are stored as they are, in one byte or two. */

#pragma once

#include "kernels/ops/shared/levels.h"

/* A GPU needs the loads of two rows in flight to keep its memory busy. */
SURFACE_INLINE void
gray16_luma8_rows (
    const SurfaceItem *at, const Gray16ConvertParams *params, int rows)
{
  uint16_t samples[2][SURFACE_RUN], levels[SURFACE_RUN];
  uint8_t codes[SURFACE_RUN];

  SURFACE_UNROLLED (row, rows)
    SURFACE_LOAD (samples[row], at, GRAY16_SRC,
        SURFACE_MIN (at->y + row, at->height - 1));
  SURFACE_UNROLLED (row, rows) {
    gray16_make_levels (levels, at, params, samples[row]);
    SURFACE_EACH (i)
      codes[i] = levels[i];
    if (row == 0 || at->y + row < at->height)
      SURFACE_STORE (at, GRAY16_DST0, at->y + row, codes);
  }
}

/* The main job has code of its own, with no test on the way. A CPU then keeps
 * its samples and ramp in registers, and a GPU is bound by memory alone. */
SURFACE_INLINE bool
gray16_luma8_is_plain (const Gray16ConvertParams *params)
{
  return gray16_input_is_plain (params->input) &&
      params->source != GRAY16_FROM_TABLE;
}

SURFACE_INLINE Gray16ConvertParams
gray16_luma8_make_plain (
    const SurfaceItem *at, const Gray16ConvertParams *params)
{
  const Gray16ConvertParams plain = { { 0, 0, GRAY16_NO_SAMPLE },
    gray16_find_ramp (at, params) };

  return plain;
}

SURFACE_INLINE void
gray16_to_luma8 (const SurfaceItem *at, const Gray16ConvertParams *params)
{
  if (gray16_luma8_is_plain (params)) {
    const Gray16ConvertParams plain = gray16_luma8_make_plain (at, params);

    gray16_luma8_rows (at, &plain, 2);
  } else {
    gray16_luma8_rows (at, params, 2);
  }
}

#ifdef SURFACE_VECTORS
/* A CPU does better a row at a time. */
SURFACE_OVERRIDE (gray16_to_luma8, Gray16ConvertParams)
{
  const Gray16ConvertParams plain = gray16_luma8_make_plain (&at, params);
  const Gray16ConvertParams any = *params;
  const SurfaceSlice rows = { .first = 2 * slice->first,
    .end = SURFACE_MIN (2 * slice->end, at.height) };

  if (gray16_luma8_is_plain (params)) {
    SURFACE_SWEEP (at, &rows, 1, gray16_luma8_rows (&at, &plain, 1));
  } else {
    SURFACE_SWEEP (at, &rows, 1, gray16_luma8_rows (&at, &any, 1));
  }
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

SURFACE_RESIDENT_GROUPS (gray16_to_luma8, 8);
SURFACE_MAP_OP (gray16_to_luma8, Gray16ConvertParams, 2, GRAY16_LEVEL_ROLES,
    SURFACE_IMAGE (WRITE, 1));
SURFACE_MAP_OP (gray16_to_luma16, Gray16ConvertParams, 1, GRAY16_LEVEL_ROLES,
    SURFACE_IMAGE (WRITE, 2));
