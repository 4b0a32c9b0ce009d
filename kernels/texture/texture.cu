/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "texture.h"

/* Stores the first @n_bytes of @word, low byte first. */
TEXTURE_INLINE void
store_word (unsigned char *out, uint32_t word, int n_bytes)
{
  if (n_bytes >= 4 && (uintptr_t) out % 4 == 0) {
    *(uint32_t *) out = word;
    return;
  }
  for (int i = 0; i < min (n_bytes, 4); i++)
    out[i] = word >> 8 * i;
}

extern "C" __global__ void
texture_convert (unsigned char *out, int out_pitch,
    const unsigned char *__restrict__ luma, int luma_pitch,
    const unsigned char *__restrict__ chroma, int chroma_pitch,
    TextureToRgbaParams p)
{
  const int n = TEXTURE_TO_RGBA_THREAD_PIXELS;
  int left = (blockIdx.x * blockDim.x + threadIdx.x) * n;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  uint32_t pixels[n];

  if (left >= p.width || y >= p.height)
    return;

  out += (ptrdiff_t) y * out_pitch + 4 * left;
  luma += (ptrdiff_t) y * luma_pitch;
  chroma += (ptrdiff_t) texture_chroma_row (&p, y) * chroma_pitch;
  for (int i = 0; i < n; i++) {
    int x = min (left + i, p.width - 1), u = 2 * (x >> p.chroma_shift);

    pixels[i] = texture_to_rgba (&p, luma[x], chroma[u], chroma[u + 1]);
  }

  if (left + n <= p.width && (uintptr_t) out % sizeof (uint4) == 0) {
    *(uint4 *) out = make_uint4 (pixels[0], pixels[1], pixels[2], pixels[3]);
    return;
  }
  for (int i = 0; i < n; i++)
    store_word (out + 4 * i, pixels[i], 4 * (p.width - left - i));
}

/* The components at (@x, @y), where whole numbers are texel centres. */
TEXTURE_INLINE float4
fetch (cudaTextureObject_t texture, float x, int y)
{
  float4 texel = tex2D<float4> (texture, x + 0.5f, y + 0.5f);

  return make_float4 (
      texel.x * 255, texel.y * 255, texel.z * 255, texel.w * 255);
}

TEXTURE_INLINE float
fetch_gray16 (cudaTextureObject_t texture, int x, int y)
{
  float4 bytes = fetch (texture, x, y);

  return rintf (bytes.x) + 256 * rintf (bytes.y);
}

TEXTURE_INLINE uint32_t
blend_down (float top, float bottom, TextureTap row)
{
  return __float2uint_rn (top + (bottom - top) * row.weight);
}

/* The texture unit's weights have 8 bits. That is enough for 8-bit samples
 * along one axis; along both it was 2 counts off on an H200. The first
 * component goes in the low byte. */
TEXTURE_INLINE uint32_t
sample (const TextureResampleParams *p, TextureTap column, TextureTap row)
{
  float x = column.first + rintf (column.weight * 256) / 256;
  float4 top, bottom;

  if (p->is_gray16 && (column.weight != 0 || row.weight != 0))
    return texture_blend (fetch_gray16 (p->texture, column.first, row.first),
        fetch_gray16 (p->texture, column.second, row.first),
        fetch_gray16 (p->texture, column.first, row.second),
        fetch_gray16 (p->texture, column.second, row.second), column.weight,
        row.weight);

  top = fetch (p->texture, x, row.first);
  bottom = row.weight == 0 ? top : fetch (p->texture, x, row.second);
  return blend_down (top.x, bottom.x, row) |
      blend_down (top.y, bottom.y, row) << 8 |
      blend_down (top.z, bottom.z, row) << 16 |
      blend_down (top.w, bottom.w, row) << 24;
}

template <int texel_bytes>
TEXTURE_INLINE uint32_t
sample_word (const TextureResampleParams *p, int offset, TextureTap row)
{
  const uint32_t mask = 0xffffffffu >> (32 - 8 * texel_bytes);
  uint32_t word = 0;

  for (int i = 0; i < TEXTURE_RESAMPLE_THREAD_BYTES; i += texel_bytes) {
    TextureTap column = texture_tap (
        (offset + i) / texel_bytes, p->in_width, p->out_width, 1);

    word |= (sample (p, column, row) & mask) << 8 * i;
  }
  return word;
}

extern "C" __global__ void
texture_resample (unsigned char *out, int out_pitch, TextureResampleParams p)
{
  int offset = (blockIdx.x * blockDim.x + threadIdx.x) *
      TEXTURE_RESAMPLE_THREAD_BYTES;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int n_bytes = p.out_width * p.texel_bytes - offset;
  TextureTap row;
  uint32_t word;

  if (n_bytes <= 0 || y >= p.out_height)
    return;

  row = texture_tap (y, p.in_height, p.out_height, p.n_fields);
  if (p.texel_bytes == 1)
    word = sample_word<1> (&p, offset, row);
  else if (p.texel_bytes == 2)
    word = sample_word<2> (&p, offset, row);
  else
    word = sample_word<4> (&p, offset, row);
  store_word (out + (ptrdiff_t) y * out_pitch + offset, word, n_bytes);
}
