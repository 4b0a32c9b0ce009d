/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The kernels of planesplit and planemerge. All take PlanesParams. */

#pragma once

#include "kernels/common/kernel.h"
#include "kernels/planes/planes-params.h"

/* Planes: interleaved, first, second. */
extern const SurfaceKernel planes_split_kernel, planes_merge_kernel;

/* Exchanges the two bytes of each pair. Planes: output, input. */
extern const SurfaceKernel planes_swap_kernel;

/* A work item takes 16 bytes of the interleaved plane. */
#define PLANES_GRID(params)                                   \
  {                                                           \
    ((params).width * (params).size + 7) / 8, (params).height \
  }
