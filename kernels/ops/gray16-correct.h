/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* (sample - dark) * gain + pedestal. gray16_repair also replaces bad pixels, in
 * the same pass: it corrects their neighbours a second time, which costs less
 * than a frame in between. */

#pragma once

#include "kernels/ops/shared/limits.h"
#include "kernels/ops/shared/median.h"

/* The three of the calibration may each be left out. */
enum
{
  GRAY16_CORRECT_SRC,
  GRAY16_CORRECT_DARK, /* samples */
  GRAY16_CORRECT_CODES,
  GRAY16_CORRECT_FINE,
  GRAY16_CORRECT_DST
};

/* A pixel's code is one of these, or else gives the bits of its gain, a float:
 *   base + (code << shift) + fine */
enum
{
  GRAY16_CODE_BAD, /* always repaired */
  GRAY16_CODE_BLIND, /* the same, but an invalid sample is only that */
  GRAY16_CODE_LOST, /* too far from any good pixel */
  GRAY16_CODE_FIRST_GAIN
};

/* On a CPU, what few runs need stays out of the loop. */
#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)
#define GRAY16_SELDOM SURFACE_INLINE
#else
#define GRAY16_SELDOM static __attribute__ ((noinline, unused))
#endif

/* Its product with any difference of samples fits in 32 bits. */
#define GRAY16_MAX_GAIN 32000

typedef struct
{
  Gray16Limits limits;
  uint32_t base, shift;
  float bias; /* the pedestal's sample, and a half */
  uint32_t repairs_invalid;
} Gray16CorrectParams;

SURFACE_INLINE uint16_t
gray16_correct_sample (const Gray16CorrectParams *params, int32_t difference,
    uint32_t coarse, uint32_t fine)
{
  const float gain = surface_bits_to_float (
      params->base + (coarse << params->shift) + fine);
  int32_t result = (int32_t) ((float) difference * gain + params->bias);

  result = SURFACE_MAX (result, (int32_t) params->limits.low);
  return SURFACE_MIN (result, (int32_t) params->limits.high);
}

SURFACE_INLINE void
gray16_correct_pixels (const SurfaceItem *at, const Gray16CorrectParams *params,
    uint16_t *samples, uint16_t *codes, uint16_t *results)
{
  uint16_t dark[SURFACE_RUN], fine[SURFACE_RUN];

  SURFACE_LOAD_SOME (samples, SURFACE_RUN, at, GRAY16_CORRECT_SRC, at->y);
  if (at->planes[GRAY16_CORRECT_DARK].data) {
    SURFACE_LOAD (dark, at, GRAY16_CORRECT_DARK, at->y);
  } else {
    SURFACE_EACH (i)
      dark[i] = params->limits.input.flip;
  }
  if (at->planes[GRAY16_CORRECT_CODES].data) {
    SURFACE_LOAD_SOME (codes, SURFACE_RUN, at, GRAY16_CORRECT_CODES, at->y);
  } else {
    SURFACE_EACH (i)
      codes[i] = GRAY16_CODE_FIRST_GAIN;
  }

  gray16_decode_run (params->limits.input, samples);
  if (at->planes[GRAY16_CORRECT_FINE].data) {
    SURFACE_LOAD (fine, at, GRAY16_CORRECT_FINE, at->y);
    SURFACE_EACH (i)
      results[i] = gray16_correct_sample (
          params, samples[i] - dark[i], codes[i], fine[i]);
  } else {
    SURFACE_EACH (i)
      results[i] = gray16_correct_sample (
          params, samples[i] - dark[i], codes[i], 0);
  }
  gray16_keep_holes (params->limits, results, samples);
}

SURFACE_INLINE void
gray16_correct (const SurfaceItem *at, const Gray16CorrectParams *params)
{
  uint16_t samples[SURFACE_RUN], codes[SURFACE_RUN], results[SURFACE_RUN];

  gray16_correct_pixels (at, params, samples, codes, results);
  gray16_encode_samples (params->limits.input, results);
  SURFACE_STORE (at, GRAY16_CORRECT_DST, at->y, results);
}

SURFACE_INLINE uint32_t
gray16_repair_fetch (
    const SurfaceItem *at, int plane, int x, int y, uint32_t otherwise)
{
  return at->planes[plane].data ? surface_fetch (at, plane, 2, x, y) :
                                  otherwise;
}

