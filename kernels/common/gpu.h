/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Lets one kernel be compiled as CUDA and as OpenCL. Both are little-endian. */

#pragma once

#include "kernels/common/portable.h"

#ifdef __OPENCL_VERSION__

#define GPU_KERNEL __kernel void
#define GPU_PLANE_ARG(name) \
  __global uint8_t *name##_data, ulong name##_offset, int name##_pitch
#define GPU_DATA(name) (name##_data + name##_offset)
#define GPU_SHARED __local
#define GPU_SHARED_POINTER __local
#define GPU_X ((int) get_global_id (0))
#define GPU_Y ((int) get_global_id (1))
#define GPU_THREADS_X ((int) get_global_size (0))
#define GPU_LANE ((int) get_local_id (0))
#define GPU_GROUP ((int) get_group_id (0))
#define gpu_barrier() barrier (CLK_LOCAL_MEM_FENCE)
#define gpu_atomic_add atomic_add
#define gpu_atomic_max atomic_max
#define gpu_atomic_compare_exchange atomic_cmpxchg

#else

#define GPU_KERNEL extern "C" __global__ void
#define GPU_PLANE_ARG(name) uint8_t *__restrict__ name##_data, int name##_pitch
#define GPU_DATA(name) name##_data
#define GPU_SHARED __shared__
#define GPU_SHARED_POINTER
#define GPU_X ((int) (blockIdx.x * blockDim.x + threadIdx.x))
#define GPU_Y ((int) (blockIdx.y * blockDim.y + threadIdx.y))
#define GPU_THREADS_X ((int) (gridDim.x * blockDim.x))
#define GPU_LANE ((int) threadIdx.x)
#define GPU_GROUP ((int) blockIdx.x)
#define gpu_barrier() __syncthreads ()
#define gpu_atomic_add atomicAdd
#define gpu_atomic_max atomicMax
#define gpu_atomic_compare_exchange atomicCAS

#endif

/* Arrays stay in registers only if every loop over them is unrolled. */
#define GPU_FOR(i, count) _Pragma ("unroll") for (int i = 0; i < (count); i++)

typedef struct
{
  SURFACE_GLOBAL uint8_t *data;
  int pitch;
} GpuPlane;

SURFACE_FUNC GpuPlane
gpu_plane (SURFACE_GLOBAL uint8_t *data, int pitch)
{
  GpuPlane plane = { data, pitch };

  return plane;
}

#define GPU_PLANE(name) gpu_plane (GPU_DATA (name), name##_pitch)
#define GPU_AS(type, name) ((SURFACE_GLOBAL type *) GPU_DATA (name))

SURFACE_FUNC SURFACE_GLOBAL uint8_t *
gpu_at (GpuPlane plane, int byte, int y)
{
  return plane.data + (int64_t) y * plane.pitch + byte;
}

/* Loads and stores of @n_words (1, 2 or 4, a constant), of which only the first
 * @bytes may lie inside the row. Each is as wide as its address allows. */

SURFACE_FUNC void
gpu_load (
    uint32_t *words, int n_words, SURFACE_GLOBAL const uint8_t *p, int bytes)
{
  uint32_t address = (uint32_t) (size_t) p | (bytes < 4 * n_words);

  if (n_words == 4 && address % 16 == 0) {
    uint4 v = *(SURFACE_GLOBAL const uint4 *) p;

    words[0] = v.x, words[1] = v.y, words[2] = v.z, words[3] = v.w;
  } else if (n_words == 2 && address % 8 == 0) {
    uint2 v = *(SURFACE_GLOBAL const uint2 *) p;

    words[0] = v.x, words[1] = v.y;
  } else if (address % 4 == 0) {
    GPU_FOR (i, n_words) {
      words[i] = ((SURFACE_GLOBAL const uint32_t *) p)[i];
    }
  } else {
    GPU_FOR (i, 4 * n_words) {
      words[i / 4] = (i % 4 ? words[i / 4] : 0) |
          (i < bytes ? (uint32_t) p[i] << i % 4 * 8 : 0);
    }
  }
}

SURFACE_FUNC void
gpu_store (
    SURFACE_GLOBAL uint8_t *p, int bytes, const uint32_t *words, int n_words)
{
  uint32_t address = (uint32_t) (size_t) p | (bytes < 4 * n_words);

  if (n_words == 4 && address % 16 == 0) {
    uint4 v = { words[0], words[1], words[2], words[3] };

    *(SURFACE_GLOBAL uint4 *) p = v;
  } else if (n_words == 2 && address % 8 == 0) {
    uint2 v = { words[0], words[1] };

    *(SURFACE_GLOBAL uint2 *) p = v;
  } else if (address % 4 == 0) {
    GPU_FOR (i, n_words) {
      ((SURFACE_GLOBAL uint32_t *) p)[i] = words[i];
    }
  } else {
    GPU_FOR (i, 4 * n_words) {
      if (i < bytes)
        p[i] = (uint8_t) (words[i / 4] >> i % 4 * 8);
    }
  }
}

/* The same for @count samples of @size bytes (both constants, 4 to 16 bytes in
 * all) from sample @x on, in a row of @width. */

SURFACE_FUNC void
gpu_load_samples (uint32_t *samples, int count, int size, GpuPlane plane, int x,
    int y, int width)
{
  uint32_t words[4];

  gpu_load (
      words, count * size / 4, gpu_at (plane, x * size, y), (width - x) * size);
  GPU_FOR (i, count) {
    samples[i] = words[i * size / 4] >> i * size % 4 * 8 &
        0xffffffffu >> (32 - 8 * size);
  }
}

SURFACE_FUNC void
gpu_store_samples (GpuPlane plane, int x, int y, int width,
    const uint32_t *samples, int count, int size)
{
  uint32_t words[4] = { 0, 0, 0, 0 };

  GPU_FOR (i, count) {
    words[i * size / 4] |= samples[i] << i * size % 4 * 8;
  }
  gpu_store (
      gpu_at (plane, x * size, y), (width - x) * size, words, count * size / 4);
}
