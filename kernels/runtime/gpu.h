/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The runtime of ops.h, for CUDA and OpenCL. */

#pragma once

#include "kernels/runtime/portable.h"
#include "kernels/runtime/wide.h"

#define SURFACE_RUN SURFACE_GPU_RUN

#ifdef __CUDACC__
#define SURFACE_ID(cuda, opencl, axis) ((int) ((axis) ? cuda.y : cuda.x))
#define surface_barrier() __syncthreads ()
#define surface_atomic_add atomicAdd
#define surface_atomic_max atomicMax
#define surface_atomic_exchange atomicExch
#define surface_atomic_exchange_if atomicCAS
#else
#define SURFACE_ID(cuda, opencl, axis) ((int) opencl (axis))
#define surface_barrier() barrier (CLK_LOCAL_MEM_FENCE)
#define surface_atomic_add atomic_add
#define surface_atomic_max atomic_max
#define surface_atomic_exchange atomic_xchg
#define surface_atomic_exchange_if atomic_cmpxchg
#endif

#define SURFACE_GROUP_ID(axis) SURFACE_ID (blockIdx, get_group_id, axis)
#define SURFACE_LANE_ID(axis) SURFACE_ID (threadIdx, get_local_id, axis)

/* The OpenCL backend defines the powers of two that its device takes. */
#ifdef __CUDACC__
#define SURFACE_LANES_X SURFACE_GROUP_SIDE
#define SURFACE_LANES_Y SURFACE_GROUP_SIDE
#endif

#define SURFACE_N_LANES (SURFACE_LANES_X * SURFACE_LANES_Y)

/* The mask changes nothing, but shows the compiler how often a SURFACE_LANES()
 * loop runs. Mostly that is once, and no loop is left. */
#define SURFACE_LANE                                               \
  ((SURFACE_LANE_ID (1) * SURFACE_LANES_X + SURFACE_LANE_ID (0)) & \
      (SURFACE_N_LANES - 1))

/* Arrays stay in registers only if every loop over them is unrolled. */
#define SURFACE_FOR(i, count) \
  _Pragma ("unroll") for (int i = 0; i < (count); i++)
#define SURFACE_UNROLLED SURFACE_FOR
#define SURFACE_ROLLED(i, count) \
  _Pragma ("unroll 1") for (int i = 0; i < (count); i++)

#define SURFACE_LANES(i, count) \
  for (int i = SURFACE_LANE; i < (count); i += SURFACE_N_LANES)

#define SURFACE_RUN_BYTES(at, plane, y, length, size) \
  surface_plane_row (&(at)->planes[plane], y) +       \
      SURFACE_RUN_START (at, length) * (size),        \
      (int) SURFACE_RUN_INSIDE (at, length) * (size)

#define SURFACE_LOAD_SOME(array, length, at, plane, y)            \
  do {                                                            \
    const int size_ = sizeof (array)[0];                          \
    uint32_t words_[(length) * sizeof (array)[0] / 4];            \
    surface_load_words (words_, SURFACE_LENGTH (words_),          \
        SURFACE_RUN_BYTES (at, plane, y, length, size_), size_);  \
    SURFACE_FOR (i_, length) {                                    \
      (array)[i_] = words_[i_ * size_ / 4] >> i_ * size_ % 4 * 8; \
    }                                                             \
  } while (0)

#define SURFACE_STORE(at, plane, y, array)                                    \
  do {                                                                        \
    const int size_ = sizeof (array)[0];                                      \
    uint32_t words_[sizeof (array) / 4] = { 0 };                              \
    SURFACE_FOR (i_, SURFACE_LENGTH (array)) {                                \
      words_[i_ * size_ / 4] |= (uint32_t) (array)[i_] << i_ * size_ % 4 * 8; \
    }                                                                         \
    surface_store_words (                                                     \
        SURFACE_RUN_BYTES (at, plane, y, SURFACE_LENGTH (array), size_),      \
        words_, SURFACE_LENGTH (words_));                                     \
  } while (0)

#define SURFACE_LOOK_UP(entries, table, indices) \
  SURFACE_FOR (i_, SURFACE_RUN)                  \
  (entries)[i_] = (table)[(indices)[i_]]

SURFACE_INLINE void
surface_scale16 (uint16_t *run, uint32_t scale, uint32_t bias)
{
  SURFACE_FOR (i, SURFACE_RUN)
    run[i] = (run[i] * scale + bias) >> 16;
}

