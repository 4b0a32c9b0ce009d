/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Statistics on the CPU, and the description of their kernels. */

#include "kernels/gray16/gray16-rows.h"

#include <string.h>

#define EXACT_PIXELS (1 << 20)
#define MIN_GRID_SAMPLES (1 << 18)

/* Few rows touch little memory. An odd step sees both columns of a sensor's
 * two-column pattern. */
#define GRID_STEP_X 3

Gray16Grid
gray16_grid_for_region (Gray16Input input, int x, int y, int width, int height)
{
  Gray16Grid grid = { input, x, y, width, height, 1, 1 };

  if (width * height > EXACT_PIXELS) {
    grid.step_x = GRID_STEP_X;
    grid.columns = (width + GRID_STEP_X - 1) / GRID_STEP_X;
    grid.step_y = grid.columns * height / MIN_GRID_SAMPLES;
    grid.rows = (height + grid.step_y - 1) / grid.step_y;
  }
  return grid;
}

static inline const uint8_t *
grid_row (const SurfacePlane *src, const Gray16Grid *grid, int row)
{
  return surface_plane_row (src, grid->y + row * grid->step_y) + 2 * grid->x;
}

/* Neighbours often share a bin, and a load that follows a store to it stalls.
 * So four bins are read before any is written, and duplicates are counted
 * apart. */
static inline void
count_row (uint32_t *bins, const uint8_t *p, ptrdiff_t step, int n,
    ptrdiff_t ahead, Gray16Input input)
{
  int i;

  for (i = 0; i + 4 <= n; i += 4, p += 4 * step) {
    uint32_t a = gray16_read (input, p), b = gray16_read (input, p + step),
             c = gray16_read (input, p + 2 * step),
             d = gray16_read (input, p + 3 * step);

    uint32_t in_a = bins[a], in_b = bins[b], in_c = bins[c], in_d = bins[d];

    __builtin_prefetch (p + ahead);
    bins[a] = in_a + 1;
    bins[b] = in_b + 1 + (b == a);
    bins[c] = in_c + 1 + (c == a) + (c == b);
    bins[d] = in_d + 1 + (d == a) + (d == b) + (d == c);
  }
  for (; i < n; i++, p += step)
    bins[gray16_read (input, p)]++;
}

static void
histogram (const SurfaceSlice *slice)
{
  const Gray16Grid grid = *(const Gray16Grid *) slice->params;
  const SurfacePlane *src = &slice->planes[0];
  uint32_t *bins = (uint32_t *) slice->planes[1].data;

  for (int row = 0; row < grid.rows; row++) {
    const uint8_t *p = grid_row (src, &grid, row);
    ptrdiff_t next_row = row + 1 < grid.rows ? src->pitch * grid.step_y : 0;

    /* The usual case gets a loop with no decoding in it. */
    if (!grid.input.swap && !grid.input.flip)
      count_row (
          bins, p, 2 * grid.step_x, grid.columns, next_row, (Gray16Input){ 0 });
    else
      count_row (bins, p, 2 * grid.step_x, grid.columns, next_row, grid.input);
  }
  if (grid.input.invalid != GRAY16_NO_SAMPLE)
    bins[grid.input.invalid] = 0;

  for (int block = 0; block < GRAY16_BLOCK; block++) {
    uint32_t sum = 0;

    for (int i = 0; i < GRAY16_BLOCK; i++)
      sum += bins[block * GRAY16_BLOCK + i];
    bins[GRAY16_N_SAMPLES + block] = sum;
  }
  memset (slice->planes[2].data, 0, GRAY16_HISTOGRAM_BINS * sizeof (uint32_t));
}

static void
extent (const SurfaceSlice *slice)
{
  const Gray16ExtentParams *params = slice->params;
  const Gray16Window *window = (const Gray16Window *) slice->planes[2].data;
  Gray16Extent *result = (Gray16Extent *) slice->planes[1].data;

  for (int row = 0; row < params->grid.rows; row++)
    gray16_rows_for (slice->simd)
        ->extent (result, grid_row (&slice->planes[0], &params->grid, row),
            params->grid.columns, params->grid.input);

  if (params->has_window) {
    result->window_low = window->low;
    result->window_high = window->high;
  }
}

