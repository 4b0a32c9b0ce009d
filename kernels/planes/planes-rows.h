/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The vector part of a row. Each returns how many bytes of a separate plane (or
 * for swap, pairs) it did, and leaves the rest to the scalar code. */

#pragma once

#include "kernels/planes/planes.h"

typedef struct
{
  int (*split) (uint8_t *both, uint8_t *first, uint8_t *second,
      const PlanesParams *params);
  int (*merge) (uint8_t *both, uint8_t *first, uint8_t *second,
      const PlanesParams *params);
  int (*swap) (uint8_t *dst, const uint8_t *src, int n);
} PlanesRows;

extern const PlanesRows planes_rows_sse2, planes_rows_avx2, planes_rows_neon;
