/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The runtime of ops.h, for a CPU. The compiler vectorises each op for the
 * instruction set that it is built for. */

#pragma once

#include "kernels/runtime/op.h"
#include "kernels/runtime/stream.h"

/* The scalar form is the reference, and has the runs of a GPU. Only the others
 * may take an op's override. */
#ifdef SURFACE_VECTORS
#define SURFACE_RUN 128
#else
#define SURFACE_RUN SURFACE_GPU_RUN
#endif

/* A thread works in this many distant rows at once, which share a page of
 * prefetching. At 4K, four take a sixth less time than one on Zen 3, and twice
 * as long on Zen 5. */
#ifdef __AVX512F__
#define SURFACE_BANDS (__builtin_cpu_is ("amd") ? 1 : 4)
#else
#define SURFACE_BANDS 4
#endif
#define SURFACE_AHEAD 4096

/* A frame of this many pixels would push itself out of most caches. Storing
 * past them saves a fifth of the time at 4K on a Xeon. */
#define SURFACE_BYPASS_CACHE_PIXELS 6000000

/* NOLINTBEGIN(bugprone-macro-parentheses): they take names and statements */
#define SURFACE_FOR(i, count) for (int i = 0; i < (count); i++)

#define SURFACE_UNROLLED(i, count) \
  _Pragma ("GCC unroll 16") SURFACE_FOR (i, count)

#define SURFACE_ROLLED SURFACE_FOR

/* One thread is the whole group, and runs all of a launch's groups. */
#define SURFACE_LANES SURFACE_FOR
#define surface_barrier() (void) 0
#define surface_atomic_add(p, value) (*(p) += (value))
#define surface_atomic_max(p, value) (*(p) = SURFACE_MAX (*(p), value))

#define surface_is_last_group(at, counter, flag) \
  ((at)->group + 1 == (at)->n_groups)

SURFACE_INLINE uint32_t
surface_atomic_exchange (uint32_t *p, uint32_t value)
{
  uint32_t old = *p;

  *p = value;
  return old;
}

SURFACE_INLINE uint32_t
surface_atomic_exchange_if (uint32_t *p, uint32_t expected, uint32_t value)
{
  uint32_t old = *p;

  *p = old == expected ? value : old;
  return old;
}

SURFACE_INLINE void
surface_scan (SurfaceScan *scan)
{
  uint32_t sum = 0;

  SURFACE_FOR (i, SURFACE_SCAN_LENGTH) {
    scan->sums[i] = sum += scan->values[i];
  }
}

#if defined(__AVX512BW__)
#define SURFACE_VECTOR_BYTES 64
#define SURFACE_X86(name) _mm512_##name
#elif defined(__AVX2__)
#define SURFACE_VECTOR_BYTES 32
#define SURFACE_X86(name) _mm256_##name
#else
#define SURFACE_VECTOR_BYTES 16
#define SURFACE_X86(name) _mm_##name
#endif

typedef uint16_t SurfaceVector __attribute__ ((
    vector_size (SURFACE_VECTOR_BYTES), aligned (1), may_alias));

/* Not memcpy() for a whole run: a load would stall on its narrower stores. */
SURFACE_INLINE void
surface_copy_run (void *to, const void *from, int bytes, int whole)
{
  if (bytes < whole || whole % SURFACE_VECTOR_BYTES != 0) {
    memcpy (to, from, bytes);
  } else {
#pragma GCC unroll 32
    for (int i = 0; i < whole / SURFACE_VECTOR_BYTES; i++)
      ((SurfaceVector *) to)[i] = ((const SurfaceVector *) from)[i];
  }
}

SURFACE_INLINE void
surface_load_run (
    void *array, int length, int size, const SurfaceItem *at, int plane, int y)
{
  const uint8_t *from = surface_plane_row (&at->planes[plane], y) +
      SURFACE_RUN_START (at, length) * size;
  const int inside = SURFACE_RUN_INSIDE (at, length);

  for (int i = 0; i < length * size; i += SURFACE_CACHE_LINE)
    surface_prefetch (from + i, at->ahead);
  if (inside < length) {
    SURFACE_FOR (i, length) {
      memcpy ((uint8_t *) array + i * size, from + (inside - 1) * size, size);
    }
  }
  surface_copy_run (array, from, inside * size, length * size);
}

SURFACE_INLINE void
surface_store_run (const SurfaceItem *at, int plane, int y, const void *array,
    int length, int size)
{
  uint8_t *to = surface_plane_row (&at->planes[plane], y) +
      SURFACE_RUN_START (at, length) * size;
  const int bytes = SURFACE_RUN_INSIDE (at, length) * size;

  if (length * size >= SURFACE_CACHE_LINE && at->bypass_cache &&
      at->count == SURFACE_RUN && (uintptr_t) to % SURFACE_CACHE_LINE == 0) {
    for (int i = 0; i < bytes; i += SURFACE_CACHE_LINE)
      surface_stream_line (to + i, (const uint8_t *) array + i);
  } else {
    /* A store has to fetch its line too. */
    for (int i = 0; i < length * size; i += SURFACE_CACHE_LINE)
      surface_prefetch (to + i, at->ahead);
    surface_copy_run (to, array, bytes, length * size);
  }
}

#define SURFACE_LOAD_SOME(array, length, at, plane, y) \
  surface_load_run (array, length, sizeof (array)[0], at, plane, y)
#define SURFACE_STORE(at, plane, y, array) \
  surface_store_run (                      \
      at, plane, y, array, SURFACE_LENGTH (array), sizeof (array)[0])

/* Bound by memory operations, so indices come two to a load, and entries go
 * straight into a vector. That beats the gathers of AVX2 on an EPYC and of
 * AVX-512 on a Xeon. */
