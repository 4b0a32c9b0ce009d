/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Corrects a random job to what its op may be given. */

#include "maker.h"

#include "kernels/ops/list.h"

#include <stdlib.h>
#include <string.h>

static void
leave_out (Case *job, int plane)
{
  free (job->planes[plane].block);
  job->planes[plane] = (CasePlane){ NULL };
}

static void *
zero (Case *job, int plane)
{
  return memset (origin (&job->planes[plane]), 0, job->planes[plane].row_bytes);
}

/* Plane 0 becomes noise, a narrow scene or a flat one, with some invalid
 * samples. */
static Gray16Input
make_scene (Case *job)
{
  static const uint32_t spreads[] = { 65536, 65536, 3000, 40, 1 };
  const CasePlane *plane = &job->planes[0];
  Gray16Input input = { option (2), option (2) * 0x8000,
    option (2) ? below (2) * 0xffff : GRAY16_NO_SAMPLE };
  uint32_t spread = spreads[option (5)], base = below (65537 - spread);

  for (size_t y = 0; y < plane->rows && !is_typical; y++) {
    for (size_t x = 0; x < plane->row_bytes; x += 2) {
      uint16_t word = (input.invalid != GRAY16_NO_SAMPLE && below (8) == 0 ?
                              input.invalid :
                              base + below (spread)) ^
          input.flip;

      word = input.swap ? surface_swap16 (word) : word;
      memcpy ((uint8_t *) origin (plane) + y * plane->pitch + x, &word, 2);
    }
  }
  return input;
}

static Gray16Span
random_span (int top)
{
  int low = below (2) ? 0 : top / 16;

  return below (2) ? (Gray16Span){ low, top - low } :
                     (Gray16Span){ top - low, low };
}

static void
fix_conversion (Case *job, int top)
{
  Gray16YuvParams *params = (Gray16YuvParams *) job->params;
  uint16_t *table = origin (&job->planes[GRAY16_STATE]);
  int low = (int) option (80000) - 10000,
      run = is_typical ? 70000 : (int) below (below (2) ? 98000 : 300) - 5;
  Gray16Ramp ramp = gray16_ramp_for_window (random_span (top), low, low + run);

  *params = (Gray16YuvParams){ { make_scene (job), ramp, option (3),
                                   below (top + 1), top == 1023 ? 6 : 0 },
    job->height, (job->height + 1) / 2, option (2) };
  for (int i = 0; i < GRAY16_N_SAMPLES; i++)
    table[i] &= top;
  if (params->levels.source == GRAY16_FROM_WINDOW) {
    ((Gray16Window *) table)->ramp = ramp;
    params->levels.ramp = (Gray16Ramp){ 0 };
  }
}

static void
fix_8_bits (Case *job)
{
  fix_conversion (job, 255);
}

static void
fix_luma16 (Case *job)
{
  fix_conversion (job, option (2) ? 1023 : 65535);
}

static void
fix_y444_16 (Case *job)
{
  fix_conversion (job, GRAY16_MAX_COLORS - 1);
}

static void
fix_p010 (Case *job)
{
  uint16_t *palette = origin (&job->planes[GRAY16_PALETTE]);

  fix_conversion (job, 1023);
  for (int i = 0; i < 4 * 1024; i++)
    palette[i] &= 1023;
}

static Gray16HistogramParams
make_grid (Case *job)
{
  Gray16HistogramParams params = { make_scene (job),
    option (2) ? GRAY16_GRID_STEP : 1, job->height };

  if (params.step > 1)
    job->height = 1 + below (job->height);
  return params;
}

static void
fix_histogram (Case *job)
{
  *(Gray16HistogramParams *) job->params = make_grid (job);
  zero (job, 1);
}

/* Plane 1 becomes plane 0 with some noise, whose deviation is about what this
 * returns. Its holes are elsewhere. */
static uint32_t
make_previous (Case *job, Gray16Input input)
{
  const CasePlane *now = &job->planes[0], *before = &job->planes[1];
  const uint32_t spread = is_typical ? 16 : 1u << below (17);

  for (size_t y = 0; y < now->rows; y++) {
    for (size_t x = 0; x < now->row_bytes; x += 2) {
      uint16_t word;

      memcpy (&word, (uint8_t *) origin (now) + y * now->pitch + x, 2);
      word = input.invalid != GRAY16_NO_SAMPLE && below (8) == 0 ?
          input.invalid :
          gray16_decode (input, word) + below (spread) - spread / 2;
      word ^= input.flip;
      word = input.swap ? surface_swap16 (word) : word;
      memcpy ((uint8_t *) origin (before) + y * before->pitch + x, &word, 2);
    }
  }
  return spread * GRAY16_NOISE_ONE / 4;
}

