/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Exchanges the two bytes of each pair. Planes: the output and the input. */

#pragma once

#include "kernels/runtime/ops.h"

SURFACE_INLINE void
planes_swap (const SurfaceItem *at, const uint32_t *unused)
{
  uint16_t pairs[SURFACE_RUN];

  SURFACE_LOAD (pairs, at, 1, at->y);
  SURFACE_EACH (i)
    pairs[i] = surface_swap16 (pairs[i]);
  SURFACE_STORE (at, 0, at->y, pairs);
}

SURFACE_MAP_OP (planes_swap, uint32_t, 1, SURFACE_IMAGE (WRITE, 2),
    SURFACE_IMAGE (READ, 2));