/* The result for a good pixel, and otherwise GRAY16_NO_SAMPLE. */
SURFACE_INLINE uint32_t
gray16_repair_neighbour (
    const SurfaceItem *at, const Gray16CorrectParams *params, int x, int y)
{
  const Gray16Input input = params->limits.input;
  uint32_t sample, dark, coarse, fine;

  if ((uint32_t) x >= (uint32_t) at->width ||
      (uint32_t) y >= (uint32_t) at->height)
    return GRAY16_NO_SAMPLE;

  sample = gray16_decode (
      input, surface_fetch (at, GRAY16_CORRECT_SRC, 2, x, y));
  dark = gray16_repair_fetch (at, GRAY16_CORRECT_DARK, x, y, input.flip);
  coarse = gray16_repair_fetch (
      at, GRAY16_CORRECT_CODES, x, y, GRAY16_CODE_FIRST_GAIN);
  fine = gray16_repair_fetch (at, GRAY16_CORRECT_FINE, x, y, 0);
  if (sample == input.invalid || coarse < GRAY16_CODE_FIRST_GAIN)
    return GRAY16_NO_SAMPLE;
  return gray16_keep_valid (params->limits,
      gray16_correct_sample (params, (int32_t) (sample - dark), coarse, fine));
}

/* The 8 words around @x, @y, or else @otherwise. The frame's edges repeat. */
SURFACE_INLINE void
gray16_repair_gather (const SurfaceItem *at, int plane, int x, int y,
    uint16_t otherwise, uint16_t *words)
{
  const int xs[3] = { SURFACE_MAX (x - 1, 0), x,
    SURFACE_MIN (x + 1, at->width - 1) };
  const int ys[3] = { SURFACE_MAX (y - 1, 0), y,
    SURFACE_MIN (y + 1, at->height - 1) };

  if (at->planes[plane].data) {
    SURFACE_UNROLLED (n, 8)
      words[n] = surface_fetch (at, plane, 2, xs[GRAY16_NEIGHBOUR (n) % 3],
          ys[GRAY16_NEIGHBOUR (n) / 3]);
  } else {
    SURFACE_FOR (n, 8)
      words[n] = otherwise;
  }
}

/* The median of the good pixels in the 3x3, or GRAY16_NO_SAMPLE. With no branch
 * between them, all its loads wait for memory together. */
SURFACE_INLINE uint32_t
gray16_repair_from_near (
    const SurfaceItem *at, const Gray16CorrectParams *params, int x, int y)
{
  const Gray16CorrectParams own = *params;
  const Gray16Input input = own.limits.input;
  /* A bit for each neighbour. */
  const uint32_t outside = (x == 0 ? 0x29 : 0) | (y == 0 ? 0x07 : 0) |
      (x == at->width - 1 ? 0x94 : 0) | (y == at->height - 1 ? 0xe0 : 0);
  uint16_t values[8], dark[8], codes[8], fine[8], missing[8], none = 0xffff;

  gray16_repair_gather (at, GRAY16_CORRECT_SRC, x, y, 0, values);
  gray16_repair_gather (at, GRAY16_CORRECT_DARK, x, y, input.flip, dark);
  gray16_repair_gather (
      at, GRAY16_CORRECT_CODES, x, y, GRAY16_CODE_FIRST_GAIN, codes);
  gray16_repair_gather (at, GRAY16_CORRECT_FINE, x, y, 0, fine);
  GRAY16_SHORT_FOR (n, 8) {
    const uint16_t sample = gray16_decode_evenly (input, values[n]);

    missing[n] = gray16_mask_invalid (input, sample) |
        -((codes[n] < GRAY16_CODE_FIRST_GAIN) | (outside >> n & 1));
    values[n] = gray16_keep_valid (own.limits,
        gray16_correct_sample (&own, sample - dark[n], codes[n], fine[n]));
  }
  SURFACE_UNROLLED (n, 8)
    none &= missing[n];
  return none ?
      GRAY16_NO_SAMPLE :
      gray16_keep_valid (params->limits, gray16_median_of_8 (values, missing));
}

