/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The steps of a conversion on the CPU, each over part of a row. The scalar
 * ones are the specification; the SIMD ones leave their tails to them. */

#pragma once

#include "kernels/gray16/gray16.h"

/* The main job works in this many distant rows at once. One core waits for
 * memory less when it reads in several places: a sixth less time at 4K on an
 * EPYC, where more bands gain nothing. */
#define GRAY16_BANDS 4

typedef struct
{
  /* Samples through params->ramp to levels, of one byte or two. */
  void (*ramp8) (SurfacePlane dst, SurfacePlane src, int n, int rows,
      const Gray16ConvertParams *params);
  void (*ramp16) (uint8_t *dst, const uint8_t *src, int n,
      const Gray16ConvertParams *params, int shift);
  /* Samples through @table to levels of @size bytes. */
  void (*tabulate) (uint8_t *dst, const uint8_t *src, int n,
      const Gray16ConvertParams *params, const uint16_t *table, int size,
      int shift);

  /* Samples to planes, as bytes. Chroma is interleaved at @u if @v is NULL. */
  void (*pack) (uint8_t *y, uint8_t *u, uint8_t *v, const uint8_t *src, int n,
      const Gray16ConvertParams *params);

  /* 16-bit levels to 4-byte palette entries. */
  void (*look_up) (
      uint8_t *entries, const uint8_t *levels, int n, const uint32_t *palette);

  /* Palette entries to planes. Chroma is left out if @u is NULL, and is
   * interleaved at @u if @v is. */
  void (*store) (uint8_t *y, uint8_t *u, uint8_t *v, const uint32_t *entries,
      int n, bool bypass_cache);
  /* @n chroma samples, from twice as many entries in each of two rows. */
  void (*average) (uint8_t *u, uint8_t *v, const uint32_t *top,
      const uint32_t *bottom, int n);

  void (*unpack) (
      uint8_t *dst, const uint8_t *y, const uint8_t *u, int u_step, int n);

  /* Widens extent->below_top and above_bottom by @n adjacent samples. */
  void (*extent) (
      Gray16Extent *extent, const uint8_t *src, int n, Gray16Input input);

  /* Completes the stores that bypassed the caches. */
  void (*fence) (void);
} Gray16Rows;

extern const Gray16Rows gray16_rows_scalar, gray16_rows_sse2, gray16_rows_avx2,
    gray16_rows_neon;

static inline const Gray16Rows *
gray16_rows_for (SurfaceSimdLevel level)
{
  return SURFACE_SIMD_CHOOSE (level, gray16_rows);
}
