/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/common/gpu.h"
#include "kernels/planes/planes-params.h"

SURFACE_FUNC void
split (GpuPlane both, GpuPlane first, GpuPlane second, PlanesParams params,
    int size)
{
  int count = 8 / size, x = GPU_X * count;
  uint32_t pairs[8], a[8], b[8];

  if (x >= params.width || GPU_Y >= params.height)
    return;

  gpu_load_samples (pairs, count, 2 * size, both, x, GPU_Y, params.width);
  GPU_FOR (i, count) {
    a[i] = pairs[i] & ((1u << 8 * size) - 1);
    b[i] = pairs[i] >> 8 * size;
  }
  if (params.has_first)
    gpu_store_samples (first, x, GPU_Y, params.width, a, count, size);
  if (params.has_second)
    gpu_store_samples (second, x, GPU_Y, params.width, b, count, size);
}

SURFACE_FUNC void
merge (GpuPlane both, GpuPlane first, GpuPlane second, PlanesParams params,
    int size)
{
  int count = 8 / size, x = GPU_X * count;
  uint32_t a[8], b[8];

  if (x >= params.width || GPU_Y >= params.height)
    return;

  GPU_FOR (i, count) {
    a[i] = b[i] = params.neutral;
  }
  if (params.has_first)
    gpu_load_samples (a, count, size, first, x, GPU_Y, params.width);
  if (params.has_second)
    gpu_load_samples (b, count, size, second, x, GPU_Y, params.width);

  GPU_FOR (i, count) {
    a[i] |= b[i] << 8 * size;
  }
  gpu_store_samples (both, x, GPU_Y, params.width, a, count, 2 * size);
}

/* Each size is a constant in its own call. */
#define PAIR_KERNEL(name, function)                                            \
  GPU_KERNEL name (GPU_PLANE_ARG (both), GPU_PLANE_ARG (first),                \
      GPU_PLANE_ARG (second), PlanesParams params)                             \
  {                                                                            \
    if (params.size == 1)                                                      \
      function (                                                               \
          GPU_PLANE (both), GPU_PLANE (first), GPU_PLANE (second), params, 1); \
    else                                                                       \
      function (                                                               \
          GPU_PLANE (both), GPU_PLANE (first), GPU_PLANE (second), params, 2); \
  }

PAIR_KERNEL (planes_split, split)
PAIR_KERNEL (planes_merge, merge)

GPU_KERNEL
planes_swap (GPU_PLANE_ARG (dst), GPU_PLANE_ARG (src), PlanesParams params)
{
  int byte = GPU_X * 16, left = 2 * params.width - byte;
  uint32_t words[4];

  if (left <= 0 || GPU_Y >= params.height)
    return;

  gpu_load (words, 4, gpu_at (GPU_PLANE (src), byte, GPU_Y), left);
  GPU_FOR (i, 4) {
    words[i] = surface_swap16 (words[i]);
  }
  gpu_store (gpu_at (GPU_PLANE (dst), byte, GPU_Y), left, words, 4);
}