/* The same for the 16 pixels around those. */
SURFACE_INLINE uint32_t
gray16_repair_from_far (
    const SurfaceItem *at, const Gray16CorrectParams *params, int x, int y)
{
  uint32_t least[9], count = 0, sum = 1; /* the lower half, sorted */

  SURFACE_UNROLLED (i, 9)
    least[i] = GRAY16_NO_SAMPLE;

  SURFACE_ROLLED (n, 16) {
    const int along = n % 4 - 2, turn = n < 8 ? 1 : -1;
    uint32_t value = gray16_repair_neighbour (at, params,
        x + turn * (n & 4 ? 2 : along), y + turn * (n & 4 ? along : -2));

    if (value == GRAY16_NO_SAMPLE)
      continue;
    count++;
    SURFACE_UNROLLED (i, 9) {
      const uint32_t greater = SURFACE_MAX (least[i], value);

      least[i] = SURFACE_MIN (least[i], value);
      value = greater;
    }
  }

  SURFACE_UNROLLED (i, 9)
    sum += least[i] * ((i == (int) count / 2) + (i == ((int) count - 1) / 2));
  return count ? gray16_keep_valid (params->limits, sum / 2) : GRAY16_NO_SAMPLE;
}

/* Repairs those of 8 pixels from @x whose byte of @flags is set. */
GRAY16_SELDOM void
gray16_repair_eight (const SurfaceItem *at, const Gray16CorrectParams *params,
    int x, uint64_t flags, uint16_t *results)
{
  for (int i = 0; flags; i++, flags >>= 8) {
    uint32_t median;

    /* So that a GPU's lanes repair in step, wherever their pixels are. */
    for (; !(flags & 0xff); flags >>= 8)
      i++;
    if (x + i >= at->width)
      break;

    median = gray16_repair_from_near (at, params, x + i, at->y);
    if (median == GRAY16_NO_SAMPLE)
      median = gray16_repair_from_far (at, params, x + i, at->y);
    SURFACE_FOR (j, 8)
      results[j] = j == i && median != GRAY16_NO_SAMPLE ? median : results[j];
  }
}

#ifdef SURFACE_VECTORS
/* The run's results in row @y, and all ones where a pixel is not good. */
GRAY16_SELDOM void
gray16_repair_survey (SurfaceItem at, Gray16CorrectParams params, int y,
    uint16_t *restrict results, uint16_t *restrict missing)
{
  const uint16_t count = y >= 0 && y < at.height ? at.count : 0;
  uint16_t samples[SURFACE_RUN], codes[SURFACE_RUN];

  at.y = SURFACE_CLAMP (y, 0, at.height - 1);
  gray16_correct_pixels (&at, &params, samples, codes, results);
  for (uint16_t i = 0; i < SURFACE_RUN; i++)
    missing[i] = gray16_mask_invalid (params.limits.input, samples[i]) |
        (codes[i] < GRAY16_CODE_FIRST_GAIN ? 0xffff : 0) |
        (i >= count ? 0xffff : 0);
}

/* Vectors repair a whole run in the time that this many pixels take alone. */
#define GRAY16_REPAIR_MANY 4