static uint32_t
count_all (const uint32_t *bins)
{
  uint32_t count = 0;

  for (int block = 0; block < GRAY16_BLOCK; block++)
    count += bins[GRAY16_N_SAMPLES + block];
  return count;
}

static uint32_t
find_rank (const uint32_t *bins, uint32_t rank)
{
  uint32_t block = 0, sample;

  for (; rank > bins[GRAY16_N_SAMPLES + block]; block++)
    rank -= bins[GRAY16_N_SAMPLES + block];
  for (sample = block * GRAY16_BLOCK; rank > bins[sample]; sample++)
    rank -= bins[sample];
  return sample;
}

static void
window (const SurfaceSlice *slice)
{
  const Gray16AdaptParams *params = slice->params;
  const uint32_t *bins = (const uint32_t *) slice->planes[0].data;
  Gray16Window *state = (Gray16Window *) slice->planes[1].data;
  uint32_t count = count_all (bins), low = 0, high = 0;

  if (count > 0) {
    low = find_rank (bins, gray16_rank (params->low_percentile, count));
    high = find_rank (bins, gray16_rank (params->high_percentile, count));
  }
  *state = gray16_window_update (*state, *params, count, low, high);
}

static void
weigh (const SurfaceSlice *slice)
{
  const Gray16AdaptParams *params = slice->params;
  const uint32_t *bins = (const uint32_t *) slice->planes[0].data;
  Gray16Equalizer *state = (Gray16Equalizer *) slice->planes[1].data;
  uint32_t count = count_all (bins), plateau = gray16_plateau (*params, count);

  for (int block = 0; block < GRAY16_BLOCK; block++) {
    uint32_t sum = 0;

    for (int i = 0; i < GRAY16_BLOCK && bins[GRAY16_N_SAMPLES + block] > 0; i++)
      sum += SURFACE_MIN (bins[block * GRAY16_BLOCK + i], plateau);
    state->block_weights[block] = sum;
  }

  if (count > 0) {
    state->first_weight = SURFACE_MIN (bins[find_rank (bins, 1)], plateau);
    state->is_fresh = state->epoch != params->epoch;
    state->epoch = params->epoch;
  }
}

static void
equalize (const SurfaceSlice *slice)
{
  const Gray16AdaptParams params = *(const Gray16AdaptParams *) slice->params;
  const uint32_t *bins = (const uint32_t *) slice->planes[0].data;
  Gray16Equalizer *state = (Gray16Equalizer *) slice->planes[1].data;
  uint16_t *table = (uint16_t *) slice->planes[2].data;
  uint32_t plateau = gray16_plateau (params, count_all (bins));
  uint32_t first = state->first_weight,
           past = state->is_fresh ? 0 : params.past;
  uint32_t total = 0, cumulative = 0;
  uint64_t scale;

  for (int block = 0; block < GRAY16_BLOCK; block++)
    total += state->block_weights[block];
  scale = gray16_share_scale (total, first);

  for (int sample = 0; sample < GRAY16_N_SAMPLES; sample++) {
    uint32_t weight = SURFACE_MIN (bins[sample], plateau);

    cumulative += weight;
    if (total > 0)
      state->shares[sample] = gray16_smooth (state->shares[sample],
          gray16_share (cumulative, weight, first, scale), past);
    table[sample] = (uint16_t) gray16_share_level (
        params.span, state->shares[sample]);
  }
}

#define KERNEL(name)                                         \
  {                                                          \
    &gray16_code, "gray16_" #name, { GRAY16_BLOCK, 1 }, name \
  }

const SurfaceKernel gray16_histogram_kernel = KERNEL (histogram);
const SurfaceKernel gray16_extent_kernel = KERNEL (extent);
const SurfaceKernel gray16_window_kernel = KERNEL (window);
const SurfaceKernel gray16_weigh_kernel = KERNEL (weigh);
const SurfaceKernel gray16_equalize_kernel = KERNEL (equalize);
