/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "kernels/gray16/gray16-rows.h"

#include <string.h>

static inline uint32_t
read_level (const uint8_t *src, const Gray16ConvertParams *params)
{
  uint32_t sample = gray16_read (params->input, src);

  return sample == params->input.invalid ?
      params->invalid_level :
      gray16_ramp_apply (params->ramp, sample);
}

static void
ramp8 (SurfacePlane dst, SurfacePlane src, int n, int rows,
    const Gray16ConvertParams *params)
{
  for (int y = 0; y < rows; y++) {
    for (int x = 0; x < n; x++)
      surface_plane_row (&dst, y)[x] = (uint8_t) read_level (
          surface_plane_row (&src, y) + 2 * x, params);
  }
}

static void
ramp16 (uint8_t *dst, const uint8_t *src, int n,
    const Gray16ConvertParams *params, int shift)
{
  for (int x = 0; x < n; x++)
    surface_write16 (dst + 2 * x, read_level (src + 2 * x, params) << shift);
}

static void
tabulate (uint8_t *dst, const uint8_t *src, int n,
    const Gray16ConvertParams *params, const uint16_t *table, int size,
    int shift)
{
  for (int x = 0; x < n; x++) {
    uint32_t sample = gray16_read (params->input, src + 2 * x);
    uint32_t level = sample == params->input.invalid ? params->invalid_level :
                                                       table[sample];

    if (size == 1)
      dst[x] = (uint8_t) level;
    else
      surface_write16 (dst + 2 * x, level << shift);
  }
}

static void
look_up (
    uint8_t *entries, const uint8_t *levels, int n, const uint32_t *palette)
{
  for (int x = 0; x < n; x++)
    memcpy (entries + 4 * x, &palette[surface_read16 (levels + 2 * x)], 4);
}

static inline void
put_chroma (uint8_t *u, uint8_t *v, int x, uint32_t u_value, uint32_t v_value)
{
  *(v ? u + x : u + 2 * x) = (uint8_t) u_value;
  *(v ? v + x : u + 2 * x + 1) = (uint8_t) v_value;
}

static void
store (uint8_t *y, uint8_t *u, uint8_t *v, const uint32_t *entries, int n,
    bool bypass_cache)
{
  for (int x = 0; x < n; x++) {
    y[x] = (uint8_t) entries[x];
    if (u)
      put_chroma (u, v, x, entries[x] >> 8, entries[x] >> 16);
  }
}

static void
pack (uint8_t *y, uint8_t *u, uint8_t *v, const uint8_t *src, int n,
    const Gray16ConvertParams *params)
{
  for (int x = 0; x < n; x++) {
    uint32_t entry = gray16_pack (gray16_read (params->input, src + 2 * x));

    y[x] = (uint8_t) entry;
    put_chroma (u, v, x, entry >> 8, entry >> 16);
  }
}

static inline uint32_t
average_byte (const uint32_t *top, const uint32_t *bottom, int shift)
{
  return gray16_average (top[0] >> shift & 0xff, top[1] >> shift & 0xff,
      bottom[0] >> shift & 0xff, bottom[1] >> shift & 0xff);
}

static void
average (
    uint8_t *u, uint8_t *v, const uint32_t *top, const uint32_t *bottom, int n)
{
  for (int x = 0; x < n; x++)
    put_chroma (u, v, x, average_byte (top + 2 * x, bottom + 2 * x, 8),
        average_byte (top + 2 * x, bottom + 2 * x, 16));
}

static void
unpack (uint8_t *dst, const uint8_t *y, const uint8_t *u, int u_step, int n)
{
  for (int x = 0; x < n; x++)
    surface_write16 (dst + 2 * x, (uint32_t) y[x] << 8 | u[x * u_step]);
}

static void
extent (Gray16Extent *result, const uint8_t *src, int n, Gray16Input input)
{
  for (int x = 0; x < n; x++) {
    uint32_t sample = gray16_read (input, src + 2 * x);

    if (sample != input.invalid) {
      result->below_top = SURFACE_MAX (
          result->below_top, GRAY16_N_SAMPLES - sample);
      result->above_bottom = SURFACE_MAX (result->above_bottom, sample + 1);
    }
  }
}

static void
fence (void)
{
}

const Gray16Rows gray16_rows_scalar = { ramp8, ramp16, tabulate, pack, look_up,
  store, average, unpack, extent, fence };