static void
fix_denoise_of (Case *job, Gray16Input input)
{
  Gray16DenoiseParams *params = (Gray16DenoiseParams *) job->params;

  *params = (Gray16DenoiseParams){ input,
    gray16_gate_for_noise (make_previous (job, input), 7 - option (7)),
    GRAY16_KEEP_ONE - GRAY16_KEEP_ONE / (1 + below (256)), below (2),
    below (65536) };
  ((Gray16Noise *) zero (job, GRAY16_DENOISE_NOISE))->gate = params->gate;
  if (option (2))
    leave_out (job, GRAY16_DENOISE_NOISE);
  else
    params->gate = (Gray16Gate){ 0 };
  if (!option (2))
    leave_out (job, GRAY16_DENOISE_AGES);
}

static void
fix_denoise (Case *job)
{
  fix_denoise_of (job, make_scene (job));
}

static void
fix_denoise_plain (Case *job)
{
  make_scene (job);
  fix_denoise_of (job, (Gray16Input){ 0, 0, GRAY16_NO_SAMPLE });
}

static void
fix_noise (Case *job)
{
  const Gray16Input input = make_scene (job);
  const uint32_t deviation = make_previous (job, input);

  *(Gray16NoiseParams *) job->params = (Gray16NoiseParams){ input, job->width,
    job->height, 7, below (2 * GRAY16_NOISE_EARLY_ROUNDS) };
  *(Gray16Noise *) zero (job, 2) = (Gray16Noise){
    .deviation = below (2 * deviation), .measured = below (4 * deviation)
  };
  job->width = job->height = 1;
}

static void
fix_extent (Case *job)
{
  *(Gray16Input *) job->params = make_scene (job);
  zero (job, 1);
  if (option (2))
    leave_out (job, 2);
}

static Gray16AdaptParams
random_adaptation (void)
{
  uint32_t low = below (GRAY16_WHOLE / 2);

  return (Gray16AdaptParams){ random_span (below (2) ? 255 : 65535), low,
    GRAY16_WHOLE - below (2) * low, below (GRAY16_WHOLE / 10),
    1 + (int) below (40), below (65537), 1 + below (2), below (2),
    option (2) * below (1 << 18) };
}

static void
fix_adaptation (Case *job, int n_groups)
{
  Gray16Histogram *histogram = zero (job, 0);
  uint32_t spread = 1u << (16 - option (17)), base = below (65537 - spread),
           count = option (6) == 1 ? 0 : below (30000);

  for (uint32_t i = 0; i < count; i++) {
    uint32_t sample = base + below (spread);

    histogram->bins[sample]++;
    histogram->blocks[sample / GRAY16_BLOCK]++;
  }

  *(Gray16AdaptParams *) job->params = random_adaptation ();
  job->width = n_groups;
  job->height = 1;
}

static void
make_window (Case *job, int plane)
{
  *(Gray16Window *) zero (job, plane) =
      (Gray16Window){ .smooth_low = below (1u << 30),
        .smooth_high = (1u << 30) + below (1u << 31),
        .epoch = 1 };
}

static void
fix_window (Case *job)
{
  fix_adaptation (job, 1);
  make_window (job, 1);
}

static void
fix_census (Case *job)
{
  Gray16SelectParams *params = (Gray16SelectParams *) job->params;
  Gray16Selection *selection = zero (job, 1);

  *params = (Gray16SelectParams){ make_grid (job), random_adaptation (),
    job->width, job->height, below (2) };
  for (int end = 0; end < 2; end++)
    selection->censuses[params->turn].first[end] = option (GRAY16_BLOCK) *
        GRAY16_BLOCK;
  for (int i = 0; i < GRAY16_N_BINS; i++)
    selection->censuses[!params->turn].counts[i] = below (100);
}

