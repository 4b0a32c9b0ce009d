/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* CUDA's form of ../texture-resample.h, which includes this. From a texture
 * object, an item has one word of each of its rows, so that its neighbours
 * fetch what lies beside its own. No branch comes between its fetches, and so
 * they are under way together. */

#pragma once

/* The components at (@x, @y), where whole numbers are texel centres. */
SURFACE_INLINE float4
texture_fetch (cudaTextureObject_t texture, float x, int y)
{
  float4 texel = tex2D<float4> (texture, x + 0.5f, y + 0.5f);

  return make_float4 (
      texel.x * 255, texel.y * 255, texel.z * 255, texel.w * 255);
}

SURFACE_INLINE float
texture_fetch_gray16 (cudaTextureObject_t texture, int x, int y)
{
  float4 bytes = texture_fetch (texture, x, y);

  return rintf (bytes.x) + 256 * rintf (bytes.y);
}

SURFACE_INLINE uint32_t
texture_blend_gray16 (
    cudaTextureObject_t texture, TextureTap column, TextureTap row)
{
  return texture_blend (texture_fetch_gray16 (texture, column.first, row.first),
      texture_fetch_gray16 (texture, column.second, row.first),
      texture_fetch_gray16 (texture, column.first, row.second),
      texture_fetch_gray16 (texture, column.second, row.second), column.weight,
      row.weight);
}

SURFACE_INLINE uint32_t
texture_blend_down (float top, float bottom, TextureTap row)
{
  return __float2uint_rn (top + (bottom - top) * row.weight);
}

/* The texture unit's weights have 8 bits. That is enough for 8-bit samples
 * along one axis; along both it was 2 counts off on an H200. */
SURFACE_INLINE uint32_t
texture_filter (cudaTextureObject_t texture, TextureTap column, TextureTap row,
    bool resizes)
{
  float x = column.first + rintf (column.weight * 256) / 256;
  float4 top = texture_fetch (texture, x, row.first);
  float4 bottom = resizes ? texture_fetch (texture, x, row.second) : top;

  return texture_blend_down (top.x, bottom.x, row) |
      texture_blend_down (top.y, bottom.y, row) << 8 |
      texture_blend_down (top.z, bottom.z, row) << 16 |
      texture_blend_down (top.w, bottom.w, row) << 24;
}

SURFACE_INLINE void
texture_fetch_words (const SurfaceItem *at, const TextureResampleParams *params,
    int texel_bytes, bool is_gray16, bool resizes)
{
  const int byte = at->x / TEXTURE_OBJECT_WIDTH (1),
            width = at->width / TEXTURE_OBJECT_WIDTH (texel_bytes);
  const uint32_t mask = 0xffffffffu >> (32 - 8 * texel_bytes);
  TextureTap columns[4], rows[TEXTURE_RESAMPLE_ROWS];
  uint32_t words[TEXTURE_RESAMPLE_ROWS] = { 0 };

  SURFACE_FOR (i, 4 / texel_bytes) {
    columns[i] = texture_tap (
        byte / texel_bytes + i, resizes ? params->in_width : width, width, 1);
  }
  SURFACE_FOR (y, TEXTURE_RESAMPLE_ROWS) {
    rows[y] = texture_tap (at->y + y, resizes ? params->in_height : at->height,
        at->height, params->n_fields);
  }

  SURFACE_FOR (y, TEXTURE_RESAMPLE_ROWS) {
    SURFACE_FOR (i, 4 / texel_bytes) {
      const uint32_t texel = is_gray16 ?
          texture_blend_gray16 (params->texture, columns[i], rows[y]) :
          texture_filter (params->texture, columns[i], rows[y], resizes);

      words[y] |= (texel & mask) << 8 * texel_bytes * i;
    }
  }

  SURFACE_FOR (y, TEXTURE_RESAMPLE_ROWS) {
    if (at->y + y < at->height)
      surface_store_words (surface_plane_row (&at->planes[0], at->y + y) + byte,
          at->count / TEXTURE_OBJECT_WIDTH (1), &words[y], 1);
  }
}

SURFACE_INLINE void
texture_fetch_item (
    const SurfaceItem *at, const TextureResampleParams *params, bool resizes)
{
  if (params->texel_bytes == 1)
    texture_fetch_words (at, params, 1, false, resizes);
  else if (params->texel_bytes == 4)
    texture_fetch_words (at, params, 4, false, resizes);
  else if (params->is_gray16 && resizes)
    texture_fetch_words (at, params, 2, true, resizes);
  else
    texture_fetch_words (at, params, 2, false, resizes);
}

/* A texel at a time: a run's registers would be the whole kernel's. */
SURFACE_INLINE void
texture_resample_plane (
    const SurfaceItem *at, const TextureResampleParams *params)
{
  const int bytes = params->texel_bytes,
            n_rows = SURFACE_MIN (TEXTURE_RESAMPLE_ROWS, at->height - at->y);

  SURFACE_ROLLED (i, at->count * n_rows) {
    const int x = at->x + i / n_rows, y = at->y + i % n_rows;
    const uint32_t texel = texture_sample (at, params, bytes,
        bytes == 2 && params->is_gray16 ? 2 : 1,
        texture_tap (x, params->in_width, at->width, 1),
        texture_tap (y, params->in_height, at->height, params->n_fields));

    surface_store_words (
        surface_plane_row (&at->planes[0], y) + x * bytes, bytes, &texel, 1);
  }
}

SURFACE_INLINE void
texture_resample (const SurfaceItem *at, const TextureResampleParams *params)
{
  if (!params->texture)
    texture_resample_plane (at, params);
  else if (at->height == params->in_height &&
      at->width ==
          TEXTURE_OBJECT_WIDTH (params->in_width * params->texel_bytes))
    texture_fetch_item (at, params, false);
  else
    texture_fetch_item (at, params, true);
}
