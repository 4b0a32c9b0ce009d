/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsteglstreamreorder.h"

/* In place: each thread has a pixel of the upper half and its mirror image. */
extern "C" __global__ void
reorder (unsigned char *data, int pitch, GstEglStreamReorder params)
{
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int mirror = params.height - 1 - y;

  if (x >= params.width || y > mirror)
    return;

  unsigned *upper = (unsigned *) (data + (size_t) y * pitch) + x;
  unsigned *lower = (unsigned *) (data + (size_t) mirror * pitch) + x;
  unsigned order = params.swaps_red_and_blue ? 0x3012 : 0x3210;
  unsigned a = __byte_perm (*upper, 0, order);
  unsigned b = __byte_perm (*lower, 0, order);

  *upper = params.flips ? b : a;
  *lower = params.flips ? a : b;
}
