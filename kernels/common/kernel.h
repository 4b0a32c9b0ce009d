/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How a kernel describes itself to the backends that run it.
 *
 * A kernel takes some planes, then one parameter struct by value. A plane
 * arrives as
 *   CUDA    unsigned char *data, int pitch
 *   OpenCL  __global uchar *buffer, ulong offset, int pitch
 *   CPU     a SurfacePlane
 * and may have any alignment and any pitch. */

#pragma once

#include <stddef.h>
#include <stdint.h>

#include "kernels/common/simd-level.h"

#define SURFACE_MAX_KERNEL_PLANES 8

typedef struct
{
  uint8_t *data;
  ptrdiff_t pitch;
} SurfacePlane;

/* The share of a launch that one CPU thread runs: rows [first, end) of the
 * launch's grid. */
typedef struct
{
  const SurfacePlane *planes;
  const void *params;
  int first, end;
  SurfaceSimdLevel simd;
} SurfaceSlice;

typedef void (*SurfaceCpuFunc) (const SurfaceSlice *slice);

/* GPU code. A member is NULL where the code does not exist in that form. */
typedef struct
{
  const void *cuda_image; /* fatbin, cubin or PTX */
  const char *cuda_source; /* for NVRTC, when there is no image */
  const char *opencl_source;
} SurfaceCode;

typedef struct
{
  const SurfaceCode *code;
  const char *name; /* the entry point in the code */
  unsigned group[2]; /* work-group size; OpenCL chooses if 0 */
  SurfaceCpuFunc cpu;
} SurfaceKernel;

static inline uint8_t *
surface_plane_row (const SurfacePlane *plane, int y)
{
  return plane->data + plane->pitch * y;
}
