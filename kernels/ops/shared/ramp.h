/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Linear maps from samples to levels. A "level" is a code of the output, or an
 * index into a palette. They are all in integers, so that every backend gives
 * the same bytes. */

#pragma once

#include "kernels/ops/shared/samples.h"

/* level = (clamp (sample, low, high) * scale + bias) >> 16, modulo 2^32 */
typedef struct
{
  uint32_t low, high;
  uint32_t scale, bias;
} Gray16Ramp;

/* The levels of the darkest and the brightest sample; they fall for invert. */
typedef struct
{
  int32_t first, last;
} Gray16Span;

/* Vectors are quickest in 16 bits. A GPU has no such arithmetic, and would take
 * twice the instructions. */
SURFACE_INLINE void
gray16_ramp_apply (Gray16Ramp ramp, uint16_t *levels, const uint16_t *samples)
{
#ifdef SURFACE_VECTORS
  const uint16_t low = ramp.low, high = ramp.high;

  SURFACE_EACH (i) {
    uint16_t above = SURFACE_MAX (samples[i], low);

    levels[i] = SURFACE_MIN (above, high);
  }
  surface_scale16 (levels, ramp.scale, ramp.bias);
#else
  SURFACE_EACH (i) {
    const uint32_t inside = SURFACE_CLAMP (samples[i], ramp.low, ramp.high);

    levels[i] = (inside * ramp.scale + ramp.bias) >> 16;
  }
#endif
}

/* The ramp from span.first that goes (sample - low) * scale + bias onwards. */
SURFACE_INLINE Gray16Ramp
gray16_ramp_make (
    Gray16Span span, uint32_t low, uint32_t high, uint32_t scale, uint32_t bias)
{
  uint32_t first = (uint32_t) span.first << 16;
  Gray16Ramp ramp = { low, high, scale, first + bias - low * scale };

  if (span.last < span.first) {
    ramp.scale = 0 - scale;
    ramp.bias = first + 0xffff - bias + low * scale;
  }
  return ramp;
}

/* Maps @low..@high, which may reach beyond the samples, onto @span. The slope
 * is rounded down, and so loses less than one level over the whole ramp; the
 * bias shares that between the ends, which leaves both exact. */
SURFACE_INLINE Gray16Ramp
gray16_ramp_for_window (Gray16Span span, int32_t low, int32_t high)
{
  int32_t top = SURFACE_MAX (high, low + 1);
  int32_t from = SURFACE_CLAMP (low, 0, 0xffff),
          to = SURFACE_CLAMP (top, 0, 0xffff);
  uint64_t rise =
      (uint64_t) SURFACE_MAX (span.last - span.first, span.first - span.last)
      << 16;
  uint32_t run = (uint32_t) (top - low);
  uint32_t scale = (uint32_t) rise / run;
  uint32_t start = from == low ?
      0 :
      (uint32_t) (rise * (uint32_t) (SURFACE_CLAMP (from, low, top) - low) /
          run);
  uint32_t end = (uint32_t) (to == top ?
          rise :
          rise * (uint32_t) (SURFACE_CLAMP (to, low, top) - low) / run);
  uint32_t loss = end - start - (uint32_t) (to - from) * scale;

  return gray16_ramp_make (span, (uint32_t) from, (uint32_t) to, scale,
      start + (0x10000 + loss) / 2);
}

/* min ((sample - low) >> (depth - 8), 255), for a span of 256 levels. */
SURFACE_INLINE Gray16Ramp
gray16_ramp_for_shift (Gray16Span span, uint32_t low, uint32_t depth)
{
  return gray16_ramp_make (
      span, low, low + (1u << depth) - 1, 1u << (24 - depth), 0);
}
