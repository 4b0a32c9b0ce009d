/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* All that an op file uses. Its text is compiled as CUDA, as OpenCL, and for
 * each instruction set of the CPU; an element includes it for its parameters.
 * Names in it start with the op's, as all ops are compiled together. What op
 * files share is in kernels/ops/shared: one never includes another.
 *
 * An op is a function, and a declaration that names its loop. The ROLES, one
 * SURFACE_IMAGE() or SURFACE_TABLE() for each plane, are described in op.h.
 *
 * SURFACE_MAP_OP (name, Params, rows, ROLES...)
 *   name (at, params) is called for each run of SURFACE_RUN pixels of @rows
 *   rows, in no order. It reads its own pixels (SURFACE_LOAD), their neighbours
 *   too (SURFACE_LOAD_AROUND), or any (surface_fetch).
 *
 * SURFACE_REDUCE_OP (name, Params, Shared, rows, ROLES...)
 *   name (at, params, shared) is called for each run of @rows rows, and gathers
 *   into its group's Shared, which starts zeroed. Then the whole group calls
 *   name_merge (at, params, shared). Both need atomics for what is not theirs.
 *
 * SURFACE_GROUP_OP (name, Params, Shared, ROLES...)
 *   name (at, params, shared) is called by each of `width` whole groups.
 *
 * A whole group shares out loops with SURFACE_LANES (i, count), and keeps in
 * Shared what outlives one. surface_barrier() shows each lane what the others
 * wrote, and surface_scan() sums its values[] up to and including each.
 * surface_is_last_group (at, counter, flag) is true for the group that calls it
 * last. With atomics of its own, that one sees every atomic whose result
 * another group kept in Shared. The counter starts and ends at 0.
 *
 * A run is an array of 8, 16 or 32-bit samples. One of half SURFACE_RUN stands
 * for a subsampled plane.
 *
 *   SURFACE_LOAD (array, at, plane, y)    the row's last sample repeats
 *   SURFACE_STORE (at, plane, y, array)   stops at the row's end
 *   SURFACE_LOOK_UP (array, table, run)   a table's entries for 16-bit indices
 *   surface_scale16 (run, scale, bias)    (sample * scale + bias) >> 16
 *   SURFACE_FOR (i, count)                for every loop over such an array
 *   SURFACE_UNROLLED (i, count)           for a short one, over rows or taps
 *   SURFACE_ROLLED (i, count)             for a long one of unknown length
 *
 * A loop vectorises best in the narrowest types, with its tests outside it.
 * Where a benchmark shows that it pays, SURFACE_OVERRIDE (name, Params) heads a
 * CPU function of (slice, at, params) that returns whether it did the slice.
 * Likewise SURFACE_RESIDENT_GROUPS (name, count), before the declaration,
 * leaves CUDA only the registers with which a multiprocessor holds so many
 * groups. */

#pragma once

#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)
#include "kernels/runtime/gpu.h"
#else
#include "kernels/runtime/cpu.h"
#endif

#ifndef __CUDACC__
#define SURFACE_RESIDENT_GROUPS(name, count) struct name##_op
#endif

#define SURFACE_EACH(i) SURFACE_FOR (i, SURFACE_RUN)

/* A table's first byte is aligned for any type. */
#define SURFACE_AS(type, at, plane) \
  ((SURFACE_GLOBAL type *) (at)->planes[plane].data)

/* The sample of @size bytes at @x, @y, which must exist. */
SURFACE_INLINE uint32_t
surface_fetch (const SurfaceItem *at, int plane, int size, int x, int y)
{
  SURFACE_GLOBAL const uint8_t *p = surface_plane_row (&at->planes[plane], y) +
      x * size;
  uint32_t sample = 0;

  SURFACE_FOR (i, size) {
    sample |= (uint32_t) p[i] << 8 * i;
  }
  return sample;
}

/* Loads the run, with as many neighbours on each side as @array has room for.
 * The frame's edges repeat outwards, so @y may lie outside it too. */
#define SURFACE_LOAD_AROUND(array, at, plane, y)                          \
  do {                                                                    \
    const int side_ = (SURFACE_LENGTH (array) - SURFACE_RUN) / 2,         \
              y_ = SURFACE_CLAMP (y, 0, (at)->height - 1);                \
    SURFACE_LOAD_SOME ((array) + side_, SURFACE_RUN, at, plane, y_);      \
    SURFACE_FOR (j_, side_) {                                             \
      (array)[j_] = surface_fetch (at, plane, sizeof (array)[0],          \
          SURFACE_MAX ((at)->x - side_ + j_, 0), y_);                     \
      (array)[side_ + SURFACE_RUN + j_] = surface_fetch (at, plane,       \
          sizeof (array)[0],                                              \
          SURFACE_MIN ((at)->x + SURFACE_RUN + j_, (at)->width - 1), y_); \
    }                                                                     \
  } while (0)

#define SURFACE_LOAD(array, at, plane, y) \
  SURFACE_LOAD_SOME (array, SURFACE_LENGTH (array), at, plane, y)

SURFACE_INLINE uint16_t
surface_swap16 (uint16_t word)
{
  return (uint16_t) (word << 8 | word >> 8);
}

typedef union
{
  uint32_t bits;
  float value;
} SurfaceFloatBits;

SURFACE_INLINE float
surface_bits_to_float (uint32_t bits)
{
  const SurfaceFloatBits both = { bits };

  return both.value;
}

SURFACE_INLINE uint32_t
surface_float_to_bits (float value)
{
  SurfaceFloatBits both;

  both.value = value;
  return both.bits;
}
