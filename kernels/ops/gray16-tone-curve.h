/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The second step of mode=detail: the base's tone curve, the gain of detail
 * along it, and what counts as an edge. One group.
 *
 * The knots are quantiles of the scene, closer together towards its ends. So
 * the curve is as fine for a room of 50 counts as for a fire 30000 above it.
 * The constants suit the pictures of five real thermal scenes. */

#pragma once

#include "kernels/ops/shared/detail.h"
#include "kernels/ops/shared/quantiles.h"
#include "kernels/ops/shared/search.h"

#define GRAY16_LEVELS(n) ((n) << 16)

/* The share of the scene beyond each end, 0.03%: stray pixels move nothing. */
#define GRAY16_TAIL 5033

/* Where the ends go. The shoulders leave room for the tails and for detail. */
#define GRAY16_DARK_END GRAY16_LEVELS (12)
#define GRAY16_BRIGHT_END GRAY16_LEVELS (245)
#define GRAY16_CURVE_HEIGHT (GRAY16_BRIGHT_END - GRAY16_DARK_END)

/* The last segments are the hottest 0.3%. Each weighs at least so much of
 * 65536, so that the hottest thing keeps its shape. */
#define GRAY16_HOT_SEGMENTS 4
#define GRAY16_HOT_WEIGHT 1100

/* A segment takes from the others at most a level for each 512 of 1 << 24 of
 * the scene. So a small thing that comes into view dims the rest gradually. */
#define GRAY16_HEIGHT_FOR_SHARE (GRAY16_LEVELS (1) / 512)

/* Detail gets the gain that takes the median cell's extent to so many levels,
 * but at most so many times the curve's slope: more makes smooth hot things
 * look blotchy. */
#define GRAY16_TEXTURE_LEVELS 36
#define GRAY16_MAX_BOOST 8

/* An edge is so many times that extent. At 20 the sky has a dark rim. */
#define GRAY16_EDGE_TEXTURES 12

#define GRAY16_TEXTURE_PICKS 1024
#define GRAY16_FILL_ROUNDS 4

/* So many lanes write the entries of one segment; one, if it has vectors. */
#define GRAY16_SEGMENT_LANES (128 / SURFACE_RUN)

typedef struct
{
  Gray16AdaptParams adapt;
  Gray16Region cells; /* those of the region */
  uint32_t invalid;
  uint32_t linear; /* the linear share, 0 to 65536 */
  uint32_t detail; /* with 8 bits of fraction */
} Gray16ToneCurveParams;

/* Sums over the segments. */
typedef struct
{
  uint32_t roots, limited;
  uint32_t full[GRAY16_FILL_ROUNDS + 1], open[GRAY16_FILL_ROUNDS + 1];
  uint32_t heights[2], spare[2]; /* of the dark half and of the bright */
} Gray16ToneSums;

typedef struct
{
  Gray16Quantiles quantiles;
  SurfaceScan scan;
  Gray16Knots knots, old;
  Gray16ToneSums sums;
  uint32_t weights[GRAY16_SEGMENTS], heights[GRAY16_SEGMENTS];
  int32_t gains[GRAY16_KNOTS];
  int32_t rises[GRAY16_KNOTS], gain_rises[GRAY16_KNOTS]; /* for a count */
  uint32_t past, texture;
  uint32_t steepest; /* levels for a count, with 16 bits of fraction */
} Gray16ToneCurveShared;

SURFACE_INLINE uint32_t
gray16_root (uint32_t value)
{
  uint32_t root = 0;

  for (uint32_t bit = 1 << 15; bit > 0; bit /= 2)
    root += (root + bit) * (root + bit) <= value ? bit : 0;
  return root;
}

SURFACE_INLINE uint32_t
gray16_scale_by (uint32_t value, uint32_t times, uint32_t over)
{
  return (uint32_t) SURFACE_MIN (
      (uint64_t) value * times / SURFACE_MAX (over, 1u), (uint64_t) 1 << 30);
}

/* The share of the scene below segment @k, with 24 bits of fraction. */
SURFACE_INLINE uint32_t
gray16_share_below (uint32_t k)
{
  const uint64_t eased = k * k * (3 * GRAY16_SEGMENTS - 2 * k);

  return GRAY16_TAIL +
      (uint32_t) (eased * ((1 << 24) - 2 * GRAY16_TAIL) /
          (GRAY16_SEGMENTS * GRAY16_SEGMENTS * GRAY16_SEGMENTS));
}

