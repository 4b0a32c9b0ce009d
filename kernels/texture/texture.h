/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Arithmetic for frames on their way to and from textures, shared by C and
 * CUDA. */

#pragma once

#include <stdint.h>

#ifdef __CUDACC__
#define TEXTURE_INLINE static __device__ __forceinline__
#else
#define TEXTURE_INLINE static inline __attribute__ ((always_inline))
#endif

#define TEXTURE_COEFFICIENT_BITS 16

/* Output that one CUDA thread makes. */
#define TEXTURE_TO_RGBA_THREAD_PIXELS 4
#define TEXTURE_RESAMPLE_THREAD_BYTES 4

/* Planes: RGBA, luma, interleaved chroma. */
typedef struct
{
  int width, height;
  int chroma_shift; /* 1 for 4:2:0, 0 for 4:4:4 */
  int n_fields; /* 2 if the rows of two fields alternate, else 1 */
  int black;
  int y_gain, r_from_v, g_from_u, g_from_v, b_from_u;
} TextureToRgbaParams;

/* Planes: the output and, on the CPU, the input. */
typedef struct
{
  unsigned long long texture; /* on CUDA, the input's texture object */
  int in_width, in_height;
  int out_width, out_height;
  int n_fields; /* as above, but at most in_height */
  int in_step; /* on the CPU, bytes from one input texel to the next */
  int texel_bytes; /* 1, 2 or 4 */
  int is_gray16; /* the two bytes are one little-endian sample */
} TextureResampleParams;

TEXTURE_INLINE uint32_t
texture_saturate (int value)
{
  value >>= TEXTURE_COEFFICIENT_BITS;
  value = value < 0 ? 0 : value;
  return value > 255 ? 255 : value;
}

/* The chroma row for row @y. A field's chroma rows alternate as its luma rows
 * do, and if it is one short, its last serves again. */
TEXTURE_INLINE int
texture_chroma_row (const TextureToRgbaParams *p, int y)
{
  int row = y / 4 * 2 + y % 2;

  if (p->n_fields == 1 || !p->chroma_shift || p->height <= 2)
    return y >> p->chroma_shift;
  return 2 * row < p->height ? row : row - 2;
}

/* Red is the low byte. */
TEXTURE_INLINE uint32_t
texture_to_rgba (const TextureToRgbaParams *p, int y, int u, int v)
{
  int luma = (y - p->black) * p->y_gain + (1 << (TEXTURE_COEFFICIENT_BITS - 1));

  u -= 128;
  v -= 128;
  return texture_saturate (luma + p->r_from_v * v) |
      texture_saturate (luma + p->g_from_u * u + p->g_from_v * v) << 8 |
      texture_saturate (luma + p->b_from_u * u) << 16 | 0xff000000u;
}

/* Where an output texel's centre lies between two of the input's. */
typedef struct
{
  int first, second;
  float weight; /* of the second */
} TextureTap;

/* The position is found in integers: as one float it would be off by dozens of
 * 16-bit counts at the far side of a wide frame. Both texels are in the field
 * of @index. */
TEXTURE_INLINE TextureTap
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

TEXTURE_INLINE uint32_t
texture_blend (float top_left, float top_right, float bottom_left,
    float bottom_right, float across, float down)
{
  float top = top_left + (top_right - top_left) * across;
  float bottom = bottom_left + (bottom_right - bottom_left) * across;
  float rounded = top + (bottom - top) * down + 0.5f;

  return (int) rounded;
}
