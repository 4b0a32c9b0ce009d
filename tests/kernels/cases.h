/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Seeded random jobs for every kernel. Plain C, so that it runs wherever the
 * kernels build, an emulator included. */

#pragma once

#include "kernels/gray16/gray16.h"
#include "kernels/planes/planes.h"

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
  const SurfaceKernel *kernel;
  CasePlane planes[SURFACE_MAX_KERNEL_PLANES];
  unsigned n_planes;
  union
  {
    Gray16ConvertParams convert;
    Gray16UnpackParams unpack;
    Gray16Grid grid;
    Gray16ExtentParams extent;
    Gray16AdaptParams adapt;
    PlanesParams planes;
  } params;
  size_t params_size;
  unsigned grid[2];
} Case;

/* The same seed gives the same job. Consecutive seeds take the kernels in turn.
 */
Case case_make (unsigned seed);
void case_free (Case *job);

void case_run_on_cpu (const Case *job, SurfaceSimdLevel level);

/* Whether every byte of every block agrees; prints the first that does not. */
bool case_compare (const Case *actual, const Case *expected, unsigned seed);