#ifdef __CUDACC__
/* Each lane has one value. */
SURFACE_INLINE void
surface_scan (SURFACE_LOCAL SurfaceScan *scan)
{
  static_assert (SURFACE_N_LANES == SURFACE_SCAN_LENGTH, "");
  const int x = SURFACE_LANE % 32u, y = SURFACE_LANE / 32u;
  uint32_t sum;

  surface_barrier ();
  sum = scan->values[32 * y + x];
  SURFACE_FOR (i, 5) {
    const uint32_t before = __shfl_up_sync (~0u, sum, 1 << i);

    sum += x >= 1 << i ? before : 0;
  }
  if (x == 31)
    scan->parts[y] = sum;
  surface_barrier ();
  SURFACE_FOR (i, SURFACE_SCAN_LENGTH / 32) {
    sum += i < y ? scan->parts[i] : 0;
  }
  scan->sums[32 * y + x] = sum;
  surface_barrier ();
}
#else
/* Two rounds of 16 need fewer barriers than a tree. */
SURFACE_INLINE void
surface_scan (SURFACE_LOCAL SurfaceScan *scan)
{
  surface_barrier ();
  SURFACE_LANES (lane, SURFACE_SCAN_LENGTH) {
    uint32_t sum = 0;

    SURFACE_FOR (i, 16) {
      sum += i <= lane % 16 ? scan->values[lane / 16 * 16 + i] : 0;
    }
    scan->sums[lane] = sum;
    if (lane % 16 == 15)
      scan->parts[lane / 16] = sum;
  }
  surface_barrier ();
  SURFACE_LANES (lane, SURFACE_SCAN_LENGTH) {
    uint32_t sum = 0;

    SURFACE_FOR (i, 16) {
      sum += i < lane / 16 ? scan->parts[i] : 0;
    }
    scan->sums[lane] += sum;
  }
  surface_barrier ();
}
#endif

/* OpenCL 1.2 has no fence between groups, but an atomic that has given its
 * result is complete. */
SURFACE_INLINE bool
surface_is_last_group (const SurfaceItem *at, SURFACE_GLOBAL uint32_t *counter,
    SURFACE_LOCAL uint32_t *flag)
{
  surface_barrier ();
  SURFACE_LANES (i, 1) {
    *flag = surface_atomic_add (counter, 1u) + 1 == (uint32_t) at->n_groups;
    if (*flag)
      surface_atomic_exchange (counter, 0u);
  }
  surface_barrier ();
  return *flag;
}

/* Returns whether the work item has any pixel. */
SURFACE_INLINE bool
surface_place_item (SurfaceItem *at, int rows)
{
  at->x = (SURFACE_GROUP_ID (0) * SURFACE_LANES_X + SURFACE_LANE_ID (0)) *
      SURFACE_RUN;
  at->y = (SURFACE_GROUP_ID (1) * SURFACE_LANES_Y + SURFACE_LANE_ID (1)) * rows;
  at->count = SURFACE_MIN (at->width - at->x, SURFACE_RUN);
  return at->count > 0 && at->y < at->height;
}

/* Numbers the groups that have pixels, and returns whether this is one. */
SURFACE_INLINE bool
surface_place_group (SurfaceItem *at, int rows)
{
  int across = (at->width - 1) / (SURFACE_LANES_X * SURFACE_RUN) + 1,
      down = (at->height - 1) / (SURFACE_LANES_Y * rows) + 1;

  at->group = SURFACE_GROUP_ID (1) * across + SURFACE_GROUP_ID (0);
  at->n_groups = across * down;
  return SURFACE_GROUP_ID (0) < across && SURFACE_GROUP_ID (1) < down;
}

