/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* From GRAY16_LE to NV12: luma is the high byte less `gain`, and chroma is the
 * position. */

extern "C" __global__ void
process (const uchar *in, int in_pitch, uchar *luma, int luma_pitch,
    uchar *chroma, int chroma_pitch, surface_args args)
{
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;

  if (x < args.in[0].width && y < args.in[0].height)
    luma[y * luma_pitch + x] = in[y * in_pitch + 2 * x + 1] -
        (int) args.params.gain;
  if (x < args.out[1].width && y < args.out[1].height) {
    chroma[y * chroma_pitch + 2 * x] = 8 * x;
    chroma[y * chroma_pitch + 2 * x + 1] = 8 * y;
  }
}
