/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "texture-kernels.h"

#include <endian.h>
#include <string.h>

/* Columns whose taps are kept on the stack while their rows are resampled. */
#define STRIP_WIDTH 1024

TEXTURE_INLINE void
store_rgba (uint8_t *out, uint32_t pixel)
{
  pixel = htole32 (pixel);
  memcpy (out, &pixel, sizeof pixel);
}

/* With a constant @n_shared, the pixels to a chroma sample, this vectorises. */
TEXTURE_INLINE void
convert_row (uint8_t *restrict out, const uint8_t *restrict luma,
    const uint8_t *restrict chroma, TextureToRgbaParams p, ptrdiff_t n_shared)
{
  ptrdiff_t x;

  for (x = 0; x < p.width / n_shared; x++) {
    for (ptrdiff_t i = 0; i < n_shared; i++)
      store_rgba (out + 4 * (n_shared * x + i),
          texture_to_rgba (
              &p, luma[n_shared * x + i], chroma[2 * x], chroma[2 * x + 1]));
  }
  if (p.width % n_shared)
    store_rgba (out + 4 * n_shared * x,
        texture_to_rgba (
            &p, luma[n_shared * x], chroma[2 * x], chroma[2 * x + 1]));
}

TEXTURE_INLINE void
convert_rows (const SurfaceSlice *slice)
{
  const TextureToRgbaParams *p = slice->params;

  for (int y = slice->first; y < slice->end; y++) {
    uint8_t *out = surface_plane_row (&slice->planes[0], y);
    const uint8_t *luma = surface_plane_row (&slice->planes[1], y);
    const uint8_t *chroma = surface_plane_row (
        &slice->planes[2], texture_chroma_row (p, y));

    if (p->chroma_shift)
      convert_row (out, luma, chroma, *p, 2);
    else
      convert_row (out, luma, chroma, *p, 1);
  }
}

#ifdef __x86_64__
__attribute__ ((target ("avx2"))) static void
to_rgba_avx2 (const SurfaceSlice *slice)
{
  convert_rows (slice);
}
#endif

static void
to_rgba (const SurfaceSlice *slice)
{
#ifdef __x86_64__
  if (slice->simd == SURFACE_SIMD_AVX2) {
    to_rgba_avx2 (slice);
    return;
  }
#endif
  convert_rows (slice);
}

TEXTURE_INLINE float
load_sample (const uint8_t *sample, int bytes)
{
  return (float) (bytes == 2 ? sample[0] | sample[1] << 8 : sample[0]);
}

TEXTURE_INLINE void
resample_strip (const SurfaceSlice *slice, const TextureTap *columns, int left,
    int width, int texel_bytes, int sample_bytes)
{
  const TextureResampleParams *p = slice->params;

  for (int y = slice->first; y < slice->end; y++) {
    TextureTap row = texture_tap (y, p->in_height, p->out_height, p->n_fields);
    const uint8_t *top = surface_plane_row (&slice->planes[1], row.first);
    const uint8_t *bottom = surface_plane_row (&slice->planes[1], row.second);
    uint8_t *restrict out = surface_plane_row (&slice->planes[0], y) +
        left * texel_bytes;

    for (int x = 0; x < width; x++) {
      for (int i = 0; i < texel_bytes; i += sample_bytes) {
        int first = columns[x].first + i, second = columns[x].second + i;
        uint32_t value = texture_blend (load_sample (top + first, sample_bytes),
            load_sample (top + second, sample_bytes),
            load_sample (bottom + first, sample_bytes),
            load_sample (bottom + second, sample_bytes), columns[x].weight,
            row.weight);

        *out++ = value;
        if (sample_bytes == 2)
          *out++ = value >> 8;
      }
    }
  }
}

static void
resample (const SurfaceSlice *slice)
{
  const TextureResampleParams *p = slice->params;
  TextureTap columns[STRIP_WIDTH];

  for (int left = 0; left < p->out_width; left += STRIP_WIDTH) {
    int width = p->out_width - left < STRIP_WIDTH ? p->out_width - left :
                                                    STRIP_WIDTH;

    for (int x = 0; x < width; x++) {
      columns[x] = texture_tap (left + x, p->in_width, p->out_width, 1);
      columns[x].first *= p->in_step;
      columns[x].second *= p->in_step;
    }

    if (p->is_gray16)
      resample_strip (slice, columns, left, width, 2, 2);
    else if (p->texel_bytes == 1)
      resample_strip (slice, columns, left, width, 1, 1);
    else if (p->texel_bytes == 2)
      resample_strip (slice, columns, left, width, 2, 1);
    else
      resample_strip (slice, columns, left, width, 4, 1);
  }
}

#ifdef HAVE_CUDA
extern const unsigned char texture_cuda_image[];
static const SurfaceCode code = { .cuda_image = texture_cuda_image };
#else
static const SurfaceCode code = { NULL };
#endif

const SurfaceKernel texture_to_rgba_kernel = {
  .code = &code, .name = "texture_convert", .group = { 32, 8 }, .cpu = to_rgba
};

const SurfaceKernel texture_resample_kernel = {
  .code = &code, .name = "texture_resample", .group = { 32, 8 }, .cpu = resample
};
