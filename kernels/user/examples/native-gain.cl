/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Gain on GRAY16_LE as a native OpenCL kernel.
 *
 *   surfacekernel language=opencl location=native-gain.cl params="p,gain=2.0"
 */

#if SURFACE_IN_FORMAT != SURFACE_GRAY16_LE || \
    SURFACE_OUT_FORMAT != SURFACE_GRAY16_LE
#error "This kernel takes and gives GRAY16_LE"
#endif

__kernel void
process (__global const uchar *in, ulong in_offset, int in_pitch,
    __global uchar *out, ulong out_offset, int out_pitch, surface_args args)
{
  int x = get_global_id (0), y = get_global_id (1);

  if (x >= args.out[0].width || y >= args.out[0].height)
    return;

  in += in_offset + (size_t) min (y, args.in[0].height - 1) * in_pitch;
  out += out_offset + (size_t) y * out_pitch;
  float value = ((__global const ushort *) in)[min (x, args.in[0].width - 1)];
  ((__global ushort *) out)[x] = convert_ushort_sat_rte (
      value * args.params.gain);
}
