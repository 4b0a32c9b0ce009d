/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What mode=detail and mode=clahe have in common. They make a "tone" of each
 * pixel, which is a level of 255 with a fraction, and store it as a level. */

#pragma once

#include "kernels/ops/shared/adapt.h"

#define GRAY16_TONE_BITS 7
#define GRAY16_WHITE (255 << GRAY16_TONE_BITS)

typedef struct
{
  Gray16Input input;
  uint32_t scale, bias; /* from tones to levels, as in a ramp */
  uint32_t invalid_level;
  uint32_t is_deep; /* a level is stored in two bytes, */
  uint32_t shift; /* and so far up */
} Gray16ToneParams;

/* For values that fit in 16 bits wherever they matter. Vectors are quickest
 * with no more, but a GPU spends an instruction on each narrowing. */
#ifdef SURFACE_VECTORS
typedef int16_t Gray16Short;
typedef uint16_t Gray16Word;
#else
typedef int32_t Gray16Short, Gray16Word;
#endif

/* @value times @share, which has 15 bits of fraction. */
SURFACE_INLINE Gray16Short
gray16_part (Gray16Short value, Gray16Short share)
{
#ifdef SURFACE_VECTORS
  /* Written so, it is one instruction. */
  return (int16_t) (((value * share >> 14) + 1) >> 1);
#else
  return (value * share + 0x4000) >> 15;
#endif
}

/* GCC finds that instruction only for shares that it knows nothing about. */
#ifdef SURFACE_VECTORS
#define GRAY16_HIDE_SHARES(shares) __asm__("" : "+m"(shares))
#else
#define GRAY16_HIDE_SHARES(shares) (void) 0
#endif

/* That share of the way from @from to @to, if they are under 32768 apart. */
SURFACE_INLINE Gray16Word
gray16_between (Gray16Word from, Gray16Word to, Gray16Short share)
{
  return (Gray16Word) (from + gray16_part ((Gray16Short) (to - from), share));
}

/* Where the @i-th of some picks lies across @width. Multiples of the golden
 * ratio fall into step with no pattern. */
SURFACE_INLINE uint16_t
gray16_scatter (uint16_t i, uint16_t width)
{
  return (uint32_t) (uint16_t) (i * 40503u) * width >> 16;
}

/* A run of samples from anywhere in plane 0. */
SURFACE_INLINE void
gray16_pick (uint16_t *samples, const SurfaceItem *at, Gray16Input input,
    const uint16_t *x, const uint16_t *y)
{
  SURFACE_EACH (i) {
#ifdef SURFACE_VECTORS
    uint16_t word;

    memcpy (
        &word, surface_plane_row (&at->planes[0], y[i]) + 2 * (size_t) x[i], 2);
    __asm__("" : "+r"(word)); /* the vectoriser would take thrice the time */
    samples[i] = word;
#else
    samples[i] = surface_fetch (at, 0, 2, x[i], y[i]);
#endif
  }
  gray16_decode_run (input, samples);
}

/* Spoils @tones. */
SURFACE_INLINE void
gray16_store_tones (const SurfaceItem *at, const Gray16ToneParams *params,
    int plane, int y, uint16_t *tones, const uint16_t *samples)
{
  const uint16_t invalid = params->input.invalid, black = params->invalid_level;
  uint16_t words[SURFACE_RUN];
  uint8_t bytes[SURFACE_RUN];

  surface_scale16 (tones, params->scale, params->bias);
  if (params->input.invalid != GRAY16_NO_SAMPLE) {
    SURFACE_EACH (i)
      tones[i] = samples[i] == invalid ? black : tones[i];
  }

  if (params->is_deep) {
    SURFACE_EACH (i)
      words[i] = tones[i] * (uint16_t) (1 << params->shift);
    SURFACE_STORE (at, plane, y, words);
  } else {
    SURFACE_EACH (i)
      bytes[i] = tones[i];
    SURFACE_STORE (at, plane, y, bytes);
  }
}