SURFACE_INLINE uint32_t
gray16_segment_share (uint32_t k)
{
  return gray16_share_below (k + 1) - gray16_share_below (k);
}

SURFACE_INLINE uint32_t
gray16_segment_width (SURFACE_LOCAL const Gray16ToneCurveShared *shared, int k)
{
  return shared->knots.x[k + 2] - shared->knots.x[k + 1];
}

SURFACE_INLINE uint32_t
gray16_scene_width (SURFACE_LOCAL const Gray16ToneCurveShared *shared)
{
  return shared->knots.x[GRAY16_KNOTS - 2] - shared->knots.x[1];
}

/* The most that the gain allows. */
SURFACE_INLINE uint32_t
gray16_segment_limit (SURFACE_LOCAL const Gray16ToneCurveShared *shared, int k)
{
  return (uint32_t) SURFACE_MIN (
      (uint64_t) gray16_segment_width (shared, k) * shared->steepest >> 8,
      (uint64_t) GRAY16_CURVE_HEIGHT);
}

/* Counts cells by their extent, in 16 bins for each doubling. */
SURFACE_INLINE void
gray16_count_textures (
    const SurfaceItem *at, Gray16Region cells, SURFACE_LOCAL SurfaceScan *scan)
{
  SURFACE_LANES (i, SURFACE_SCAN_LENGTH)
    scan->values[i] = 0;
  surface_barrier ();
  SURFACE_LANES (i, GRAY16_TEXTURE_PICKS / 4) {
    uint32_t extents[4];

    SURFACE_UNROLLED (j, 4) {
      const uint32_t pick = 4 * i + j;

      extents[j] = gray16_cell_row (
          at, 1, cells.y + pick * cells.height / GRAY16_TEXTURE_PICKS)[cells.x +
          gray16_scatter (pick, cells.width)];
    }
    SURFACE_UNROLLED (j, 4) {
      uint32_t range = (uint16_t) ((extents[j] >> 16) - extents[j]), bin = 0;

      for (; range >= 32; range /= 2)
        bin += 16;
      if (extents[j] != GRAY16_EMPTY_CELL)
        surface_atomic_add (&scan->values[bin + range], 1u);
    }
  }
  surface_scan (scan);
}

SURFACE_INLINE uint32_t
gray16_median_texture (SURFACE_LOCAL const SurfaceScan *scan)
{
  const uint32_t rank = gray16_scan_total (scan) / 2;
  uint32_t bin, doublings;

  if (gray16_scan_total (scan) == 0)
    return 0;

  bin = gray16_scan_find (scan, rank);
  doublings = SURFACE_MAX (bin / 16, 1u) - 1;
  return (256 * (bin - 16 * doublings + 1) -
             256 * (scan->sums[bin] - rank) / scan->values[bin])
      << doublings;
}

/* Finds the knots' samples, and how much the past weighs. */
SURFACE_INLINE void
gray16_survey_scene (const SurfaceItem *at, const Gray16ToneCurveParams *params,
    SURFACE_LOCAL Gray16ToneCurveShared *shared)
{
  SURFACE_GLOBAL Gray16ToneCurve *curve = SURFACE_AS (Gray16ToneCurve, at, 2);
  SURFACE_GLOBAL Gray16Window *window = SURFACE_AS (Gray16Window, at, 3);

  SURFACE_LANES (i, (int) sizeof shared->sums / 4)
    ((SURFACE_LOCAL uint32_t *) &shared->sums)[i] = 0;
  SURFACE_LANES (k, GRAY16_KNOTS)
    shared->old.x[k] = curve->knots.x[k], shared->old.y[k] = curve->knots.y[k];
  gray16_count_textures (at, params->cells, &shared->scan);
  gray16_quantiles_count (&shared->quantiles, SURFACE_AS (uint32_t, at, 0),
      GRAY16_N_PICKS, params->invalid);

  /* The shoulders' lanes find the percentiles that show a cut. */
  SURFACE_LANES (k, GRAY16_KNOTS) {
    const bool is_inner = k > 0 && k < GRAY16_KNOTS - 1;
    const uint32_t share = is_inner ?
        gray16_share_below (k - 1) :
        gray16_scale_by (
            k ? params->adapt.high_percentile : params->adapt.low_percentile,
            (1 << 24) - 1, GRAY16_WHOLE);

    shared->knots.x[k] = gray16_quantile (&shared->quantiles, share);
  }
  surface_barrier ();

  SURFACE_LANES (i, 1) {
    const Gray16Window now = gray16_window_update (*window, params->adapt,
        gray16_scan_total (&shared->quantiles.scan) > 0,
        (shared->knots.x[0] + 128) >> 8,
        SURFACE_MIN ((shared->knots.x[GRAY16_KNOTS - 1] + 128) >> 8, 0xffff));

    *window = now;
    shared->past = now.past;
    shared->texture = curve->texture = gray16_smooth (
        curve->texture, gray16_median_texture (&shared->scan), now.past);
    /* Where in its bin a value lies must not matter much. */
    shared->steepest = SURFACE_MIN (params->adapt.max_gain,
        (uint32_t) GRAY16_LEVELS (16) >> shared->quantiles.shift);
  }
}