static void
fix_select (Case *job)
{
  Case census;

  fix_census (job);
  zero (job, 2);
  census = *job;
  census.op = &surface_op_gray16_census;
  job->width = gray16_select_groups (job->width, job->height) + option (8);
  job->height = 1;
  case_run_on_cpu (&census, SURFACE_SIMD_SCALAR);

  /* After a first frame, the blocks are the right ones. */
  if (option (2)) {
    case_run_on_cpu (job, SURFACE_SIMD_SCALAR);
    ((Gray16SelectParams *) job->params)->turn ^= 1;
    memcpy (census.params, job->params, sizeof census.params);
    case_run_on_cpu (&census, SURFACE_SIMD_SCALAR);
  }
}

static void
fix_weigh (Case *job)
{
  Gray16Equalizer *equalizer = zero (job, 1);

  fix_adaptation (job, GRAY16_WEIGH_GROUPS);
  make_window (job, 2);
  for (uint32_t i = 0; i < GRAY16_N_SAMPLES; i++)
    equalizer->shares[i] = i << (GRAY16_SHARE_BITS - 16);
}

static void
fix_equalize (Case *job)
{
  Case weigh;

  fix_weigh (job);
  weigh = *job;
  weigh.op = &surface_op_gray16_weigh;
  case_run_on_cpu (&weigh, SURFACE_SIMD_SCALAR);
  job->width = GRAY16_BLOCK;
  ((Gray16Window *) zero (job, 2))->past = below (65537);
}

/* Gives a plane a size of its own. */
static void
resize (Case *job, int plane, SurfaceRole role, int width, int height)
{
  leave_out (job, plane);
  job->planes[plane] = make_plane (
      &(Case){ .width = width, .height = height }, &role, true);
}

static void
resize_for_cells (Case *job, int plane)
{
  resize (job, plane, (SurfaceRole) SURFACE_IMAGE (READ, 1),
      GRAY16_CELL_ROW_BYTES (job->width), GRAY16_COUNT_CELLS (job->height));
}

static Gray16ToneParams
random_tones (Case *job)
{
  bool is_deep = option (2);
  Gray16Ramp ramp = gray16_ramp_for_window (
      random_span (is_deep ? 1023 : 255), 0, GRAY16_WHITE);

  return (Gray16ToneParams){ make_scene (job), ramp.scale, ramp.bias,
    below (256), is_deep, option (7) };
}

static void
fix_cells (Case *job)
{
  uint32_t x = option (job->width), y = option (job->height);

  *(Gray16CellsParams *) job->params = (Gray16CellsParams){ make_scene (job),
    job->height, { x, y, job->width - x, job->height - y } };
  resize_for_cells (job, 1);
  resize_for_cells (job, 2);
  job->height = GRAY16_CELLS_LAUNCH_HEIGHT (job->width, job->height);
}

/* Makes @cells and @curve, the steps before gray16_detail, for one scene, and
 * runs the first. */
static void
prepare_detail (const Case *job, Case *cells, Case *curve)
{
  Gray16ToneCurveParams *params = (Gray16ToneCurveParams *) curve->params;

  *cells = make (&surface_op_gray16_cells, job->width, job->height);
  case_run_on_cpu (cells, SURFACE_SIMD_SCALAR);

  *curve = (Case){ &surface_op_gray16_tone_curve,
    { cells->planes[3], cells->planes[2] }, .width = 1, .height = 1 };
  for (int i = 2; i < 4; i++) {
    curve->planes[i] = make_plane (job, &curve->op->roles[i], true);
    zero (curve, i);
  }
  *params = (Gray16ToneCurveParams){ random_adaptation (),
    { 0, 0, GRAY16_COUNT_CELLS (job->width), GRAY16_COUNT_CELLS (job->height) },
    ((Gray16Input *) cells->params)->invalid, below (65537), below (1024) };
  params->adapt.max_gain = (1 << 20) >> option (12);
}

static void
fix_tone_curve (Case *job)
{
  Case cells, curve;

  /* The second round meets the first one's curve. */
  for (int round = 0; round < 2; round++) {
    prepare_detail (job, &cells, &curve);
    leave_out (&cells, 0);
    leave_out (&cells, 1);
    if (round == 0)
      case_run_on_cpu (&curve, SURFACE_SIMD_SCALAR);
    for (int i = 0; i < 4; i++) {
      bool is_kept = round == 1 && i >= 2;

      leave_out (is_kept ? &curve : job, i);
      job->planes[i] = is_kept ? job->planes[i] : curve.planes[i];
    }
  }
  memcpy (job->params, curve.params, sizeof job->params);
  job->width = job->height = 1;
}

