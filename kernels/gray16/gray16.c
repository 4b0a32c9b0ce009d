/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Conversion on the CPU, and the description of its kernels. */

#include "config.h"

#include "kernels/gray16/gray16-rows.h"

extern const unsigned char gray16_cuda_image[], gray16_opencl_source[];

const SurfaceCode gray16_code = {
#ifdef HAVE_CUDA
  .cuda_image = gray16_cuda_image,
#endif
  .opencl_source = (const char *) gray16_opencl_source,
};

/* Colour goes through levels and palette entries in pieces of this many pixels,
 * which stay in the first-level cache. */
#define PIECE 512

enum
{
  SRC,
  DST0,
  DST1,
  DST2,
  STATE,
  PALETTE
};

typedef struct
{
  const SurfacePlane *planes;
  const Gray16Rows *rows;
  Gray16ConvertParams params;
  int first, end; /* rows of the frame */
} Job;

static Job
job_init (const SurfaceSlice *slice)
{
  Job job = { slice->planes, gray16_rows_for (slice->simd),
    *(const Gray16ConvertParams *) slice->params };

  job.first = 2 * slice->first;
  job.end = SURFACE_MIN (2 * slice->end, job.params.height);
  if (job.params.source == GRAY16_FROM_WINDOW)
    job.params.ramp = ((const Gray16Window *) slice->planes[STATE].data)->ramp;
  return job;
}

static inline uint8_t *
at (const Job *job, int plane, int byte, int y)
{
  return surface_plane_row (&job->planes[plane], y) + byte;
}

static inline const uint16_t *
get_table (const Job *job)
{
  return job->params.source == GRAY16_FROM_TABLE ?
      (const uint16_t *) job->planes[STATE].data :
      NULL;
}

/* 16-bit levels for @n pixels from @x, @y. */
static inline void
find_levels (const Job *job, uint8_t *dst, int shift, int x, int y, int n)
{
  const uint8_t *src = at (job, SRC, 2 * x, y);

  if (get_table (job))
    job->rows->tabulate (dst, src, n, &job->params, get_table (job), 2, shift);
  else
    job->rows->ramp16 (dst, src, n, &job->params, shift);
}

/* Palette entries of four bytes for a piece of a row. */
static inline void
find_entries (const Job *job, void *entries, int x, int y, int n)
{
  uint8_t levels[2 * PIECE];

  find_levels (job, levels, 0, x, y, n);
  job->rows->look_up (
      entries, levels, n, (const uint32_t *) job->planes[PALETTE].data);
}

/* The piece of two rows that starts at @x, @y. @rows is 1 at the end of a frame
 * of odd height. */
typedef void (*PieceFunc) (const Job *job, int x, int y, int n, int rows);

static void
for_each_piece (const SurfaceSlice *slice, PieceFunc func)
{
  const Job job = job_init (slice);

  for (int y = job.first; y < job.end; y += 2) {
    for (int x = 0; x < job.params.width; x += PIECE)
      func (&job, x, y, SURFACE_MIN (job.params.width - x, PIECE),
          SURFACE_MIN (job.params.height - y, 2));
  }
  if (job.params.bypass_cache)
    job.rows->fence ();
}

static void
rgba_piece (const Job *job, int x, int y, int n, int rows)
{
  for (int r = 0; r < rows; r++)
    find_entries (job, at (job, DST0, 4 * x, y + r), x, y + r, n);
}

static void
full_chroma_piece (const Job *job, int x, int y, int n, int rows)
{
  bool planar = job->planes[DST2].data != NULL;
  uint32_t entries[PIECE];

  for (int row = y; row < y + rows; row++) {
    find_entries (job, entries, x, row, n);
    job->rows->store (at (job, DST0, x, row),
        at (job, DST1, planar ? x : 2 * x, row),
        planar ? at (job, DST2, x, row) : NULL, entries, n,
        job->params.bypass_cache);
  }
}

static void
half_chroma_piece (const Job *job, int x, int y, int n, int rows)
{
  bool planar = job->planes[DST2].data != NULL;
  uint32_t entries[2][PIECE + 1];

  for (int r = 0; r < rows; r++) {
    find_entries (job, entries[r], x, y + r, n);
    entries[r][n] = entries[r][n - 1];
    job->rows->store (
        at (job, DST0, x, y + r), NULL, NULL, entries[r], n, false);
  }
  job->rows->average (at (job, DST1, planar ? x / 2 : x, y / 2),
      planar ? at (job, DST2, x / 2, y / 2) : NULL, entries[0],
      entries[rows - 1], (n + 1) / 2);
}

/* Component @c of pixel @i, from a palette of four 16-bit values a level. */
static inline uint32_t
get_component (const uint16_t *palette, const uint8_t *levels, int i, int c)
{
  return palette[4 * surface_read16 (levels + 2 * i) + c];
}

static void
p010_piece (const Job *job, int x, int y, int n, int rows)
{
  const uint16_t *palette = (const uint16_t *) job->planes[PALETTE].data;
  uint8_t levels[2][2 * PIECE], *top = levels[0], *bottom = levels[1];
  uint8_t *chroma = at (job, DST1, 2 * x, y / 2);
  uint32_t shift = job->params.shift;

  for (int r = 0; r < 2; r++) {
    int row = y + SURFACE_MIN (r, rows - 1);
    uint8_t *luma = at (job, DST0, 2 * x, row);

    find_levels (job, levels[r], 0, x, row, n);
    for (int i = 0; i < n; i++)
      surface_write16 (
          luma + 2 * i, get_component (palette, levels[r], i, 0) << shift);
  }

  for (int i = 0; i < n; i += 2) {
    int right = SURFACE_MIN (i + 1, n - 1);

    for (int c = 1; c < 3; c++)
      surface_write16 (chroma + 2 * (i + c - 1),
          gray16_average (get_component (palette, top, i, c),
              get_component (palette, top, right, c),
              get_component (palette, bottom, i, c),
              get_component (palette, bottom, right, c))
              << shift);
  }
}