/* The slope follows the histogram to the power of 5/8. At 1/2 the room around a
 * hot mug is dark, and at 3/4 the mug fades into its own glow. */
SURFACE_INLINE void
gray16_weigh_segments (const Gray16ToneCurveParams *params,
    SURFACE_LOCAL Gray16ToneCurveShared *shared)
{
  SURFACE_LOCAL Gray16ToneSums *sums = &shared->sums;

  SURFACE_LANES (k, GRAY16_SEGMENTS) {
    const uint32_t share = gray16_root (gray16_segment_share (k) << 12),
                   width = gray16_root (gray16_segment_width (shared, k) << 6);
    const uint32_t both = gray16_root (share * width);

    shared->weights[k] = share * gray16_root (both * width) / 256 + 1;
    surface_atomic_add (&sums->roots, shared->weights[k]);
  }
  surface_barrier ();

  /* A gap in the histogram has little more than its linear share. */
  SURFACE_LANES (k, GRAY16_SEGMENTS) {
    shared->weights[k] = SURFACE_MIN (
        shared->weights[k], 3 * sums->roots / GRAY16_SEGMENTS);
    surface_atomic_add (&sums->limited, shared->weights[k]);
  }
  surface_barrier ();

  SURFACE_LANES (k, GRAY16_SEGMENTS) {
    const uint32_t least = k >= GRAY16_SEGMENTS - GRAY16_HOT_SEGMENTS ?
        GRAY16_HOT_WEIGHT * (65536 - params->linear) / 256 :
        0;
    const uint32_t even = gray16_scale_by (
        shared->weights[k], 256 * (65536 - params->linear), sums->limited);

    shared->weights[k] = SURFACE_MAX (even, least) +
        gray16_scale_by (gray16_segment_width (shared, k), 256 * params->linear,
            gray16_scene_width (shared));
    surface_atomic_add (&sums->open[0], shared->weights[k]);
  }
  surface_barrier ();
}

/* Shares out the height by weight. What a full segment cannot take goes to the
 * others, and what none can take leaves the scene in the middle. */
SURFACE_INLINE void
gray16_raise_segments (SURFACE_LOCAL Gray16ToneCurveShared *shared)
{
  SURFACE_LOCAL Gray16ToneSums *sums = &shared->sums;

  /* With loops around or between its barriers, PoCL 3.1 miscompiles this op. */
  SURFACE_UNROLLED (round, GRAY16_FILL_ROUNDS) {
    SURFACE_LANES (k, GRAY16_SEGMENTS) {
      const uint32_t limit = gray16_segment_limit (shared, k),
                     most = SURFACE_MIN (limit,
                         gray16_segment_share (k) * GRAY16_HEIGHT_FOR_SHARE);

      if (round == 0 || shared->heights[k] < most) {
        const uint32_t wanted = gray16_scale_by (shared->weights[k],
            GRAY16_CURVE_HEIGHT - sums->full[round], sums->open[round]);

        shared->heights[k] = SURFACE_MIN (wanted, most);
      }
      if (shared->heights[k] < most)
        surface_atomic_add (&sums->open[round + 1], shared->weights[k]);
      else
        surface_atomic_add (&sums->full[round + 1], most);

      if (round == GRAY16_FILL_ROUNDS - 1) {
        const int side = k >= GRAY16_SEGMENTS / 2;

        surface_atomic_add (&sums->heights[side], shared->heights[k]);
        surface_atomic_add (&sums->spare[side], limit - shared->heights[k]);
      }
    }
    surface_barrier ();
  }
}

