/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The kernels of gray16convert and gray16unpack. */

#pragma once

#include "kernels/common/kernel.h"
#include "kernels/gray16/gray16-math.h"

/* Planes: input, three outputs, the Gray16Window or table that params.source
 * names, and a palette. Parameters: Gray16ConvertParams.
 *
 * The two LUMA outputs write levels as they are. The others look them up in the
 * palette, whose entries are the bytes Y U V - (or R G B A), or for the deep
 * formats the 16-bit words Y U V -. Subsampled chroma is the block's mean. */
typedef enum
{
  GRAY16_TO_LUMA8,
  GRAY16_TO_LUMA16,
  GRAY16_TO_RGBA,
  GRAY16_TO_NV24,
  GRAY16_TO_Y444,
  GRAY16_TO_NV12,
  GRAY16_TO_I420,
  GRAY16_TO_P010,
  GRAY16_TO_Y444_16,
  GRAY16_N_OUTPUTS
} Gray16Output;

extern const SurfaceKernel gray16_convert_kernels[GRAY16_N_OUTPUTS];

/* Planes: output, Y, U. Parameters: Gray16UnpackParams. */
extern const SurfaceKernel gray16_unpack_kernel;

/* The grid of those kernels: a work item takes 8 pixels of 2 rows. */
#define GRAY16_GRID(width, height)        \
  {                                       \
    ((width) + 7) / 8, ((height) + 1) / 2 \
  }

/* Planes: input, a zeroed histogram to count into, and another to zero for the
 * next frame. Parameters: Gray16Grid. */
extern const SurfaceKernel gray16_histogram_kernel;

/* Planes: input, a Gray16Extent, and a Gray16Window to copy into it.
 * Parameters: Gray16ExtentParams. */
extern const SurfaceKernel gray16_extent_kernel;

/* The grid of those two. */
#define GRAY16_SAMPLING_GRID(grid)                                 \
  {                                                                \
    ((grid).columns * (grid).rows + GRAY16_SAMPLES_PER_ITEM - 1) / \
        GRAY16_SAMPLES_PER_ITEM,                                   \
        1                                                          \
  }

/* Planes: histogram, Gray16Window. Parameters: Gray16AdaptParams.
 * Grid: GRAY16_BLOCK x 1. */
extern const SurfaceKernel gray16_window_kernel;

/* One after the other. Planes: histogram, Gray16Equalizer, and the table to
 * write. Parameters: Gray16AdaptParams. Grid: GRAY16_N_SAMPLES x 1. */
extern const SurfaceKernel gray16_weigh_kernel, gray16_equalize_kernel;

/* The grid for statistics of a region: every pixel up to 2^20 of them, else at
 * least 2^18, spread evenly. */
Gray16Grid gray16_grid_for_region (
    Gray16Input input, int x, int y, int width, int height);

extern const SurfaceCode gray16_code;