static void
fix_detail (Case *job)
{
  Gray16ToneParams *params = (Gray16ToneParams *) job->params;
  Case cells, curve;

  *params = random_tones (job);
  prepare_detail (job, &cells, &curve);
  case_run_on_cpu (&curve, SURFACE_SIMD_SCALAR);
  params->input = *(Gray16Input *) cells.params;
  for (int i = 0; i < 4; i++) {
    leave_out (job, i);
    job->planes[i] = i < 3 ? cells.planes[i] : curve.planes[2];
  }
  leave_out (&curve, 0);
  leave_out (&curve, 3);
}

/* With a window in plane 1, and the tiles' tables in plane @tables. */
static Gray16Tiling
random_tiling (Case *job, int tables)
{
  int across = 8 - (int) option (8), down = 8 - (int) option (8),
      low = (int) option (65536), span = 65535 >> option (14);
  Gray16Tiling tiling = { across, down, (job->width - 1) / across + 1,
    (job->height - 1) / down + 1, 2 * (int) option (2) };

  *(Gray16Window *) zero (job, 1) = (Gray16Window){
    gray16_ramp_for_window (
        (Gray16Span){ 0, 255 << tiling.fineness }, low, low + span),
    low, low + span, 0, below (span << 15) * 2, .past = below (65537)
  };
  resize (job, tables,
      (SurfaceRole) SURFACE_TABLE (
          READ, across * down * GRAY16_TILE_TABLE_BYTES (tiling.fineness)),
      1, 1);
  return tiling;
}

static void
fix_tiles (Case *job)
{
  Gray16TilesParams params = { make_scene (job), random_tiling (job, 3),
    job->width, job->height, below (10 << 16), 1 + below (8 << 16), below (2),
    below (2) };
  uint32_t *smoothed = origin (&job->planes[2]);

  for (int i = 0; i < GRAY16_USUAL_TILES * GRAY16_BLOCK; i++)
    smoothed[i] = i % GRAY16_BLOCK << GRAY16_TONE_BITS << 16;
  memcpy (job->params, &params, sizeof params);
  job->width = params.tiling.across * params.tiling.down;
  job->height = 1;
}

static void
fix_clahe (Case *job)
{
  Gray16Tiling tiling = random_tiling (job, 2);
  uint16_t *tones = origin (&job->planes[2]);

  for (size_t i = 0; i < job->planes[2].row_bytes / 2; i++)
    tones[i] %= GRAY16_WHITE + 1;
  *(Gray16ClaheParams *) job->params = (Gray16ClaheParams){ random_tones (job),
    tiling, (1 << 24) / tiling.width, (1 << 24) / tiling.height };
}

static void
fix_planes (Case *job)
{
  int absent = option (3);

  if (absent)
    leave_out (job, absent);
}

static void
fix_resample (Case *job)
{
  int texel_bytes = 1 << option (3),
      in_height = job->height - option (job->height);

  *(TextureResampleParams *) job->params = (TextureResampleParams){ 0,
    is_typical ? job->width / 2 : job->width - (int) option (job->width),
    in_height, in_height > 1 ? 1 + option (2) : 1, option (2) ? 4 : texel_bytes,
    texel_bytes, option (2) };
}

static void
fix_yuv (Case *job)
{
  *(YuvToRgbaParams *) job->params = (YuvToRgbaParams){ !option (2), option (2),
    below (17), below (80000), below (120000), -below (30000), -below (60000),
    below (140000) };
}

static Gray16Limits
random_limits (Case *job)
{
  const Gray16Input input = make_scene (job);
  const uint32_t low = option (2) * below (30000);

  return (Gray16Limits){ input, low, 65535 - low,
    input.invalid == GRAY16_NO_SAMPLE ? 0 : input.invalid ^ 1 };
}

/* Gains from a half up, and one bad pixel in a thousand, in 20 or in 2. */
static void
fix_correct (Case *job)
{
  static const uint32_t rarities[] = { 1000, 20, 2 };
  const CasePlane *codes = &job->planes[GRAY16_CORRECT_CODES];
  const uint32_t rarity = rarities[option (3)];

  *(Gray16CorrectParams *) job->params = (Gray16CorrectParams){
    random_limits (job), 0x3f000000, 8, (float) below (65536) + 0.5f, option (2)
  };
  for (size_t i = 0; i < codes->rows * job->width; i++) {
    if (below (rarity) == 0)
      memcpy ((uint8_t *) origin (codes) + i / job->width * codes->pitch +
              i % job->width * 2,
          &(uint16_t){ option (GRAY16_CODE_FIRST_GAIN) }, 2);
  }
  for (int plane = GRAY16_CORRECT_DARK; plane <= GRAY16_CORRECT_FINE; plane++) {
    if (is_typical ? plane == GRAY16_CORRECT_FINE : below (3) == 0)
      leave_out (job, plane);
  }
}