SURFACE_INLINE int32_t
gray16_knots_look_up (SURFACE_LOCAL const Gray16Knots *knots, int32_t x)
{
  int k = 0;

  for (int step = 128; step > 0; step /= 2)
    k += k + step < GRAY16_KNOTS && knots->x[k + step] <= x ? step : 0;
  if (k == GRAY16_KNOTS - 1 || x <= knots->x[k])
    return knots->y[k];
  return knots->y[k] +
      (int32_t) gray16_scale_by (knots->y[k + 1] - knots->y[k], x - knots->x[k],
          knots->x[k + 1] - knots->x[k]);
}

/* Each half then stretches outwards into any height that is left, so that a
 * small hot thing is bright even in a flat scene. */
SURFACE_INLINE void
gray16_place_knots (SURFACE_LOCAL Gray16ToneCurveShared *shared)
{
  SURFACE_LOCAL const Gray16ToneSums *sums = &shared->sums;
  SURFACE_LOCAL Gray16Knots *knots = &shared->knots;
  const uint32_t left =
      (GRAY16_CURVE_HEIGHT - sums->heights[0] - sums->heights[1]) / 2;
  const int32_t start = GRAY16_DARK_END + left -
      SURFACE_MIN (left, sums->spare[0]);

  SURFACE_LANES (k, SURFACE_SCAN_LENGTH) {
    const uint32_t spare = sums->spare[k >= GRAY16_SEGMENTS / 2];

    shared->scan.values[k] = k >= GRAY16_SEGMENTS ? 0 :
                                                    shared->heights[k] +
            gray16_scale_by (
                gray16_segment_limit (shared, k) - shared->heights[k],
                SURFACE_MIN (left, spare), spare);
  }
  surface_scan (&shared->scan);

  SURFACE_LANES (k, GRAY16_KNOTS) {
    const int inner = SURFACE_CLAMP (k, 1, GRAY16_KNOTS - 2);
    int32_t x = knots->x[inner],
            y = start + shared->scan.sums[inner - 1] -
        shared->scan.values[inner - 1];

    if (k != inner) {
      const uint32_t rise = k ? GRAY16_LEVELS (255) - y : y;
      const int32_t run = SURFACE_MAX (gray16_scene_width (shared) / 4,
          gray16_scale_by (rise, 256, shared->steepest) + 1);

      knots->x[k] = x += k ? run : -run;
      y = k ? GRAY16_LEVELS (255) : 0;
    }
    knots->y[k] = shared->past == 0 ?
        y :
        (int32_t) gray16_smooth (
            gray16_knots_look_up (&shared->old, x), y, shared->past);
  }
  surface_barrier ();

  SURFACE_LANES (k, GRAY16_KNOTS) {
    if (shared->past == 1 << GRAY16_FRACTION)
      knots->x[k] = shared->old.x[k], knots->y[k] = shared->old.y[k];
  }
  surface_barrier ();
}

/* Levels for a count between two knots, with 16 bits of fraction. */
SURFACE_INLINE uint32_t
gray16_knots_slope (SURFACE_LOCAL const Gray16Knots *knots, int from, int to)
{
  from = SURFACE_MAX (from, 0), to = SURFACE_MIN (to, GRAY16_KNOTS - 1);
  return gray16_scale_by (SURFACE_MAX (knots->y[to] - knots->y[from], 0), 256,
      knots->x[to] - knots->x[from]);
}

