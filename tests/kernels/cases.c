/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cases.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t state;

static uint32_t
below (uint32_t limit)
{
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t) (state >> 33) % limit;
}

static uint8_t *
origin (const CasePlane *plane)
{
  return plane->block ? plane->block + plane->y * plane->pitch + plane->x :
                        NULL;
}

/* Some paths are taken only when every plane of a case is aligned. */
#define POOL_ALIGN 64
static bool as_from_a_pool;

static CasePlane *
add_block (Case *job, CasePlane plane)
{
  size_t size = plane.pitch * plane.block_rows;

  plane.block = memalign (POOL_ALIGN, size);
  for (size_t i = 0; i < size; i++)
    plane.block[i] = (uint8_t) below (256);
  job->planes[job->n_planes] = plane;
  return &job->planes[job->n_planes++];
}

static CasePlane *
add_plane (Case *job, size_t row_bytes, size_t rows)
{
  static const size_t alignments[] = { 1, 1, 2, 4, 16, 16 };
  size_t align = as_from_a_pool ? POOL_ALIGN : alignments[below (6)],
         x = below (3) * align;
  size_t pitch = (x + row_bytes + below (2) * below (40) + align - 1) / align *
      align;

  return add_block (
      job, (CasePlane){ NULL, pitch, rows + 2, x, 1, row_bytes, rows });
}

/* Aligned, as state and tables always are. */
static void *
add_table (Case *job, size_t size, bool zeroed)
{
  uint8_t *data = origin (
      add_block (job, (CasePlane){ NULL, size + 64, 1, 32, 0, size, 1 }));

  return zeroed ? memset (data, 0, size) : data;
}

static void
set_grid (Case *job, const unsigned *grid)
{
  memcpy (job->grid, grid, sizeof job->grid);
}

static int
random_width (void)
{
  return 1 + (int) below (below (4) ? 80 : 1200);
}

static int
random_height (void)
{
  return 1 + (int) below (below (4) ? 6 : 40);
}