static void
y444_16_piece (const Job *job, int x, int y, int n, int rows)
{
  const uint16_t *palette = (const uint16_t *) job->planes[PALETTE].data;
  uint8_t levels[2 * PIECE];

  for (int row = y; row < y + rows; row++) {
    find_levels (job, levels, 0, x, row, n);
    for (int c = 0; c < 3; c++) {
      uint8_t *dst = at (job, DST0 + c, 2 * x, row);

      for (int i = 0; i < n; i++)
        surface_write16 (dst + 2 * i, get_component (palette, levels, i, c));
    }
  }
}

/* Row @y and those after it, in steps of @step. */
static inline SurfacePlane
rows_from (const Job *job, int plane, int y, int step)
{
  return (
      SurfacePlane){ at (job, plane, 0, y), job->planes[plane].pitch * step };
}

static void
ramp_rows (const Job *job, int y, int step, int rows)
{
  job->rows->ramp8 (rows_from (job, DST0, y, step),
      rows_from (job, SRC, y, step), job->params.width, rows, &job->params);
}

static void
to_luma8 (const SurfaceSlice *slice)
{
  const Job job = job_init (slice);
  const int band = (job.end - job.first) / GRAY16_BANDS;

  if (get_table (&job)) {
    for (int y = job.first; y < job.end; y++)
      job.rows->tabulate (at (&job, DST0, 0, y), at (&job, SRC, 0, y),
          job.params.width, &job.params, get_table (&job), 1, 0);
  } else {
    for (int y = job.first; y < job.first + band; y++)
      ramp_rows (&job, y, band, GRAY16_BANDS);
    for (int y = job.first + band * GRAY16_BANDS; y < job.end; y++)
      ramp_rows (&job, y, 1, 1);
  }
  if (job.params.bypass_cache)
    job.rows->fence ();
}

static void
to_luma16 (const SurfaceSlice *slice)
{
  const Job job = job_init (slice);

  for (int y = job.first; y < job.end; y++)
    find_levels (&job, at (&job, DST0, 0, y), (int) job.params.shift, 0, y,
        job.params.width);
}

static void
to_rgba (const SurfaceSlice *slice)
{
  for_each_piece (slice, rgba_piece);
}

static void
pack (const SurfaceSlice *slice)
{
  const Job job = job_init (slice);

  for (int y = job.first; y < job.end; y++)
    job.rows->pack (at (&job, DST0, 0, y), at (&job, DST1, 0, y),
        job.planes[DST2].data ? at (&job, DST2, 0, y) : NULL,
        at (&job, SRC, 0, y), job.params.width, &job.params);
  if (job.params.bypass_cache)
    job.rows->fence ();
}

static void
to_full_chroma (const SurfaceSlice *slice)
{
  const Gray16ConvertParams *params = slice->params;

  if (params->source == GRAY16_FROM_BYTES)
    pack (slice);
  else
    for_each_piece (slice, full_chroma_piece);
}

static void
to_half_chroma (const SurfaceSlice *slice)
{
  for_each_piece (slice, half_chroma_piece);
}

static void
to_p010 (const SurfaceSlice *slice)
{
  for_each_piece (slice, p010_piece);
}

static void
to_y444_16 (const SurfaceSlice *slice)
{
  for_each_piece (slice, y444_16_piece);
}

static void
unpack (const SurfaceSlice *slice)
{
  const Gray16UnpackParams *params = slice->params;
  const SurfacePlane *planes = slice->planes;

  for (int y = 2 * slice->first;
       y < SURFACE_MIN (2 * slice->end, params->height); y++)
    gray16_rows_for (slice->simd)
        ->unpack (surface_plane_row (&planes[0], y),
            surface_plane_row (&planes[1], y),
            surface_plane_row (&planes[2], y), (int) params->u_step,
            params->width);
}

#define KERNEL(name, cpu)                        \
  {                                              \
    &gray16_code, "gray16_" name, { 32, 8 }, cpu \
  }

const SurfaceKernel gray16_convert_kernels[GRAY16_N_OUTPUTS] = {
  [GRAY16_TO_LUMA8] = KERNEL ("to_luma8", to_luma8),
  [GRAY16_TO_LUMA16] = KERNEL ("to_luma16", to_luma16),
  [GRAY16_TO_RGBA] = KERNEL ("to_rgba", to_rgba),
  [GRAY16_TO_NV24] = KERNEL ("to_nv24", to_full_chroma),
  [GRAY16_TO_Y444] = KERNEL ("to_y444", to_full_chroma),
  [GRAY16_TO_NV12] = KERNEL ("to_nv12", to_half_chroma),
  [GRAY16_TO_I420] = KERNEL ("to_i420", to_half_chroma),
  [GRAY16_TO_P010] = KERNEL ("to_p010", to_p010),
  [GRAY16_TO_Y444_16] = KERNEL ("to_y444_16", to_y444_16),
};

const SurfaceKernel gray16_unpack_kernel = KERNEL ("unpack", unpack);
