/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* From GRAY16_LE to NV12: luma is the high byte less `gain`, and chroma is the
 * position. */

__kernel void
process (__global const uchar *in, ulong in_offset, int in_pitch,
    __global uchar *luma, ulong luma_offset, int luma_pitch,
    __global uchar *chroma, ulong chroma_offset, int chroma_pitch,
    surface_args args)
{
  int x = get_global_id (0), y = get_global_id (1);

  if (x < args.in[0].width && y < args.in[0].height)
    luma[luma_offset + y * luma_pitch + x] =
        in[in_offset + y * in_pitch + 2 * x + 1] - (int) args.params.gain;
  if (x < args.out[1].width && y < args.out[1].height) {
    chroma[chroma_offset + y * chroma_pitch + 2 * x] = 8 * x;
    chroma[chroma_offset + y * chroma_pitch + 2 * x + 1] = 8 * y;
  }
}
