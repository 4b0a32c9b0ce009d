/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "hardware.h"

#include "ext/cuda/gstsurfacecudadevice.h"
#include "support/bench.h"

#define cu gst_surface_cu
#define MUST(call) g_assert_cmpint (cu.call, ==, CUDA_SUCCESS)

extern const unsigned char bare_cuda_image[];

typedef struct
{
  gsize pixels, in_bytes, out_bytes; /* of a frame */
  guint n_frames;
  CUdeviceptr in, out;
  guint8 *host_in, *host_out;
  CUfunction kernel;
  CUstream streams[2];
} Rig;

static void
run_kernels (guint first, guint n_frames, gpointer data)
{
  const Rig *rig = data;
  unsigned count = rig->pixels / 8, in_count = rig->in_bytes / 16;

  for (guint i = first; i < first + n_frames; i++) {
    CUdeviceptr in = rig->in + i % rig->n_frames * rig->in_bytes,
                out = rig->out + i % rig->n_frames * rig->out_bytes;

    MUST (LaunchKernel (rig->kernel, (count + 255) / 256, 1, 1, 256, 1, 1, 0,
        rig->streams[0], (gpointer[]){ &in, &out, &count, &in_count }, NULL));
  }
  MUST (StreamSynchronize (rig->streams[0]));
}

static void
run_pinned_kernels (guint first, guint n_frames, gpointer data)
{
  const Rig *rig = data;
  unsigned count = rig->pixels / 8;

  for (guint i = first; i < first + n_frames; i++) {
    guint8 *in = rig->host_in + i % rig->n_frames * rig->pixels * 2,
           *out = rig->host_out + i % rig->n_frames * rig->pixels;

    MUST (LaunchKernel (rig->kernel, (count + 255) / 256, 1, 1, 256, 1, 1, 0,
        rig->streams[0], (gpointer[]){ &in, &out, &count }, NULL));
    MUST (StreamSynchronize (rig->streams[0]));
  }
}

static void
run_transfers (guint first, guint n_frames, gpointer data)
{
  const Rig *rig = data;

  for (guint i = first; i < first + n_frames; i++) {
    gsize offset = i % rig->n_frames * rig->pixels;

    MUST (MemcpyHtoDAsync (rig->in + 2 * offset, rig->host_in + 2 * offset,
        2 * rig->pixels, rig->streams[0]));
    MUST (MemcpyDtoHAsync (rig->host_out + offset, rig->out + offset,
        rig->pixels, rig->streams[1]));
  }
  MUST (StreamSynchronize (rig->streams[0]));
  MUST (StreamSynchronize (rig->streams[1]));
}

static gdouble
measure (BenchFunc run, const gchar *kernel, gsize pixels, guint in_bits,
    guint out_bits)
{
  g_autoptr (GstSurfaceDevice) device = gst_surface_device_open (
      GST_SURFACE_BACKEND_CUDA, -1, NULL);
  g_auto (GstSurfaceCudaScope) scope G_GNUC_UNUSED = gst_surface_cuda_enter (
      device);
  Rig rig = { pixels, pixels * in_bits / 8, pixels * out_bits / 8,
    .n_frames = bench_rotation (2 * pixels) };
  gsize total = pixels * rig.n_frames;
  CUmodule module;
  gdouble us;

  MUST (ModuleLoadData (&module, bare_cuda_image));
  MUST (ModuleGetFunction (&rig.kernel, module, kernel));
  MUST (MemAlloc (&rig.in, MAX (in_bits, 16) * total / 8));
  MUST (MemAlloc (&rig.out, out_bits * total / 8));
  MUST (MemHostAlloc ((gpointer *) &rig.host_in, 2 * total, 0));
  MUST (MemHostAlloc ((gpointer *) &rig.host_out, total, 0));
  for (guint i = 0; i < 2; i++)
    MUST (StreamCreate (&rig.streams[i], CU_STREAM_NON_BLOCKING));
  bench_fill_random (rig.host_in, 2 * total);
  run_transfers (0, rig.n_frames, &rig);

  us = bench_function (run, &rig);

  for (guint i = 0; i < 2; i++)
    cu.StreamDestroy (rig.streams[i]);
  cu.MemFreeHost (rig.host_in);
  cu.MemFreeHost (rig.host_out);
  cu.MemFree (rig.in);
  cu.MemFree (rig.out);
  cu.ModuleUnload (module);
  return us;
}

gdouble
limit_kernel (gsize pixels)
{
  return measure (run_kernels, "bare_luma", pixels, 16, 8);
}

gdouble
limit_unpacking (gsize pixels, guint bits)
{
  return measure (run_kernels, "bare_move", pixels, bits, 16);
}

gdouble
limit_pinned_kernel (gsize pixels)
{
  return measure (run_pinned_kernels, "bare_luma", pixels, 16, 8);
}

gdouble
limit_transfers (gsize pixels)
{
  return measure (run_transfers, "bare_luma", pixels, 16, 8);
}