static void
fix_despeckle (Case *job)
{
  *(Gray16DespeckleParams *) job->params =
      (Gray16DespeckleParams){ random_limits (job), 1 + (30000 >> below (16)) };
}

static void
fix_destripe (Case *job)
{
  *(Gray16DestripeParams *) job->params =
      (Gray16DestripeParams){ random_limits (job), !option (3), option (2) };
}

static void
fix_find_stripes (Case *job)
{
  const int across = (job->width - 1) / GRAY16_STRIPE_TILE + 1,
            down = (job->height - 1) / GRAY16_STRIPE_TILE + 1;

  *(Gray16FindStripesParams *) job->params = (Gray16FindStripesParams){
    make_scene (job), job->width, job->height, across, option (2) * below (900)
  };
  job->width = across + (int) option (2) * down;
  job->height = 1;
}

static Gray16Field
random_field (void)
{
  uint32_t mask = 0xffff >> option (16);

  return (Gray16Field){ below (16), mask, option (2) * (mask / 2 + 1) };
}

static void
fix_import_words (Case *job)
{
  *(Gray16WordsParams *) job->params =
      (Gray16WordsParams){ random_field (), make_scene (job), below (4) };
}

static void
fix_import_float (Case *job)
{
  const CasePlane *plane = &job->planes[0];
  int low = option (2) ? -32768 : 0;

  *(Gray16FloatParams *) job->params = (Gray16FloatParams){ option (4) == 1,
    (float) below (30) / 7, (float) below (9000) / 3, low, low + 65535,
    (int) option (3) };
  for (size_t i = 0; i < plane->rows * job->width && !is_typical; i++) {
    if (below (4))
      memcpy ((uint8_t *) origin (plane) + i / job->width * plane->pitch +
              i % job->width * 4,
          &(float){ (float) below (100000) / 4096 }, 4);
  }
}

/* The plane has two bytes a pixel, so a few pixels need no more than it has. */
static void
fix_import_packed (Case *job)
{
  bool roomy = job->width >= 64;

  *(Gray16PackedParams *) job->params = (Gray16PackedParams){ random_field (),
    job->width < 6 ? GRAY16_PACKING_BE12 :
        is_typical ? GRAY16_PACKING_RAW10 :
                     GRAY16_PACKING_MONO10P + below (9),
    roomy * option (2) * below (4), roomy && option (4) == 1 ? job->width : 0 };
}

/* For an op whose planes do not have the launch's size. */
static void *
resize_plane (Case *job, int plane, int bytes, int width, int height)
{
  leave_out (job, plane);
  job->planes[plane] = make_plane (&(Case){ .width = width, .height = height },
      &(SurfaceRole){ .bytes = bytes }, plane > 1 || option (2) == 0);
  return origin (&job->planes[plane]);
}

/* The op takes whole blocks of rows. */
static void
fix_depth_rows (Case *job)
{
  job->height += job->op->rows - 1 - (job->height - 1) % job->op->rows;
  for (int i = 0; i < (int) job->op->n_planes; i++)
    resize_plane (
        job, i, (int) job->op->roles[i].bytes, job->width, job->height);
}

static void
fix_depth_pack (Case *job)
{
  DepthPackParams *params = (DepthPackParams *) job->params;
  const DepthLuma luma = { option (2), option (2) };
  const uint32_t near = option (2) ? below (30000) : 300,
                 span = is_typical ? 50000 : 1 + below (65535 - near);

  fix_depth_rows (job);
  *params = (DepthPackParams){ luma, .swap = make_scene (job).swap,
    option (2) * 0xffff, job->width - option (2) * below (job->width),
    job->height - option (8), is_typical ? 0 : below (job->height + 1) };
  depth_pack_set_range (params, near, near + span);
}

static void
fix_depth_unpack (Case *job)
{
  ((DepthUnpackParams *) job->params)->part %= DEPTH_ONE;
}

