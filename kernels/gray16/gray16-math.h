/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The arithmetic of gray16convert, for every backend. It is all in integers, so
 * that they all give the same bytes.
 *
 * A "sample" here is 0..65535 and rises with the scene: byte order is undone
 * and signed input is offset by 32768. A "level" is what a sample maps to: a
 * code of the output, or an index into a palette. */

#pragma once

#include "kernels/common/portable.h"

#define GRAY16_N_SAMPLES 65536
#define GRAY16_NO_SAMPLE GRAY16_N_SAMPLES

/* A histogram has a bin for each sample, then one for each block of samples. */
#define GRAY16_BLOCK 256
#define GRAY16_HISTOGRAM_BINS (GRAY16_N_SAMPLES + GRAY16_BLOCK)

/* Samples that a GPU work item counts. On an H200, 2 and 8 both make mode=auto
 * about a tenth slower on noise. */
#define GRAY16_SAMPLES_PER_ITEM 4

/* The unit of percentiles (a millionth of a percent) and of the plateau. */
#define GRAY16_WHOLE 100000000

/* Fraction bits of smoothed values, and of the weight of the past. */
#define GRAY16_FRACTION 16

/* An equalised sample's place between black and white is 0..1 << this. */
#define GRAY16_SHARE_BITS 30

typedef struct
{
  uint32_t swap;
  uint32_t flip; /* 0x8000 for signed input */
  uint32_t invalid; /* a sample, or GRAY16_NO_SAMPLE */
} Gray16Input;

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

typedef enum
{
  GRAY16_FROM_PARAMS, /* the ramp in the parameters */
  GRAY16_FROM_WINDOW, /* the ramp in a Gray16Window */
  GRAY16_FROM_TABLE, /* 16 bits for each sample */
  GRAY16_FROM_BYTES, /* no level: the sample's bytes are Y and U */
} Gray16Source;

typedef struct
{
  Gray16Input input;
  Gray16Ramp ramp;
  uint32_t source; /* Gray16Source */
  uint32_t invalid_level;
  uint32_t shift; /* of 16-bit output codes within their words */
  int32_t width, height;
  uint32_t bypass_cache; /* a hint, for 8-bit planes on the CPU */
} Gray16ConvertParams;

typedef struct
{
  int32_t width, height;
  uint32_t u_step; /* bytes from one U sample to the next: 1 or 2 */
} Gray16UnpackParams;

/* The samples that statistics are taken from. */
typedef struct
{
  Gray16Input input;
  int32_t x, y, columns, rows, step_x, step_y;
} Gray16Grid;

typedef struct
{
  Gray16Span span;
  uint32_t low_percentile, high_percentile, plateau;
  int32_t min_span;
  uint32_t past; /* the weight of earlier frames */
  uint32_t epoch; /* never 0; a new one forgets the past */
} Gray16AdaptParams;

/* What mode=auto carries from frame to frame. */
typedef struct
{
  Gray16Ramp ramp;
  int32_t low, high;
  uint32_t smooth_low, smooth_high;
  uint32_t epoch;
} Gray16Window;

/* What mode=equalize does, and its working space. */
typedef struct
{
  uint32_t shares[GRAY16_N_SAMPLES];
  uint32_t block_weights[GRAY16_BLOCK];
  uint32_t first_weight; /* of the lowest sample that occurs */
  uint32_t epoch, is_fresh;
} Gray16Equalizer;

/* Starts zeroed, and stays so in its first two if no sample is valid. */
typedef struct
{
  uint32_t below_top; /* GRAY16_N_SAMPLES - the least sample */
  uint32_t above_bottom; /* the greatest sample + 1 */
  int32_t window_low, window_high;
} Gray16Extent;

typedef struct
{
  Gray16Grid grid;
  uint32_t has_window;
} Gray16ExtentParams;

/* Decodes one word, or two at once. */
SURFACE_FUNC uint32_t
gray16_decode_pair (Gray16Input input, uint32_t pair)
{
  return (input.swap ? surface_swap16 (pair) : pair) ^ input.flip * 0x10001;
}

SURFACE_FUNC uint32_t
gray16_read (Gray16Input input, SURFACE_GLOBAL const uint8_t *p)
{
  return gray16_decode_pair (input, surface_read16 (p)) & 0xffff;
}

SURFACE_FUNC uint32_t
gray16_ramp_apply (Gray16Ramp ramp, uint32_t sample)
{
  return (SURFACE_CLAMP (sample, ramp.low, ramp.high) * ramp.scale +
             ramp.bias) >>
      16;
}