#define SURFACE_LOOK_UP(entries, table, indices)                        \
  do {                                                                  \
    typedef __typeof__ ((entries)[0]) Vector_                           \
        __attribute__ ((vector_size (16), aligned (1), may_alias));     \
    const int length_ = 16 / sizeof (entries)[0];                       \
    _Pragma ("GCC unroll 4") SURFACE_FOR (i_, SURFACE_RUN / length_)    \
    {                                                                   \
      Vector_ some_ = { 0 };                                            \
      SURFACE_UNROLLED (j_, length_ / 2) {                              \
        uint32_t two_;                                                  \
        memcpy (&two_, (indices) + length_ * i_ + 2 * j_, sizeof two_); \
        some_[2 * j_] = (table)[two_ & 0xffff];                         \
        some_[2 * j_ + 1] = (table)[two_ >> 16];                        \
      }                                                                 \
      ((Vector_ *) (entries))[i_] = some_;                              \
    }                                                                   \
  } while (0)

/* On x86 from 16-bit products, which no compiler finds: 32-bit ones take twice
 * the time. */
SURFACE_INLINE void
surface_scale16 (uint16_t *run, uint32_t scale, uint32_t bias)
{
#if defined(SURFACE_VECTORS) && defined(__SSE2__)
  typedef __typeof__ (SURFACE_X86 (set1_epi16) (0)) Native;
  const SurfaceVector scale_low = (SurfaceVector){ 0 } + (uint16_t) scale;

#pragma GCC unroll 16
  for (int i = 0; i < 2 * SURFACE_RUN / SURFACE_VECTOR_BYTES; i++) {
    SurfaceVector x = ((SurfaceVector *) run)[i];

    ((SurfaceVector *) run)[i] = x * (uint16_t) (scale >> 16) +
        (uint16_t) (bias >> 16) +
        (SurfaceVector) SURFACE_X86 (mulhi_epu16) (
            (Native) x, (Native) scale_low) -
        (SurfaceVector) (x * scale_low > (uint16_t) ~bias);
  }
#else
  SURFACE_FOR (i, SURFACE_RUN)
    run[i] = (run[i] * scale + bias) >> 16;
#endif
}

SURFACE_INLINE SurfaceItem
surface_first_item (const SurfaceSlice *slice, int n_planes)
{
  SurfaceItem at = { .width = slice->width,
    .height = slice->height,
    .n_groups = 1,
    .ahead = SURFACE_AHEAD / SURFACE_BANDS,
    .bypass_cache = slice->width * slice->height >=
        SURFACE_BYPASS_CACHE_PIXELS };

  SURFACE_FOR (i, n_planes) {
    at.planes[i] = slice->planes[i];
  }
  return at;
}

/* Makes @call for each run of @slice. Whole runs get code of their own, with no
 * test for the row's end. */
#define SURFACE_SWEEP(at, slice, rows, call)                                  \
  for (int top = (slice)->first, end = (slice)->end,                          \
           band = ((end - top) * (rows) + SURFACE_BANDS - 1) / SURFACE_BANDS, \
           last = SURFACE_MIN (top + band, end);                              \
       top < last; top++) {                                                   \
    (at).count = SURFACE_RUN;                                                 \
    for ((at).x = 0; (at).x + SURFACE_RUN <= (at).width;                      \
         (at).x += SURFACE_RUN) {                                             \
      for ((at).y = top * (rows); (at).y < end * (rows);                      \
           (at).y += band * (rows))                                           \
        call;                                                                 \
    }                                                                         \
    (at).count = (at).width & (SURFACE_RUN - 1);                              \
    for ((at).y = top * (rows); (at).count && (at).y < end * (rows);          \
         (at).y += band * (rows))                                             \
      call;                                                                   \
  }

/* Where an op has none, this is a null pointer. */
#define SURFACE_OVERRIDE_POINTER(name, Params) \
  static bool (*const name##_override) (       \
      const SurfaceSlice *, SurfaceItem, const Params *)

#define SURFACE_OVERRIDE(name, Params)                      \
  static inline bool name##_by_hand (                       \
      const SurfaceSlice *, SurfaceItem, const Params *);   \
  SURFACE_OVERRIDE_POINTER (name, Params) = name##_by_hand; \
  static inline bool name##_by_hand (                       \
      const SurfaceSlice *slice, SurfaceItem at, const Params *params)

/* define.h defines this first, to compile the op. */
#ifndef SURFACE_CPU_OP
#define SURFACE_CPU_OP(name, ...) extern const SurfaceOp surface_op_##name
#endif

#define SURFACE_MAP_OP(name, Params, rows, ...) \
  SURFACE_CPU_OP (name, Params, MAP, rows,      \
      SURFACE_SWEEP (at, slice, rows, name (&at, &params)), __VA_ARGS__)

#define SURFACE_REDUCE_OP(name, Params, Shared, rows, ...)                    \
  SURFACE_CPU_OP (name, Params, REDUCE, rows, Shared shared;                  \
                  memset (&shared, 0, sizeof shared); SURFACE_SWEEP (at,      \
                      &(SurfaceSlice){ .end = (at.height - 1) / (rows) + 1 }, \
                      rows, name (&at, &params, &shared))                     \
                      name##_merge (&at, &params, &shared);                   \
                  , __VA_ARGS__)

#define SURFACE_GROUP_OP(name, Params, Shared, ...)                    \
  SURFACE_CPU_OP (name, Params, GROUP, 1, Shared shared;               \
                  for (at.n_groups = at.width; at.group < at.n_groups; \
                       at.group++) name (&at, &params, &shared);       \
                  , __VA_ARGS__)
/* NOLINTEND(bugprone-macro-parentheses) */
