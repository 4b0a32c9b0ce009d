/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Gain on GRAY16_LE as a native CUDA kernel.
 *
 *   surfacekernel language=cuda location=native-gain.cu params="p,gain=2.0"
 */

#if SURFACE_IN_FORMAT != SURFACE_GRAY16_LE || \
    SURFACE_OUT_FORMAT != SURFACE_GRAY16_LE
#error "This kernel takes and gives GRAY16_LE"
#endif

extern "C" __global__ void
process (
    const uchar *in, int in_pitch, uchar *out, int out_pitch, surface_args args)
{
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;

  if (x >= args.out[0].width || y >= args.out[0].height)
    return;

  in += (size_t) min (y, args.in[0].height - 1) * in_pitch;
  out += (size_t) y * out_pitch;
  float value = ((const ushort *) in)[min (x, args.in[0].width - 1)];
  ((ushort *) out)[x] = min (
      __float2uint_rn (value * args.params.gain), 65535u);
}