/* The input is @width by @height once it is turned. */
static Gray16Scaling
make_scaling (Case *job, int width, int height, bool turns)
{
  const bool transpose = turns && option (3) == 1;
  Gray16Scaling how = { .width = transpose ? height : width,
    .height = transpose ? width : height,
    .flip_x = turns && option (3) == 1,
    .flip_y = turns && option (3) == 1,
    .transpose = transpose,
    .high = 65535 - (int) (option (2) * below (30000)),
    .swap_output = option (2) };

  resize_plane (job, 0, 2, how.width, how.height);
  how.input = make_scene (job);
  return how;
}

static void
fix_bin (Case *job)
{
  const int side = 2 + (int) option (GRAY16_MAX_BIN - 1);

  *(Gray16BinParams *) job->params = (Gray16BinParams){
    make_scaling (job, side * job->width, side * job->height, false), side
  };
}

static void
fix_turn (Case *job)
{
  *(Gray16Scaling *) job->params = make_scaling (
      job, job->width, job->height, true);
}

static void
make_taps (Case *job, int plane, int count, int n_taps, int n_firsts)
{
  const int padded = (count + GRAY16_TAPS_PADDING - 1) & -GRAY16_TAPS_PADDING;
  int32_t *firsts = resize_plane (job, plane, 4, padded, n_taps + 1);

  for (int i = 0; i < padded; i++) {
    firsts[i] = SURFACE_MIN (i, count - 1) * n_firsts / count;
    for (int tap = 1; tap <= n_taps; tap++)
      ((float *) firsts)[tap * job->planes[plane].pitch / 4 + i] =
          n_taps == 1 && below (4) ?
          1 :
          ((float) below (1000) - 100) / (float) (400 * n_taps);
  }
}

/* A typical case doubles the size, or takes it to two thirds. */
static void
fix_taps (Case *job)
{
  const bool enlarges = job->op == &surface_op_gray16_enlarge;
  const int quarters = is_typical ?
      (enlarges ? 2 : 6) :
      1 + (int) below (job->width > 140 || below (3) ? 8 : 90),
            columns = job->width * quarters / 4 + 1,
            rows = job->height * SURFACE_MIN (quarters, 6) / 4 + 1;
  Gray16ResampleParams params = { .height = job->height,
    .column_taps = enlarges ? 4 - (int) option (4) :
                              2 + (int) option (6) - (int) option (2),
    .row_taps = enlarges ? 4 - (int) option (4) :
                           2 + (int) option (9) - (int) option (2),
    .n_fields = enlarges ? 1 : 1 + (int) option (2) };

  params.how = make_scaling (job, columns + params.column_taps - 1,
      rows + (params.row_taps - 1) * params.n_fields, true);
  make_taps (job, GRAY16_COLUMNS, job->width, params.column_taps, columns);
  make_taps (job, GRAY16_ROWS, job->height, params.row_taps, rows);
  if (!enlarges) {
    job->width = GRAY16_RESAMPLE_WIDTH (job->width);
    job->height = GRAY16_RESAMPLE_HEIGHT (job->height);
  }
  memcpy (job->params, &params, sizeof params);
}

static void
fix_warp (Case *job)
{
  const int outs[] = { job->width, job->height };
  Gray16WarpParams params = { .outside = below (65536) };
  const bool stretches = option (2), is_nearest = option (5) == 1;
  int sizes[2];

  for (int i = 0; i < 2; i++) {
    const int n_taps = 2 + (int) option (3);

    sizes[i] = is_typical ? outs[i] : 1 + (int) below (2 * outs[i]);
    params.half_steps[i] = ((int64_t) sizes[i] << 31) / outs[i];
    params.kernels[i] = (Gray16Kernel){ (float) (n_taps - 1) / 2, n_taps == 4 };
    params.n_taps[i] = is_nearest ? 0 : n_taps;
  }
  params.how = make_scaling (job, sizes[0], sizes[1], true);
  memcpy (job->params, &params, sizeof params);

  for (int i = 0; i < 2; i++) {
    uint8_t *map = origin (&job->planes[2 + i]);

    for (int y = 0; y < job->height; y++, map += job->planes[2 + i].pitch) {
      for (int x = 0; x < job->width; x++) {
        int32_t position = is_typical ? (i ? y : x) * GRAY16_PIXEL + 12288 :
                                        (int) below (sizes[i] * GRAY16_PIXEL);

        position = i == 0 && option (9) == 1 ? -1 : position;
        memcpy (map + 4 * x, &position, 4);
      }
    }
    if (stretches)
      leave_out (job, 2 + i);
  }
}

