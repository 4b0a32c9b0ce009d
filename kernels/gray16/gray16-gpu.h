/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Conversion on a GPU. A work item takes 8 pixels of 2 rows: two independent
 * 16-byte loads, and whole chroma blocks. */

#pragma once

#include "kernels/common/gpu.h"
#include "kernels/gray16/gray16-math.h"

#define PIXELS 8

#define CONVERT_ARGS                                                        \
  GPU_PLANE_ARG (src), GPU_PLANE_ARG (dst0), GPU_PLANE_ARG (dst1),          \
      GPU_PLANE_ARG (dst2), GPU_PLANE_ARG (state), GPU_PLANE_ARG (palette), \
      Gray16ConvertParams params

typedef struct
{
  int x, y, rows;
  uint32_t levels[2][PIXELS];
} Tile;

/* Past the frame's edge the last row repeats, and the last column once. */
SURFACE_FUNC bool
load_tile (Tile *tile, GpuPlane src, SURFACE_GLOBAL const uint8_t *state,
    Gray16ConvertParams params)
{
  Gray16Ramp ramp = params.ramp;
  uint32_t words[2][PIXELS / 2];
  int columns;

  tile->x = GPU_X * PIXELS;
  tile->y = GPU_Y * 2;
  tile->rows = SURFACE_MIN (params.height - tile->y, 2);
  columns = params.width - tile->x;
  if (columns <= 0 || tile->rows <= 0)
    return false;

  GPU_FOR (r, 2) {
    gpu_load (words[r], PIXELS / 2,
        gpu_at (src, 2 * tile->x, tile->y + r * (tile->rows - 1)), 2 * columns);
  }
  if (params.source == GRAY16_FROM_WINDOW)
    ramp = ((SURFACE_GLOBAL const Gray16Window *) state)->ramp;

  GPU_FOR (r, 2) {
    uint32_t samples[PIXELS];

    GPU_FOR (i, PIXELS / 2) {
      uint32_t pair = gray16_decode_pair (params.input, words[r][i]);

      samples[2 * i] = pair & 0xffff;
      samples[2 * i + 1] = columns == 2 * i + 1 ? pair & 0xffff : pair >> 16;
    }

    if (params.source == GRAY16_FROM_TABLE) {
      GPU_FOR (i, PIXELS) {
        tile->levels[r][i] =
            ((SURFACE_GLOBAL const uint16_t *) state)[samples[i]];
      }
    } else if (params.source == GRAY16_FROM_BYTES) {
      GPU_FOR (i, PIXELS) {
        tile->levels[r][i] = samples[i];
      }
    } else {
      GPU_FOR (i, PIXELS) {
        tile->levels[r][i] = gray16_ramp_apply (ramp, samples[i]);
      }
    }

    if (params.input.invalid != GRAY16_NO_SAMPLE) {
      GPU_FOR (i, PIXELS) {
        tile->levels[r][i] = samples[i] == params.input.invalid ?
            params.invalid_level :
            tile->levels[r][i];
      }
    }
  }
  return true;
}

#define LOAD_TILE(tile) \
  load_tile (&(tile), GPU_PLANE (src), GPU_DATA (state), params)

SURFACE_FUNC void
store_luma (
    GpuPlane dst, const Tile *tile, int size, Gray16ConvertParams params)
{
  GPU_FOR (r, 2) {
    uint32_t codes[PIXELS];

    GPU_FOR (i, PIXELS) {
      codes[i] = tile->levels[r][i] << (size == 2 ? params.shift : 0);
    }
    if (r < tile->rows)
      gpu_store_samples (
          dst, tile->x, tile->y + r, params.width, codes, PIXELS, size);
  }
}

GPU_KERNEL
gray16_to_luma8 (CONVERT_ARGS)
{
  Tile tile;

  if (LOAD_TILE (tile))
    store_luma (GPU_PLANE (dst0), &tile, 1, params);
}

GPU_KERNEL
gray16_to_luma16 (CONVERT_ARGS)
{
  Tile tile;

  if (LOAD_TILE (tile))
    store_luma (GPU_PLANE (dst0), &tile, 2, params);
}

GPU_KERNEL
gray16_to_rgba (CONVERT_ARGS)
{
  Tile tile;

  if (!LOAD_TILE (tile))
    return;

  GPU_FOR (r, 2) {
    GPU_FOR (i, PIXELS) {
      tile.levels[r][i] = GPU_AS (const uint32_t, palette)[tile.levels[r][i]];
    }
    GPU_FOR (part, 2) {
      if (r < tile.rows)
        gpu_store_samples (GPU_PLANE (dst0), tile.x + 4 * part, tile.y + r,
            params.width, tile.levels[r] + 4 * part, 4, 4);
    }
  }
}

