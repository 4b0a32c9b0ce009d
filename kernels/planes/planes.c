/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The scalar reference, and the description of the kernels. */

#include "config.h"

#include "kernels/planes/planes-rows.h"

extern const unsigned char planes_cuda_image[], planes_opencl_source[];

static const SurfaceCode code = {
#ifdef HAVE_CUDA
  .cuda_image = planes_cuda_image,
#endif
  .opencl_source = (const char *) planes_opencl_source,
};

static const PlanesRows planes_rows_scalar = { NULL };

static inline void
exchange (const SurfaceSlice *slice, bool splits)
{
  const PlanesRows *rows = SURFACE_SIMD_CHOOSE (slice->simd, planes_rows);
  const PlanesParams params = *(const PlanesParams *) slice->params;
  const int size = (int) params.size;

  for (int y = slice->first; y < slice->end; y++) {
    uint8_t *both = surface_plane_row (&slice->planes[0], y);
    uint8_t *separate[] = {
      params.has_first ? surface_plane_row (&slice->planes[1], y) : NULL,
      params.has_second ? surface_plane_row (&slice->planes[2], y) : NULL,
    };
    int done = rows->split ? (splits ? rows->split : rows->merge) (
                                 both, separate[0], separate[1], &params) :
                             0;

    for (int c = 0; c < 2; c++) {
      for (int x = done; x < params.width * size; x++) {
        int within = x & (size - 1);
        uint8_t *byte = both + 2 * (x - within) + c * size + within;

        if (!splits)
          *byte = separate[c] ? separate[c][x] :
                                (uint8_t) (params.neutral >> 8 * within);
        else if (separate[c])
          separate[c][x] = *byte;
      }
    }
  }
}

static void
split (const SurfaceSlice *slice)
{
  exchange (slice, true);
}

static void
merge (const SurfaceSlice *slice)
{
  exchange (slice, false);
}

static void
swap (const SurfaceSlice *slice)
{
  const PlanesRows *rows = SURFACE_SIMD_CHOOSE (slice->simd, planes_rows);
  const int width = ((const PlanesParams *) slice->params)->width;

  for (int y = slice->first; y < slice->end; y++) {
    uint8_t *dst = surface_plane_row (&slice->planes[0], y);
    const uint8_t *src = surface_plane_row (&slice->planes[1], y);

    for (int x = rows->swap ? rows->swap (dst, src, width) : 0; x < width; x++)
      surface_write16 (
          dst + 2 * x, surface_swap16 (surface_read16 (src + 2 * x)));
  }
}

#define KERNEL(name)                        \
  {                                         \
    &code, "planes_" #name, { 32, 8 }, name \
  }

const SurfaceKernel planes_split_kernel = KERNEL (split);
const SurfaceKernel planes_merge_kernel = KERNEL (merge);
const SurfaceKernel planes_swap_kernel = KERNEL (swap);