static void
fix_tensor (Case *job)
{
  const bool resizes = option (4) != 1, has_borders = option (2);
  const int width = job->width - has_borders * (int) below (job->width),
            height = job->height - has_borders * (int) below (job->height),
            low = (int) below (40000) - 5000;
  const Gray16Scaling how = resizes ?
      make_scaling (job, 1 + (int) below (2 * width),
          1 + (int) below (3 * height), false) :
      make_scaling (job, width, height, false);
  Gray16TensorParams params = { how.input, how.width, how.height,
    (job->width - width) / 2, (job->height - height) / 2, width, height,
    (float) how.width / (float) width, (float) how.height / (float) height, low,
    low + 1 + (int) below (60000), (float) below (5) / 4,
    .n_channels = option (3) == 1 ? 1 : 3, .is_half = !option (2) };
  const int size = params.is_half ? 2 : 4;

  params.is_interleaved = params.n_channels == 3 && option (2);
  for (int c = 0; c < 3; c++) {
    params.gains[c] = (float) below (1000) / (option (4) == 1 ? 1e7f : 77);
    params.biases[c] = (float) option (2) * -params.gains[c] / 3;
  }
  if (params.is_interleaved)
    resize_plane (job, 1, 3 * size, job->width, job->height);
  else
    resize_plane (job, 1, size, job->width, params.n_channels * job->height);
  *(Gray16Window *) zero (job, 2) =
      (Gray16Window){ .low = low / 2, .high = 50000 };
  if (!option (2))
    leave_out (job, 2);
  memcpy (job->params, &params, sizeof params);
}

/* For an array that an op declares as an image. It is aligned for any type. */
static void *
make_array (Case *job, int plane, size_t size)
{
  leave_out (job, plane);
  job->planes[plane] = make_plane (
      job, &(SurfaceRole) SURFACE_TABLE (READ, size), true);
  return origin (&job->planes[plane]);
}

static void
fix_legend (Case *job)
{
  const Gray16Mapping mapping = { GRAY16_FROM_WINDOW + below (3),
    .span = random_span (255) };
  const int low = below (60000), high = low + 1 + below (5000);
  Gray16ToneCurve *curve = zero (job, 0);
  uint16_t *table = (uint16_t *) curve;

  for (int i = 0; i < GRAY16_N_SAMPLES; i++) {
    const int level = mapping.span.first +
        (mapping.span.last - mapping.span.first) *
            (SURFACE_CLAMP (i, low, high) - low) / (high - low);

    if (mapping.source == GRAY16_FROM_TABLE)
      table[i] = level;
    else
      curve->entries[i] = level;
  }
  curve->from = low + below (high - low), curve->to = high;
  *(Gray16Mapping *) job->params = mapping;
  make_array (job, 1, sizeof (Gray16Stops));
  job->width = job->height = 1;
}

static Gray16Tile
random_tile (const Case *job)
{
  const int x = option (job->width), y = option (job->height);

  return (Gray16Tile){ x, y, job->width - x - option (job->width - x),
    job->height - y - option (job->height - y) };
}

static void
fix_measure (Case *job)
{
  Gray16MeasureParams *params = (Gray16MeasureParams *) job->params;
  int n_tiles = 1 + below (5);

  *params = (Gray16MeasureParams){ make_scene (job), job->width,
    random_tile (job), is_typical ? 16384 / job->width : 1 + (int) below (40) };
  if (option (2)) {
    Gray16Tile *tiles = make_array (job, 1, n_tiles * sizeof *tiles);

    for (int i = 0; i < n_tiles; i++)
      tiles[i] = random_tile (job);
  } else {
    leave_out (job, 1);
    n_tiles = (params->area.height - 1) / params->rows + 1;
  }
  make_array (job, 2, n_tiles * sizeof (Gray16Tally));
  job->width = n_tiles;
  job->height = 1;
}