SURFACE_INLINE void
gray16_find_gains (const Gray16ToneCurveParams *params,
    SURFACE_LOCAL Gray16ToneCurveShared *shared)
{
  const uint32_t most = SURFACE_MIN (
      params->adapt.max_gain, (uint32_t) GRAY16_LEVELS (16) - 256);

  SURFACE_LANES (k, GRAY16_KNOTS) {
    const uint32_t slope = SURFACE_MIN (
        gray16_knots_slope (&shared->knots, k - 2, k + 2), most);
    uint32_t gain = gray16_scale_by (
        GRAY16_LEVELS (GRAY16_TEXTURE_LEVELS), 256, shared->texture);

    gain = SURFACE_CLAMP (gain, slope + slope / 8, GRAY16_MAX_BOOST * slope);
    gain = gray16_scale_by (SURFACE_MIN (gain, most), params->detail, 256);
    shared->gains[k] = SURFACE_MIN (gain, most) << 8;
  }
  surface_barrier ();

  /* A segment under a count wide has one entry at most. */
  SURFACE_LANES (k, GRAY16_KNOTS - 1) {
    const int32_t width = shared->knots.x[k + 1] - shared->knots.x[k];

    shared->rises[k] = gray16_knots_slope (&shared->knots, k, k + 1);
    shared->gain_rises[k] = (shared->gains[k + 1] - shared->gains[k]) /
        (width / 256 + 1);
  }
  surface_barrier ();
}

/* The first sample at or after a knot. */
SURFACE_INLINE int32_t
gray16_knot_sample (int32_t x)
{
  return SURFACE_CLAMP ((x + 255) >> 8, 0, GRAY16_N_SAMPLES);
}

SURFACE_INLINE void
gray16_write_curve (SURFACE_GLOBAL Gray16ToneCurve *curve,
    SURFACE_LOCAL const Gray16ToneCurveShared *shared)
{
  SURFACE_LOCAL const Gray16Knots *knots = &shared->knots;
  const int tone_shift = 16 - GRAY16_TONE_BITS,
            gain_shift = 24 - GRAY16_TONE_BITS - GRAY16_GAIN_BITS;

  SURFACE_LANES (lane, (GRAY16_KNOTS - 1) * GRAY16_SEGMENT_LANES) {
    const int k = lane / GRAY16_SEGMENT_LANES;
    const int32_t first = gray16_knot_sample (knots->x[k]),
                  count = gray16_knot_sample (knots->x[k + 1]) - first,
                  rise = shared->rises[k], gain = shared->gains[k],
                  gain_rise = shared->gain_rises[k];
    const uint32_t y = knots->y[k] + (1 << tone_shift) / 2 +
        (uint32_t) ((int64_t) (256 * first - knots->x[k]) * rise >> 8);

    for (int i = lane % GRAY16_SEGMENT_LANES; i < count;
         i += GRAY16_SEGMENT_LANES)
      curve->entries[first + i] = (y + i * rise) >> tone_shift |
          (uint32_t) (gain + i * gain_rise) >> gain_shift << 16;
  }

  SURFACE_LANES (k, GRAY16_KNOTS)
    curve->knots.x[k] = knots->x[k], curve->knots.y[k] = knots->y[k];
  SURFACE_LANES (i, 1) {
    /* Half of the whole scene is an edge even in noise, and a step of a few
     * levels is none even where there is no noise. */
    const uint32_t scene = gray16_scene_width (shared),
                   texture = shared->texture;
    const uint32_t least = SURFACE_MAX (scene / 32, 32u * 256),
                   edge = SURFACE_CLAMP (
                       scene / 2, 4 * texture, GRAY16_EDGE_TEXTURES * texture);

    curve->edge = SURFACE_MIN (
        SURFACE_MAX (edge, least) / 256, GRAY16_MAX_EDGE);
    curve->per_edge = (1u << 30) / curve->edge;
    curve->from = gray16_knot_sample (knots->x[0]);
    curve->to = gray16_knot_sample (knots->x[GRAY16_KNOTS - 1]) - 1;
  }
}

SURFACE_INLINE void
gray16_tone_curve (const SurfaceItem *at, const Gray16ToneCurveParams *params,
    SURFACE_LOCAL Gray16ToneCurveShared *shared)
{
  gray16_survey_scene (at, params, shared);
  gray16_weigh_segments (params, shared);
  gray16_raise_segments (shared);
  gray16_place_knots (shared);
  gray16_find_gains (params, shared);
  gray16_write_curve (SURFACE_AS (Gray16ToneCurve, at, 2), shared);
}

SURFACE_GROUP_OP (gray16_tone_curve, Gray16ToneCurveParams,
    Gray16ToneCurveShared, SURFACE_TABLE (READ, 2 * GRAY16_N_PICKS),
    SURFACE_IMAGE (READ, 1), SURFACE_TABLE (UPDATE, sizeof (Gray16ToneCurve)),
    SURFACE_TABLE (UPDATE, sizeof (Gray16Window)));
