/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Seeded random jobs for any op. Plain C, so that it runs wherever the ops
 * build, an emulator included. */

#pragma once

#include "kernels/runtime/op.h"

/* Some rows inside a bigger block, all of which starts as random bytes: those
 * around the rows are guards. */
typedef struct
{
  uint8_t *block; /* NULL for a plane that the job leaves out */
  size_t pitch, block_rows;
  size_t x, y, row_bytes, rows;
} CasePlane;

typedef struct
{
  const SurfaceOp *op;
  CasePlane planes[SURFACE_MAX_PLANES];
  uint64_t params[16];
  int width, height;
} Case;

/* The same op and seed give the same job. */
Case case_make (const SurfaceOp *op, unsigned seed);

/* A job of this size, in planes as a pool gives them, with plain settings. */
Case case_make_typical (const SurfaceOp *op, int width, int height);

void case_free (Case *job);

void case_run_on_cpu (const Case *job, SurfaceSimdLevel level);

/* Whether every byte of every block agrees; prints the first that does not. */
bool case_compare (const Case *actual, const Case *expected, unsigned seed);