/* Leaves @flags set only at the run's ends, and where the 5x5 has to help. */
SURFACE_INLINE void
gray16_repair_many (SurfaceItem at, Gray16CorrectParams params,
    uint16_t *restrict flags, uint16_t *restrict results)
{
  enum
  {
    SIDE = 32, /* keeps the rows aligned */
    LAST = SURFACE_RUN - 1
  };
  uint16_t rows[5][SURFACE_RUN + 2 * SIDE], gaps[5][SURFACE_RUN + 2 * SIDE];
  uint16_t left = 0;

  for (int row = 1; row < 4; row++) {
    gray16_repair_survey (
        at, params, at.y + row - 2, rows[row] + SIDE, gaps[row] + SIDE);
    rows[row][SIDE - 1] = rows[row][SIDE + SURFACE_RUN] = 0;
    gaps[row][SIDE - 1] = gaps[row][SIDE + SURFACE_RUN] = 0;
  }
  SURFACE_EACH (i) {
    uint16_t values[8], missing[8], done,
        none = (uint16_t) (i - 1) >= LAST - 1 ? 0xffff : 0, all = 0xffff;

    SURFACE_UNROLLED (n, 8) {
      const int x = SIDE + i + GRAY16_NEIGHBOUR (n) % 3 - 1,
                y = GRAY16_NEIGHBOUR (n) / 3 + 1;

      values[n] = rows[y][x];
      all &= missing[n] = gaps[y][x];
    }
    done = flags[i] & ~(none | all);
    results[i] = (results[i] & ~done) |
        (gray16_keep_valid (
             params.limits, gray16_median_of_8 (values, missing)) &
            done);
    flags[i] &= ~done;
    left |= flags[i] & ~none;
  }
  if (!left)
    return;

  /* Deep in a hole there is nothing to look for. */
  for (int row = 0; row < 5; row += 4)
    gray16_repair_survey (
        at, params, at.y + row - 2, rows[row] + SIDE, gaps[row] + SIDE);
  memset (rows[0], 0, sizeof rows[0]);
  SURFACE_EACH (i)
    rows[0][SIDE + i] = gaps[0][SIDE + i] & gaps[1][SIDE + i] &
        gaps[2][SIDE + i] & gaps[3][SIDE + i] & gaps[4][SIDE + i];
  SURFACE_EACH (i) {
    const uint16_t *columns = &rows[0][SIDE + i];

    flags[i] &= ~(
        columns[-2] & columns[-1] & columns[0] & columns[1] & columns[2]);
  }
}
#endif

GRAY16_SELDOM void
gray16_repair_pixels (SurfaceItem at, Gray16CorrectParams params,
    const uint16_t *samples, const uint16_t *codes, uint16_t *results)
{
  uint16_t wanted[SURFACE_RUN];
  union
  {
    uint8_t bytes[SURFACE_RUN];
    uint64_t eights[SURFACE_RUN / 8];
  } flags;

  SURFACE_EACH (i) {
    const uint16_t worst = GRAY16_CODE_BLIND &
        ~gray16_mask_invalid (params.limits.input, samples[i]);
    const uint16_t sample = samples[i], result = results[i];

    wanted[i] = codes[i] <= worst ? 0xffff : 0;
    results[i] = codes[i] < GRAY16_CODE_FIRST_GAIN ? sample : result;
  }
#ifdef SURFACE_VECTORS
  uint16_t count = 0;

  SURFACE_EACH (i)
    count += wanted[i] & 1;
  if (count >= GRAY16_REPAIR_MANY)
    gray16_repair_many (at, params, wanted, results);
#endif
  SURFACE_EACH (i)
    flags.bytes[i] = wanted[i];
  SURFACE_FOR (part, SURFACE_RUN / 8) {
    if (flags.eights[part])
      gray16_repair_eight (&at, &params, at.x + 8 * part, flags.eights[part],
          results + 8 * part);
  }
}

SURFACE_INLINE void
gray16_repair (const SurfaceItem *at, const Gray16CorrectParams *params)
{
  uint16_t samples[SURFACE_RUN], codes[SURFACE_RUN], results[SURFACE_RUN];
  uint16_t least = 0xffff;

  gray16_correct_pixels (at, params, samples, codes, results);
  if (params->repairs_invalid) {
    SURFACE_EACH (i)
      codes[i] &= ~gray16_mask_invalid (params->limits.input, samples[i]);
  }
  SURFACE_EACH (i)
    least = SURFACE_MIN (least, codes[i]);
  if (least < GRAY16_CODE_FIRST_GAIN)
    gray16_repair_pixels (*at, *params, samples, codes, results);
  gray16_encode_samples (params->limits.input, results);
  SURFACE_STORE (at, GRAY16_CORRECT_DST, at->y, results);
}

#define GRAY16_CORRECT_ROLES                                                 \
  SURFACE_IMAGE (READ, 2), SURFACE_IMAGE (READ, 2), SURFACE_IMAGE (READ, 2), \
      SURFACE_IMAGE (READ, 2), SURFACE_IMAGE (WRITE, 2)

SURFACE_MAP_OP (gray16_correct, Gray16CorrectParams, 1, GRAY16_CORRECT_ROLES);
SURFACE_RESIDENT_GROUPS (gray16_repair, 4);
SURFACE_MAP_OP (gray16_repair, Gray16CorrectParams, 1, GRAY16_CORRECT_ROLES);