static void
fix_overlay (Case *job)
{
  static const int layouts[][5] = { { 1, 2, 0, 1, 1 }, { 1, 1, 1, 1, 1 },
    { 1, 2, 0, 1, 0 }, { 1, 0, 0, 1 }, { 3, 0, 0, 1 }, { 4, 0, 0, 1 },
    { 1, 2, 0, 2, 1 }, { 1, 1, 1, 2, 0 } };
  const int *layout = layouts[option (SURFACE_LENGTH (layouts))],
            n_tiles = (job->width / OVERLAY_TILE + 1) *
      (job->height / OVERLAY_TILE + 1),
            n_words = n_tiles + 2 * OVERLAY_TILE * OVERLAY_TILE;
  OverlayBlendParams *params = (OverlayBlendParams *) job->params;
  uint32_t *drawing = make_array (job, OVERLAY_DRAWING, 4 * n_words);

  memcpy (params->n_channels, layout, sizeof params->n_channels);
  params->size = layout[3];
  params->shift = option (2) * 6;
  params->is_420 = layout[4];
  params->is_interlaced = option (2);
  params->rows = job->height;
  params->chroma_rows = (job->height + layout[4]) >> layout[4];
  for (int i = 0; i < n_tiles; i++)
    drawing[i] = below (is_typical ? 10 : 2) ?
        0 :
        n_tiles + below (OVERLAY_TILE * OVERLAY_TILE);
}

/* An op needs a row here only if some parameters or contents are not valid. */
static const struct
{
  const SurfaceOp *op;
  void (*fix) (Case *job);
} constraints[] = {
  { &surface_op_gray16_bin, fix_bin },
  { &surface_op_gray16_correct, fix_correct },
  { &surface_op_gray16_despeckle, fix_despeckle },
  { &surface_op_gray16_destripe, fix_destripe },
  { &surface_op_gray16_enlarge, fix_taps },
  { &surface_op_gray16_cells, fix_cells },
  { &surface_op_gray16_clahe, fix_clahe },
  { &surface_op_gray16_detail, fix_detail },
  { &surface_op_gray16_denoise, fix_denoise },
  { &surface_op_gray16_denoise_plain, fix_denoise_plain },
  { &surface_op_depth_cells, fix_depth_rows },
  { &surface_op_depth_pack, fix_depth_pack },
  { &surface_op_depth_unpack, fix_depth_unpack },
  { &surface_op_gray16_equalize, fix_equalize },
  { &surface_op_gray16_extent, fix_extent },
  { &surface_op_gray16_find_stripes, fix_find_stripes },
  { &surface_op_gray16_histogram, fix_histogram },
  { &surface_op_gray16_import_float, fix_import_float },
  { &surface_op_gray16_import_packed, fix_import_packed },
  { &surface_op_gray16_import_words, fix_import_words },
  { &surface_op_gray16_repair, fix_correct },
  { &surface_op_gray16_resample, fix_taps },
  { &surface_op_gray16_legend, fix_legend },
  { &surface_op_gray16_measure, fix_measure },
  { &surface_op_gray16_noise, fix_noise },
  { &surface_op_gray16_census, fix_census },
  { &surface_op_gray16_select, fix_select },
  { &surface_op_gray16_tensor, fix_tensor },
  { &surface_op_gray16_tiles, fix_tiles },
  { &surface_op_gray16_to_i420, fix_8_bits },
  { &surface_op_gray16_to_i420_10, fix_p010 },
  { &surface_op_gray16_to_luma16, fix_luma16 },
  { &surface_op_gray16_to_luma8, fix_8_bits },
  { &surface_op_gray16_to_nv12, fix_8_bits },
  { &surface_op_gray16_to_nv24, fix_8_bits },
  { &surface_op_gray16_to_p010, fix_p010 },
  { &surface_op_gray16_to_rgb, fix_8_bits },
  { &surface_op_gray16_to_rgba, fix_8_bits },
  { &surface_op_gray16_to_y444, fix_8_bits },
  { &surface_op_gray16_to_y444_16, fix_y444_16 },
  { &surface_op_gray16_turn, fix_turn },
  { &surface_op_gray16_warp, fix_warp },
  { &surface_op_gray16_tone_curve, fix_tone_curve },
  { &surface_op_gray16_weigh, fix_weigh },
  { &surface_op_gray16_window, fix_window },
  { &surface_op_overlay_blend, fix_overlay },
  { &surface_op_planes_merge, fix_planes },
  { &surface_op_planes_split, fix_planes },
  { &surface_op_texture_resample, fix_resample },
  { &surface_op_yuv_to_rgba, fix_yuv },
};

void
constrain (Case *job)
{
  for (int i = 0; i < SURFACE_LENGTH (constraints); i++) {
    if (constraints[i].op == job->op)
      constraints[i].fix (job);
  }
}