#define SURFACE_COUNT_ROLES(...) \
  SURFACE_NINTH (__VA_ARGS__, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define SURFACE_NINTH(a, b, c, d, e, f, g, h, ninth, ...) ninth

#ifdef __CUDACC__

/* As the backends pack it. */
template <int n_planes, typename Params> struct SurfaceCall
{
  SurfacePlane planes[n_planes];
  int width, height;
  Params params;

  __device__ __forceinline__ SurfaceItem
  item () const
  {
    SurfaceItem at = {};

    SURFACE_FOR (i, n_planes) {
      at.planes[i] = planes[i];
    }
    at.width = width, at.height = height;
    return at;
  }
};

/* How many groups of an op a multiprocessor is to hold, which limits their
 * registers; 0 leaves that to the compiler. */
template <typename Op> constexpr int surface_resident_groups = 0;

#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
#define SURFACE_MOST_GROUPS 8
#elif __CUDA_ARCH__ == 750
#define SURFACE_MOST_GROUPS 4
#else
#define SURFACE_MOST_GROUPS 6
#endif

#define SURFACE_RESIDENT_GROUPS(name, count)                \
  template <>                                               \
  constexpr int surface_resident_groups<struct name##_op> = \
      (count) <= SURFACE_MOST_GROUPS ? (count) : 0

/* From sm_90 the backend lets a kernel start while the one before it on the
 * stream still runs, which hides the gap between them. It touches no memory
 * until that one has finished, and only then lets the next start. */
#if __CUDA_ARCH__ >= 900
#define SURFACE_TAKE_TURN()                                             \
  asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" \
               :                                                        \
               :                                                        \
               : "memory")
#else
#define SURFACE_TAKE_TURN()
#endif

#define SURFACE_KERNEL(name, kernel, argument, one_call)           \
  extern "C" __global__ void __launch_bounds__ (SURFACE_N_LANES,   \
      surface_resident_groups<struct name##_op>) kernel (argument) \
  {                                                                \
    __shared__ name##_shared shared;                               \
    const name##_call call = one_call;                             \
    SurfaceItem at = call.item ();                                 \
    SURFACE_TAKE_TURN ();                                          \
    name##_run (&at, &call.params, &shared);                       \
  }

#define SURFACE_KERNELS(name, n_planes)                            \
  typedef SurfaceCall<n_planes, name##_params> name##_call;        \
  typedef struct                                                   \
  {                                                                \
    name##_call calls[SURFACE_BATCH_LIMIT (sizeof (name##_call))]; \
  } name##_calls;                                                  \
  SURFACE_KERNEL (name, name##_kernel, name##_call only, only)     \
  SURFACE_KERNEL (name, name##_batch, name##_calls all, all.calls[blockIdx.z])
#else
/* The backend appends the kernel of the one op that it compiles. */
#define SURFACE_KERNELS(name, n_planes)
#endif

#define SURFACE_GPU_OP(name, Params, Shared, n_planes, body)             \
  typedef Params name##_params;                                          \
  typedef union                                                          \
  {                                                                      \
    Shared all;                                                          \
    uint32_t words[sizeof (Shared) / 4];                                 \
  } name##_shared;                                                       \
  SURFACE_INLINE void name##_run (SurfaceItem *at, const Params *params, \
      SURFACE_LOCAL name##_shared *shared)                               \
  {                                                                      \
    body;                                                                \
  }                                                                      \
  SURFACE_KERNELS (name, n_planes)                                       \
  typedef int name##_end

/* clang-format off */
#define SURFACE_MAP_OP(name, Params, rows, ...)                            \
  SURFACE_GPU_OP (name, Params, int,                                       \
      SURFACE_COUNT_ROLES (__VA_ARGS__),                                   \
      if (surface_place_item (at, rows))                                   \
        name (at, params))

#define SURFACE_REDUCE_OP(name, Params, Shared, rows, ...)                 \
  SURFACE_GPU_OP (name, Params, Shared,                                    \
      SURFACE_COUNT_ROLES (__VA_ARGS__),                                   \
      if (!surface_place_group (at, rows))                                 \
        return;                                                            \
      SURFACE_LANES (i, SURFACE_LENGTH (shared->words))                    \
        shared->words[i] = 0;                                              \
      surface_barrier ();                                                  \
      if (surface_place_item (at, rows))                                   \
        name (at, params, &shared->all);                                   \
      surface_barrier ();                                                  \
      name##_merge (at, params, &shared->all))

#define SURFACE_GROUP_OP(name, Params, Shared, ...)                        \
  SURFACE_GPU_OP (name, Params, Shared,                                    \
      SURFACE_COUNT_ROLES (__VA_ARGS__),                                   \
      at->group = SURFACE_GROUP_ID (0);                                    \
      at->n_groups = at->width;                                            \
      if (at->group < at->n_groups)                                        \
        name (at, params, &shared->all))
/* clang-format on */