/* The ramp from span.first that goes (sample - low) * scale + bias onwards. */
SURFACE_FUNC Gray16Ramp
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
SURFACE_FUNC Gray16Ramp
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
SURFACE_FUNC Gray16Ramp
gray16_ramp_for_shift (Gray16Span span, uint32_t low, uint32_t depth)
{
  return gray16_ramp_make (
      span, low, low + (1u << depth) - 1, 1u << (24 - depth), 0);
}

/* The stored form of mode=pack, as a palette entry. It must never change. */
SURFACE_FUNC uint32_t
gray16_pack (uint32_t sample)
{
  return surface_swap16 (sample) | 128 << 16;
}

SURFACE_FUNC uint32_t
gray16_average (uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
  return (a + b + c + d + 2) >> 2;
}

/* The nearest rank of @percentile among @count samples, from 1. */
SURFACE_FUNC uint32_t
gray16_rank (uint32_t percentile, uint32_t count)
{
  uint32_t rank =
      (uint32_t) (((uint64_t) percentile * count + GRAY16_WHOLE - 1) /
          GRAY16_WHOLE);

  return SURFACE_MAX (rank, 1u);
}

SURFACE_FUNC uint32_t
gray16_smooth (uint32_t past_value, uint32_t value, uint32_t past)
{
  uint64_t one = 1u << GRAY16_FRACTION;

  return (uint32_t) ((past_value * (uint64_t) past + value * (one - past) +
                         one / 2) >>
      GRAY16_FRACTION);
}

/* Takes in a frame whose percentiles are @low and @high. A frame with no valid
 * sample leaves the past as it is. */
SURFACE_FUNC Gray16Window
gray16_window_update (Gray16Window window, Gray16AdaptParams params,
    uint32_t count, uint32_t low, uint32_t high)
{
  uint32_t past = window.epoch == params.epoch ? params.past : 0;
  uint32_t rounding = 1u << (GRAY16_FRACTION - 1);
  int32_t lack;

  if (count > 0) {
    window.smooth_low = gray16_smooth (
        window.smooth_low, low << GRAY16_FRACTION, past);
    window.smooth_high = gray16_smooth (
        window.smooth_high, high << GRAY16_FRACTION, past);
    window.epoch = params.epoch;
  } else if (window.epoch != params.epoch) {
    window.smooth_low = 0;
    window.smooth_high = 0xffffu << GRAY16_FRACTION;
  }

  window.low = (int32_t) ((window.smooth_low + rounding) >> GRAY16_FRACTION);
  window.high = (int32_t) ((window.smooth_high + rounding) >> GRAY16_FRACTION);

  lack = params.min_span - (window.high - window.low);
  if (lack > 0) {
    /* A flat scene stays in the very middle. */
    lack += window.high == window.low ? lack & 1 : 0;
    window.low -= lack / 2;
    window.high += lack - lack / 2;
  }

  window.ramp = gray16_ramp_for_window (params.span, window.low, window.high);
  return window;
}

/* The most that one value may weigh among @count samples. */
SURFACE_FUNC uint32_t
gray16_plateau (Gray16AdaptParams params, uint32_t count)
{
  uint32_t limit =
      (uint32_t) ((uint64_t) params.plateau * count / GRAY16_WHOLE);

  return SURFACE_MAX (limit, 1u);
}

/* 2^(GRAY16_SHARE_BITS + 24) over the weight above the lowest sample. */
SURFACE_FUNC uint64_t
gray16_share_scale (uint32_t total, uint32_t first)
{
  return total > first ?
      (((uint64_t) 1 << (GRAY16_SHARE_BITS + 24)) + total - first - 1) /
          (total - first) :
      0;
}

/* Where a sample belongs that has @weight, and @cumulative up to and including
 * itself. The lowest is black and the highest white; a lone value is between.
 */
SURFACE_FUNC uint32_t
gray16_share (
    uint32_t cumulative, uint32_t weight, uint32_t first, uint64_t scale)
{
  if (cumulative == 0)
    return 0;
  if (scale == 0)
    return 1u << (GRAY16_SHARE_BITS - (weight > 0));
  return (uint32_t) ((cumulative - first) * scale >> 24);
}

SURFACE_FUNC uint32_t
gray16_share_level (Gray16Span span, uint32_t share)
{
  uint64_t range = (uint32_t) SURFACE_MAX (
      span.last - span.first, span.first - span.last);
  uint32_t steps =
      (uint32_t) ((share * range + (1u << (GRAY16_SHARE_BITS - 1))) >>
          GRAY16_SHARE_BITS);

  return span.last < span.first ? span.first - steps : span.first + steps;
}
