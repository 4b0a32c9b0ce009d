/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Compares each instruction set with the scalar reference, and the reference's
 * fixed-point ramp with real arithmetic. Prints TAP. */

#include "cases.h"

#include "kernels/ops/gray16-pack.h"
#include "kernels/ops/shared/ramp.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define N_CASES 60

/* Big enough for stores that bypass the caches. */
static bool
big_frames_match (const SurfaceOp *op, SurfaceSimdLevel level)
{
  Case expected = case_make_typical (
           op, 4096, SURFACE_BYPASS_CACHE_PIXELS / 4096 + 1),
       actual = case_make_typical (op, expected.width, expected.height);
  bool same = true;

  case_run_on_cpu (&expected, SURFACE_SIMD_SCALAR);
  case_run_on_cpu (&actual, level);
  for (unsigned i = 0; i < op->n_planes; i++)
    same &= memcmp (actual.planes[i].block, expected.planes[i].block,
                actual.planes[i].pitch * actual.planes[i].block_rows) == 0;
  case_free (&expected);
  case_free (&actual);
  return same;
}

static bool
level_matches_scalar (SurfaceSimdLevel level)
{
  bool same = big_frames_match (&surface_op_gray16_pack, level);

  for (const SurfaceOp *const *op = surface_ops; *op; op++) {
    for (unsigned seed = 0; seed < N_CASES && same; seed++) {
      Case expected = case_make (*op, seed), actual = case_make (*op, seed);

      case_run_on_cpu (&expected, SURFACE_SIMD_SCALAR);
      case_run_on_cpu (&actual, level);
      same = case_compare (&actual, &expected, seed);
      case_free (&expected);
      case_free (&actual);
    }
  }
  return same;
}

/* Every run of a frame, and the rows beyond it. */
static bool
neighbours_repeat_the_edges (void)
{
  enum
  {
    WIDTH = 2 * SURFACE_RUN + 3,
    HEIGHT = 3,
    SIDE = 2
  };
  uint16_t frame[HEIGHT][WIDTH], run[SURFACE_RUN + 2 * SIDE];
  SurfaceItem at = { { { (uint8_t *) frame, sizeof frame[0] } }, WIDTH,
    HEIGHT };
  bool ok = true;

  for (int i = 0; i < WIDTH * HEIGHT; i++)
    frame[i / WIDTH][i % WIDTH] = 1000 + i;
  for (; at.x < WIDTH; at.x += SURFACE_RUN) {
    at.count = SURFACE_MIN (WIDTH - at.x, SURFACE_RUN);
    for (int y = -1; y <= HEIGHT; y++) {
      SURFACE_LOAD_AROUND (run, &at, 0, y);
      for (int i = 0; i < SURFACE_LENGTH (run); i++)
        ok &= run[i] ==
            frame[SURFACE_CLAMP (y, 0, HEIGHT - 1)]
                 [SURFACE_CLAMP (at.x + i - SIDE, 0, WIDTH - 1)];
    }
  }
  return ok;
}

static bool
ramp_is_faithful (Gray16Span span, int low, int high)
{
  Gray16Ramp ramp = gray16_ramp_for_window (span, low, high);
  int direction = span.last > span.first ? 1 : -1, previous = span.first;

  for (int sample = 0; sample < GRAY16_N_SAMPLES; sample++) {
    double position = high > low ?
        fmin (fmax ((double) (sample - low) / (high - low), 0), 1) :
        sample > low;
    uint16_t samples[SURFACE_RUN] = { sample }, levels[SURFACE_RUN];
    double error;
    int level;

    gray16_ramp_apply (ramp, levels, samples);
    level = levels[0];
    error = fabs (level - (span.first + position * (span.last - span.first)));
    if (error >= 1 || (level - previous) * direction < 0) {
      fprintf (stderr, "window %d..%d onto %d..%d gives %d for %d\n", low, high,
          span.first, span.last, level, sample);
      return false;
    }
    previous = level;
  }
  return true;
}

/* Less than one level from a whole number is that number, so the ends are
 * covered too. */
static bool
ramps_are_within_one_level_and_monotonic (void)
{
  static const Gray16Span spans[] = { { 0, 255 }, { 235, 16 }, { 64, 940 },
    { 0, 65535 }, { 60160, 4096 } };
  static const int ends[] = { -32768, -8, 0, 1, 2, 2623, 2739, 32767, 40001,
    65534, 65535, 65543, 98303 };
  const int n_ends = sizeof ends / sizeof ends[0];
  bool ok = true;

  for (int i = 0; i < 5 * n_ends * n_ends && ok; i++)
    ok = ramp_is_faithful (
        spans[i % 5], ends[i / 5 % n_ends], ends[i / 5 / n_ends]);
  return ok;
}

int
main (void)
{
  static const SurfaceSimdLevel levels[] = {
    SURFACE_SIMD_SCALAR,
#if defined(__x86_64__)
    SURFACE_SIMD_SSE2,
    SURFACE_SIMD_AVX2,
    SURFACE_SIMD_AVX512,
#elif defined(__AARCH64EL__)
    SURFACE_SIMD_NEON,
#endif
  };
  const int n_levels = sizeof levels / sizeof levels[0];
  bool all = ramps_are_within_one_level_and_monotonic (),
       edges = neighbours_repeat_the_edges ();

  printf ("1..%d\n%s 1 - ramps_are_within_one_level_and_monotonic\n",
      n_levels + 1, all ? "ok" : "not ok");
  printf ("%s 2 - neighbours_repeat_the_edges\n", edges ? "ok" : "not ok");
  all = all && edges;
  for (int i = 1; i < n_levels; i++) {
    bool usable = surface_simd_level_is_usable (levels[i]);
    bool ok = !usable || level_matches_scalar (levels[i]);

    printf ("%s %d - %s_matches_scalar%s\n", ok ? "ok" : "not ok", i + 2,
        surface_simd_level_name (levels[i]),
        usable ? "" : " # SKIP this CPU does not have it");
    all = all && ok;
  }
  return all ? EXIT_SUCCESS : EXIT_FAILURE;
}
