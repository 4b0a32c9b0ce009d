/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How an op describes itself to the code that launches, tests and times it. */

#pragma once

#include "kernels/runtime/portable.h"

/* Instruction sets, in rising order of preference. */
typedef enum
{
  SURFACE_SIMD_SCALAR,
  SURFACE_SIMD_SSE2,
  SURFACE_SIMD_AVX2,
  SURFACE_SIMD_AVX512,
  SURFACE_SIMD_NEON,
  SURFACE_SIMD_N_LEVELS
} SurfaceSimdLevel;

const char *surface_simd_level_name (SurfaceSimdLevel level);
bool surface_simd_level_is_usable (SurfaceSimdLevel level);

/* The share of a launch that one CPU thread runs: its rows of work items from
 * @first to before @end. */
typedef struct
{
  const SurfacePlane *planes;
  const void *params;
  int width, height;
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

typedef enum
{
  /* A kernel of its own, with a work item for each point of the launch, in
   * groups of 32 by 8. It takes each plane as
   *   CUDA    unsigned char *data, int pitch
   *   OpenCL  __global uchar *buffer, ulong offset, int pitch
   * and then its parameters by value. */
  SURFACE_OP_NATIVE,
  /* The same, but a device may make the groups smaller. */
  SURFACE_OP_NATIVE_ANY_GROUP,
  /* The loops that ops.h describes. */
  SURFACE_OP_MAP,
  SURFACE_OP_REDUCE,
  SURFACE_OP_GROUP,
} SurfaceOpKind;

enum
{
  SURFACE_READ = 1 << 0,
  SURFACE_WRITE = 1 << 1, /* alone: every byte of the plane */
  SURFACE_UPDATE = SURFACE_READ | SURFACE_WRITE
};

/* What an op does with a plane, and the most that it touches. */
typedef struct
{
  unsigned access;
  unsigned bytes; /* for each pixel of the launch; 0 for a table */
  size_t table_size;
} SurfaceRole;

#define SURFACE_IMAGE(access, bytes) \
  {                                  \
    SURFACE_##access, bytes, 0       \
  }
#define SURFACE_TABLE(access, size) \
  {                                 \
    SURFACE_##access, 0, size       \
  }

typedef struct
{
  const char *name; /* of a native kernel's entry point too */
  const SurfaceCode *code;
  SurfaceOpKind kind;
  int rows; /* of pixels, in one work item */
  size_t params_size;
  unsigned n_planes;
  SurfaceRole roles[SURFACE_MAX_PLANES];
  SurfaceCpuFunc cpu;
} SurfaceOp;

/* Every op of kernels/ops, then NULL. */
extern const SurfaceOp *const surface_ops[];

static inline bool
surface_op_is_native (const SurfaceOp *op)
{
  return op->kind < SURFACE_OP_MAP;
}

/* The work items in a GPU's group: across it for @axis 0, else down. */
static inline unsigned
surface_op_group_size (const SurfaceOp *op, int axis)
{
  if (surface_op_is_native (op))
    return axis ? 8 : 32;
  return SURFACE_GROUP_SIDE;
}

/* How many rows of work items a CPU's threads may share out. */
static inline int
surface_op_count_rows (const SurfaceOp *op, int height)
{
  if (surface_op_is_native (op))
    return height;
  return op->kind == SURFACE_OP_MAP ? (height + op->rows - 1) / op->rows : 1;
}
