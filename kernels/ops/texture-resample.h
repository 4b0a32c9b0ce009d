/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Resizes a plane, bilinearly. The launch has the output's size, but for a
 * texture object its width is TEXTURE_OBJECT_WIDTH(). */

#pragma once

#include "kernels/runtime/ops.h"

/* Rows that share one search for the columns. */
#define TEXTURE_RESAMPLE_ROWS 4

/* A run for each word of a row that has so many bytes. */
#define TEXTURE_OBJECT_WIDTH(bytes) ((bytes) * (SURFACE_GPU_RUN / 4))

typedef struct
{
  uint64_t texture; /* if not 0, a CUDA texture object in place of the input */
  int32_t in_width, in_height;
  int32_t n_fields; /* 2 if the rows of two fields alternate, else 1 */
  int32_t in_step; /* bytes from one input texel to the next */
  int32_t texel_bytes; /* 1, 2 or 4 */
  int32_t is_gray16; /* the two bytes are one little-endian sample */
} TextureResampleParams;

/* Where an output texel's centre lies between two of the input's. */
typedef struct
{
  int first, second;
  float weight; /* of the second */
} TextureTap;

/* The position is found in integers: as one float it would be off by dozens of
 * 16-bit counts at the far side of a wide frame. Both texels are in the field
 * of @index. */
SURFACE_INLINE TextureTap
texture_tap (int index, int in_size, int out_size, int n_fields)
{
  int field = index & (n_fields - 1), unit = 2 * out_size * n_fields;
  int position = (2 * index + 1) * in_size - (2 * field + 1) * out_size;
  TextureTap tap = { index, index, 0.0f };

  if (in_size != out_size) {
    position = position < 0 ? 0 : position;
    tap.first = position / unit * n_fields + field;
    tap.second = tap.first + (tap.first + n_fields < in_size ? n_fields : 0);
    tap.weight = (float) (position % unit) / (float) unit;
  }
  return tap;
}

SURFACE_INLINE uint32_t
texture_blend (float top_left, float top_right, float bottom_left,
    float bottom_right, float across, float down)
{
  float top = top_left + (top_right - top_left) * across;
  float bottom = bottom_left + (bottom_right - bottom_left) * across;
  float rounded = top + (bottom - top) * down + 0.5f;

  return (int) rounded;
}

/* The sample of @size bytes at @byte of a texel. */
SURFACE_INLINE float
texture_read (const SurfaceItem *at, const TextureResampleParams *params,
    int size, int byte, int x, int y)
{
  SURFACE_GLOBAL const uint8_t *p = surface_plane_row (&at->planes[1], y) +
      x * params->in_step + byte;

  return size == 2 ? p[0] | p[1] << 8 : p[0];
}

/* The first component goes in the low byte. */
SURFACE_INLINE uint32_t
texture_sample (const SurfaceItem *at, const TextureResampleParams *params,
    int texel_bytes, int size, TextureTap column, TextureTap row)
{
  uint32_t texel = 0;

  SURFACE_FOR (i, texel_bytes / size) {
    texel |= texture_blend (
                 texture_read (at, params, size, i, column.first, row.first),
                 texture_read (at, params, size, i, column.second, row.first),
                 texture_read (at, params, size, i, column.first, row.second),
                 texture_read (at, params, size, i, column.second, row.second),
                 column.weight, row.weight)
        << 8 * i;
  }
  return texel;
}

#ifdef __CUDACC__
#include "kernels/ops/cuda/texture-resample.h"
#else

#define TEXTURE_RESAMPLE_ROW(type, size)                     \
  do {                                                       \
    type texels[SURFACE_RUN];                                \
    SURFACE_EACH (i) {                                       \
      texels[i] = texture_sample (                           \
          at, params, sizeof (type), size, columns[i], row); \
    }                                                        \
    SURFACE_STORE (at, 0, y, texels);                        \
  } while (0)

SURFACE_INLINE void
texture_resample (const SurfaceItem *at, const TextureResampleParams *params)
{
  const int end = SURFACE_MIN (at->y + TEXTURE_RESAMPLE_ROWS, at->height);
  TextureTap columns[SURFACE_RUN];

  SURFACE_EACH (i) {
    columns[i] = texture_tap (
        SURFACE_MIN (at->x + i, at->width - 1), params->in_width, at->width, 1);
  }
  for (int y = at->y; y < end; y++) {
    TextureTap row = texture_tap (
        y, params->in_height, at->height, params->n_fields);

    if (params->texel_bytes == 1)
      TEXTURE_RESAMPLE_ROW (uint8_t, 1);
    else if (params->texel_bytes == 4)
      TEXTURE_RESAMPLE_ROW (uint32_t, 1);
    else if (params->is_gray16)
      TEXTURE_RESAMPLE_ROW (uint16_t, 2);
    else
      TEXTURE_RESAMPLE_ROW (uint16_t, 1);
  }
}

#endif

SURFACE_MAP_OP (texture_resample, TextureResampleParams, TEXTURE_RESAMPLE_ROWS,
    SURFACE_IMAGE (WRITE, 4), SURFACE_IMAGE (READ, 4));
