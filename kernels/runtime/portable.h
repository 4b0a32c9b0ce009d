/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The C that a C compiler, CUDA and OpenCL share. All are little-endian. */

#pragma once

#if defined(__OPENCL_VERSION__)

#pragma OPENCL FP_CONTRACT OFF
typedef uchar uint8_t;
typedef short int16_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;
#define SURFACE_GLOBAL __global
#define SURFACE_LOCAL __local

#else

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#define SURFACE_GLOBAL
#define SURFACE_LOCAL

#endif

#ifdef __CUDACC__
#define SURFACE_INLINE static __device__ __forceinline__
#else
#define SURFACE_INLINE static inline __attribute__ ((always_inline))
#endif

#define SURFACE_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SURFACE_MAX(a, b) ((a) > (b) ? (a) : (b))
#define SURFACE_CLAMP(x, low, high) SURFACE_MIN (SURFACE_MAX (x, low), high)
#define SURFACE_LENGTH(array) ((int) (sizeof (array) / sizeof (array)[0]))

#define SURFACE_MAX_PLANES 8

/* On a GPU: the pixels of a row that one work item takes, and the work items
 * across and down a group, which so spans 128 pixels and leaves no lane idle at
 * the usual widths. A device may have to make groups smaller. */
#define SURFACE_GPU_RUN 8
#define SURFACE_GROUP_SIDE 16

/* A batch's calls are a kernel's arguments, of which CUDA takes 4 KB. */
#define SURFACE_MAX_BATCH 32
#define SURFACE_BATCH_BYTES 4096
#define SURFACE_BATCH_LIMIT(call_size) \
  SURFACE_MIN (SURFACE_BATCH_BYTES / (call_size), SURFACE_MAX_BATCH)

/* It may have any alignment and any pitch. */
typedef struct
{
  SURFACE_GLOBAL uint8_t *data; /* NULL if the launch leaves the plane out */
  int pitch;
} SurfacePlane;

SURFACE_INLINE SURFACE_GLOBAL uint8_t *
surface_plane_row (const SurfacePlane *plane, int y)
{
  return plane->data + (int64_t) y * plane->pitch;
}

/* A launch, and one work item's place in it. */
typedef struct
{
  SurfacePlane planes[SURFACE_MAX_PLANES];
  int width, height;
  int x, y; /* of the item's first pixel */
  int count; /* how many pixels of its run lie inside the frame */
  int group, n_groups;
  int ahead; /* bytes that a CPU prefetches */
  bool bypass_cache;
} SurfaceItem;

/* Where an array of @length samples that stands for the item's run starts in a
 * row, and how many of them lie inside it. */
#define SURFACE_RUN_START(at, length) \
  ((int) ((uint32_t) (at)->x / SURFACE_RUN) * (length))
#define SURFACE_RUN_INSIDE(at, length) \
  (((uint32_t) (at)->count * (length) + SURFACE_RUN - 1) / SURFACE_RUN)

/* Prefix sums within a group: see surface_scan(). */
#define SURFACE_SCAN_LENGTH 256

typedef struct
{
  uint32_t values[SURFACE_SCAN_LENGTH], sums[SURFACE_SCAN_LENGTH], parts[16];
} SurfaceScan;
