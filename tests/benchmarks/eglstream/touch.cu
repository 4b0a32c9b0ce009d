/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "touch.h"

extern "C" __global__ void
touch (unsigned char *data, int pitch, TouchParams params)
{
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  uint4 *word = (uint4 *) (data + (size_t) y * pitch) + x;

  if (x >= params.words || y >= params.rows)
    return;

  if (!params.writes) {
    uint4 seen = *word;

    if ((seen.x & seen.y & seen.z & seen.w) == params.value)
      return;
    __trap ();
  }
  *word = make_uint4 (params.value, params.value, params.value, params.value);
}