/* @count samples of U and V, from sample @x of a row of @width. */
SURFACE_FUNC void
store_chroma (GpuPlane first, GpuPlane second, int x, int y, int width,
    const uint32_t *u, const uint32_t *v, int count, int size, bool interleaved)
{
  uint32_t pairs[PIXELS];

  if (interleaved) {
    GPU_FOR (i, count) {
      pairs[i] = u[i] | v[i] << 8 * size;
    }
    gpu_store_samples (first, x, y, width, pairs, count, 2 * size);
  } else {
    gpu_store_samples (first, x, y, width, u, count, size);
    gpu_store_samples (second, x, y, width, v, count, size);
  }
}

/* The last three arguments are constants, so each format gets its own code. */
SURFACE_FUNC void
store_yuv (GpuPlane dst0, GpuPlane dst1, GpuPlane dst2, Tile *tile,
    SURFACE_GLOBAL const uint32_t *palette, Gray16ConvertParams params,
    int size, bool subsampled, bool interleaved)
{
  uint32_t u[2][PIXELS], v[2][PIXELS];
  uint32_t shift = size == 2 ? params.shift : 0;

  GPU_FOR (r, 2) {
    GPU_FOR (i, PIXELS) {
      uint32_t level = tile->levels[r][i];

      if (size == 1) {
        uint32_t entry = params.source == GRAY16_FROM_BYTES ?
            gray16_pack (level) :
            palette[level];

        tile->levels[r][i] = entry & 0xff;
        u[r][i] = entry >> 8 & 0xff;
        v[r][i] = entry >> 16 & 0xff;
      } else {
        uint2 entry = ((SURFACE_GLOBAL const uint2 *) palette)[level];

        tile->levels[r][i] = entry.x & 0xffff;
        u[r][i] = entry.x >> 16;
        v[r][i] = entry.y & 0xffff;
      }
    }
    if (!subsampled && r < tile->rows)
      store_chroma (dst1, dst2, tile->x, tile->y + r, params.width, u[r], v[r],
          PIXELS, size, interleaved);
  }
  store_luma (dst0, tile, size, params);

  if (subsampled) {
    GPU_FOR (i, PIXELS / 2) {
      u[0][i] = gray16_average (
                    u[0][2 * i], u[0][2 * i + 1], u[1][2 * i], u[1][2 * i + 1])
          << shift;
      v[0][i] = gray16_average (
                    v[0][2 * i], v[0][2 * i + 1], v[1][2 * i], v[1][2 * i + 1])
          << shift;
    }
    store_chroma (dst1, dst2, tile->x / 2, tile->y / 2, (params.width + 1) / 2,
        u[0], v[0], PIXELS / 2, size, interleaved);
  }
}

#define YUV_KERNEL(name, size, subsampled, interleaved)                       \
  GPU_KERNEL name (CONVERT_ARGS)                                              \
  {                                                                           \
    Tile tile;                                                                \
    if (LOAD_TILE (tile))                                                     \
      store_yuv (GPU_PLANE (dst0), GPU_PLANE (dst1), GPU_PLANE (dst2), &tile, \
          GPU_AS (const uint32_t, palette), params, size, subsampled,         \
          interleaved);                                                       \
  }

YUV_KERNEL (gray16_to_nv24, 1, false, true)
YUV_KERNEL (gray16_to_y444, 1, false, false)
YUV_KERNEL (gray16_to_nv12, 1, true, true)
YUV_KERNEL (gray16_to_i420, 1, true, false)
YUV_KERNEL (gray16_to_p010, 2, true, true)
YUV_KERNEL (gray16_to_y444_16, 2, false, false)

GPU_KERNEL
gray16_unpack (GPU_PLANE_ARG (dst), GPU_PLANE_ARG (luma),
    GPU_PLANE_ARG (chroma), Gray16UnpackParams params)
{
  int x = GPU_X * PIXELS;

  for (int y = GPU_Y * 2;
       x < params.width && y < SURFACE_MIN (GPU_Y * 2 + 2, params.height);
       y++) {
    uint32_t high[PIXELS], low[PIXELS];

    gpu_load_samples (high, PIXELS, 1, GPU_PLANE (luma), x, y, params.width);
    if (params.u_step == 2)
      gpu_load_samples (low, PIXELS, 2, GPU_PLANE (chroma), x, y, params.width);
    else
      gpu_load_samples (low, PIXELS, 1, GPU_PLANE (chroma), x, y, params.width);

    GPU_FOR (i, PIXELS) {
      low[i] = high[i] << 8 | (low[i] & 0xff);
    }
    gpu_store_samples (GPU_PLANE (dst), x, y, params.width, low, PIXELS, 2);
  }
}
