/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The least that GRAY16 to NV24 can do, in wide accesses. */
extern "C" __global__ void
bare_nv24 (const uint4 *__restrict__ in, uint2 *__restrict__ luma,
    uint4 *__restrict__ chroma, unsigned count)
{
  const unsigned grey = 0x80808080;
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;

  if (i < count) {
    uint4 v = in[i];

    luma[i] = make_uint2 (
        __byte_perm (v.x, v.y, 0x7531), __byte_perm (v.z, v.w, 0x7531));
    chroma[i] = make_uint4 (grey, grey, grey, grey);
  }
}