/* Noise, a narrow scene or a flat one, with some invalid samples. */
static Gray16Input
add_samples (Case *job, int width, int height)
{
  static const uint32_t spreads[] = { 65536, 65536, 3000, 40, 1 };
  Gray16Input input = { below (2), below (2) * 0x8000,
    below (2) ? below (2) * 0xffff : GRAY16_NO_SAMPLE };
  const CasePlane *plane = add_plane (job, 2 * (size_t) width, height);
  uint32_t spread = spreads[below (5)], base = below (65537 - spread);

  for (int i = 0; i < width * height; i++) {
    uint32_t word = (input.invalid != GRAY16_NO_SAMPLE && below (8) == 0 ?
                            input.invalid :
                            base + below (spread)) ^
        input.flip;

    surface_write16 (origin (plane) + i / width * plane->pitch + i % width * 2,
        input.swap ? surface_swap16 (word) : word);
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
make_convert (Case *job, Gray16Output output)
{
  static const struct
  {
    int top, luma_bytes, chroma_bytes, chroma_planes, subsampled;
  } shapes[GRAY16_N_OUTPUTS] = {
    [GRAY16_TO_LUMA8] = { 255, 1 },
    [GRAY16_TO_LUMA16] = { 65535, 2 },
    [GRAY16_TO_RGBA] = { 255, 4 },
    [GRAY16_TO_NV24] = { 255, 1, 2, 1 },
    [GRAY16_TO_Y444] = { 255, 1, 1, 2 },
    [GRAY16_TO_NV12] = { 255, 1, 2, 1, 1 },
    [GRAY16_TO_I420] = { 255, 1, 1, 2, 1 },
    [GRAY16_TO_P010] = { 1023, 2, 4, 1, 1 },
    [GRAY16_TO_Y444_16] = { 16383, 2, 2, 2 },
  };
  Gray16ConvertParams *params = &job->params.convert;
  int width = random_width (), height = random_height (),
      sub = shapes[output].subsampled;
  bool ten_bits = output == GRAY16_TO_P010 ||
      (output == GRAY16_TO_LUMA16 && below (2));
  int top = ten_bits ? 1023 : shapes[output].top,
      low = (int) below (80000) - 10000;
  Gray16Ramp ramp = gray16_ramp_for_window (
      random_span (top), low, low + (int) below (below (2) ? 98000 : 300) - 5);

  *params = (Gray16ConvertParams){ add_samples (job, width, height), ramp,
    below (3), below (top + 1), ten_bits ? 6 : 0, width, height, below (2) };
  if ((output == GRAY16_TO_NV24 || output == GRAY16_TO_Y444) &&
      below (4) == 0) {
    params->source = GRAY16_FROM_BYTES;
    params->input.invalid = GRAY16_NO_SAMPLE;
  }

  add_plane (job, (size_t) width * shapes[output].luma_bytes, height);
  for (int i = 0; i < shapes[output].chroma_planes; i++)
    add_plane (job,
        (size_t) ((width + sub) >> sub) * shapes[output].chroma_bytes,
        (height + sub) >> sub);

  job->n_planes = 4;
  if (params->source == GRAY16_FROM_WINDOW) {
    ((Gray16Window *) add_table (job, sizeof (Gray16Window), false))->ramp =
        ramp;
    params->ramp = (Gray16Ramp){ 0 };
  } else if (params->source == GRAY16_FROM_TABLE) {
    uint16_t *table = add_table (job, 2 * GRAY16_N_SAMPLES, false);

    for (int i = 0; i < GRAY16_N_SAMPLES; i++)
      table[i] &= top;
  }

  job->n_planes = 5;
  if (output >= GRAY16_TO_RGBA) {
    uint16_t *palette = add_table (job, 8 * (top + 1), false);

    for (int i = 0; ten_bits && i < 4 * (top + 1); i++)
      palette[i] &= 1023;
  }

  job->n_planes = 6;
  job->kernel = &gray16_convert_kernels[output];
  job->params_size = sizeof *params;
  set_grid (job, (unsigned[]) GRAY16_GRID (width, height));
}

static void
make_unpack (Case *job)
{
  Gray16UnpackParams params = { random_width (), random_height (),
    1 + below (2) };

  add_plane (job, 2 * (size_t) params.width, params.height);
  add_plane (job, params.width, params.height);
  add_plane (job, (size_t) params.width * params.u_step, params.height);
  job->kernel = &gray16_unpack_kernel;
  job->params.unpack = params;
  job->params_size = sizeof params;
  set_grid (job, (unsigned[]) GRAY16_GRID (params.width, params.height));
}

static Gray16Grid
add_grid (Case *job, int max_step)
{
  int width = random_width (), height = random_height ();
  Gray16Grid grid = { add_samples (job, width, height), (int) below (width),
    (int) below (height), 0, 0, 1 + (int) below (max_step),
    1 + (int) below (max_step) };

  grid.columns = (width - grid.x + grid.step_x - 1) / grid.step_x;
  grid.rows = (height - grid.y + grid.step_y - 1) / grid.step_y;
  set_grid (job, (unsigned[]) GRAY16_SAMPLING_GRID (grid));
  return grid;
}

static void
make_histogram (Case *job)
{
  job->kernel = &gray16_histogram_kernel;
  job->params.grid = add_grid (job, 3);
  job->params_size = sizeof job->params.grid;
  add_table (job, 4 * GRAY16_HISTOGRAM_BINS, true);
  add_table (job, 4 * GRAY16_HISTOGRAM_BINS, false);
}

static void
make_extent (Case *job)
{
  job->kernel = &gray16_extent_kernel;
  job->params.extent = (Gray16ExtentParams){ add_grid (job, 1), below (2) };
  job->params_size = sizeof job->params.extent;
  add_table (job, sizeof (Gray16Extent), true);
  add_table (job, sizeof (Gray16Window), false);
}

static void
make_adapt (Case *job, const SurfaceKernel *kernel)
{
  uint32_t *bins = add_table (job, 4 * GRAY16_HISTOGRAM_BINS, true);
  uint32_t spread = 1u << below (17), base = below (65537 - spread),
           count = below (6) ? below (30000) : 0;
  uint32_t low = below (GRAY16_WHOLE / 2);

  for (uint32_t i = 0; i < count; i++) {
    uint32_t sample = base + below (spread);

    bins[sample]++;
    bins[GRAY16_N_SAMPLES + sample / GRAY16_BLOCK]++;
  }

  job->params.adapt =
      (Gray16AdaptParams){ random_span (below (2) ? 255 : 65535), low,
        GRAY16_WHOLE - below (2) * low, below (GRAY16_WHOLE / 10),
        1 + (int) below (40), below (65537), 1 + below (2) };
  job->params_size = sizeof job->params.adapt;

  if (kernel == &gray16_window_kernel) {
    Gray16Window *window = add_table (job, sizeof *window, true);

    *window = (Gray16Window){ .smooth_low = below (1u << 30),
      .smooth_high = (1u << 30) + below (1u << 31),
      .epoch = 1 };
    set_grid (job, (unsigned[]){ GRAY16_BLOCK, 1 });
  } else {
    Gray16Equalizer *equalizer = add_table (job, sizeof *equalizer, true);

    for (uint32_t i = 0; i < GRAY16_N_SAMPLES; i++)
      equalizer->shares[i] = i << (GRAY16_SHARE_BITS - 16);
    equalizer->epoch = 1;
    add_table (job, 2 * GRAY16_N_SAMPLES, false);
    set_grid (job, (unsigned[]){ GRAY16_N_SAMPLES, 1 });
    job->kernel = &gray16_weigh_kernel;
    if (kernel == &gray16_equalize_kernel)
      case_run_on_cpu (job, SURFACE_SIMD_SCALAR);
  }
  job->kernel = kernel;
}

static void
make_planes (Case *job, const SurfaceKernel *kernel)
{
  bool swaps = kernel == &planes_swap_kernel;
  uint32_t present = 1 + below (3), size = swaps ? 1 : 1 + below (2);
  PlanesParams params = { random_width (), random_height (), size, present & 1,
    present >> 1, 0x80u << 8 * (size - 1) };
  size_t bytes = (size_t) params.width * size;

  add_plane (job, 2 * bytes, params.height);
  if (swaps || params.has_first)
    add_plane (job, swaps ? 2 * bytes : bytes, params.height);
  job->n_planes = 2;
  if (!swaps && params.has_second)
    add_plane (job, bytes, params.height);

  job->n_planes = swaps ? 2 : 3;
  job->kernel = kernel;
  job->params.planes = params;
  job->params_size = sizeof params;
  set_grid (job, (unsigned[]) PLANES_GRID (params));
}

Case
case_make (unsigned seed)
{
  const SurfaceKernel *const others[] = { &gray16_window_kernel,
    &gray16_weigh_kernel, &gray16_equalize_kernel, &planes_split_kernel,
    &planes_merge_kernel, &planes_swap_kernel };
  void (*const makers[]) (
      Case *) = { make_unpack, make_histogram, make_extent };
  unsigned which = seed % (9 + GRAY16_N_OUTPUTS);
  Case job = { NULL };

  state = seed * 0x9e3779b97f4a7c15u;
  as_from_a_pool = below (4) == 0;
  if (which < 3)
    make_adapt (&job, others[which]);
  else if (which < 6)
    make_planes (&job, others[which]);
  else if (which < 9)
    makers[which - 6](&job);
  else
    make_convert (&job, which - 9);
  return job;
}

void
case_free (Case *job)
{
  for (unsigned i = 0; i < job->n_planes; i++)
    free (job->planes[i].block);
}

void
case_run_on_cpu (const Case *job, SurfaceSimdLevel level)
{
  SurfacePlane planes[SURFACE_MAX_KERNEL_PLANES];
  int rows = (int) job->grid[1],
      middle = level == SURFACE_SIMD_SCALAR ? 0 : rows / 2;

  for (unsigned i = 0; i < job->n_planes; i++)
    planes[i] = (SurfacePlane){ origin (&job->planes[i]),
      (ptrdiff_t) job->planes[i].pitch };

  /* In two slices, as threads would. */
  job->kernel->cpu (
      &(SurfaceSlice){ planes, &job->params, middle, rows, level });
  if (middle > 0)
    job->kernel->cpu (
        &(SurfaceSlice){ planes, &job->params, 0, middle, level });
}

static bool
is_guard (const CasePlane *plane, size_t i)
{
  size_t x = i % plane->pitch, y = i / plane->pitch;

  return x < plane->x || x >= plane->x + plane->row_bytes || y < plane->y ||
      y >= plane->y + plane->rows;
}

bool
case_compare (const Case *actual, const Case *expected, unsigned seed)
{
  Case fresh = case_make (seed);
  bool same = true;

  for (unsigned p = 0; p < fresh.n_planes && same; p++) {
    const CasePlane *plane = &fresh.planes[p];

    for (size_t i = 0; i < plane->pitch * plane->block_rows && same; i++) {
      uint8_t got = actual->planes[p].block[i],
              wanted = expected->planes[p].block[i];

      /* A guard is compared with how it began, in case both overran. */
      if (got == wanted && got != plane->block[i] && is_guard (plane, i))
        wanted = plane->block[i];
      same = got == wanted;
      if (!same)
        fprintf (stderr,
            "%s, seed %u: plane %u (%zu bytes by %zu rows at %zu,%zu) has %u, "
            "not %u, at %zu,%zu\n",
            fresh.kernel->name, seed, p, plane->row_bytes, plane->rows,
            plane->x, plane->y, got, wanted, i % plane->pitch,
            i / plane->pitch);
    }
  }
  case_free (&fresh);
  return same;
}
