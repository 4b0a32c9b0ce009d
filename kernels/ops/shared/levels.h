/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The first half of each of gray16convert's conversions: samples to levels. */

#pragma once

#include "kernels/ops/shared/adapt.h"

/* Levels are 16 bits and black needs one more; with this many colours no step
 * in any map reaches a thousandth of the range. */
#define GRAY16_MAX_COLORS 16384

/* The planes of those ops. The last three are for colour. */
enum
{
  GRAY16_SRC,
  GRAY16_STATE, /* what params.source names, if anything */
  GRAY16_DST0,
  GRAY16_PALETTE,
  GRAY16_DST1,
  GRAY16_DST2
};

#define GRAY16_LEVEL_ROLES \
  SURFACE_IMAGE (READ, 2), \
      SURFACE_TABLE (READ, sizeof (uint16_t[GRAY16_N_SAMPLES]))

typedef enum
{
  GRAY16_FROM_PARAMS, /* the ramp in the parameters */
  GRAY16_FROM_WINDOW, /* the ramp in a Gray16Window */
  GRAY16_FROM_TABLE, /* 16 bits for each sample */
} Gray16Source;

typedef struct
{
  Gray16Input input;
  Gray16Ramp ramp;
  uint32_t source; /* Gray16Source */
  uint32_t invalid_level;
  uint32_t shift; /* of 16-bit output codes within their words */
} Gray16ConvertParams;

SURFACE_INLINE Gray16Ramp
gray16_find_ramp (const SurfaceItem *at, const Gray16ConvertParams *params)
{
  return params->source == GRAY16_FROM_WINDOW ?
      SURFACE_AS (Gray16Window, at, GRAY16_STATE)->ramp :
      params->ramp;
}

SURFACE_INLINE void
gray16_make_levels (uint16_t *levels, const SurfaceItem *at,
    const Gray16ConvertParams *params, uint16_t *samples)
{
  const Gray16Ramp ramp = gray16_find_ramp (at, params);
  const uint16_t invalid = params->input.invalid, black = params->invalid_level;

  gray16_decode_run (params->input, samples);
  if (params->source == GRAY16_FROM_TABLE) {
    SURFACE_LOOK_UP (levels, SURFACE_AS (uint16_t, at, GRAY16_STATE), samples);
  } else {
    gray16_ramp_apply (ramp, levels, samples);
  }

  if (params->input.invalid != GRAY16_NO_SAMPLE) {
    SURFACE_EACH (i)
      levels[i] = samples[i] == invalid ? black : levels[i];
  }
}

SURFACE_INLINE void
gray16_find_levels (uint16_t *levels, const SurfaceItem *at,
    const Gray16ConvertParams *params, int y)
{
  uint16_t samples[SURFACE_RUN];

  SURFACE_LOAD (samples, at, GRAY16_SRC, y);
  gray16_make_levels (levels, at, params, samples);
}
