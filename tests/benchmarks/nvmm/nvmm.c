/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* 4K GRAY16 on the GPU to NV24 in the NVMM stand-in, which is then CUDA memory.
 */

#include "ext/cuda/gstsurfacecudadevice.h"
#include "support/bench.h"
#include "tests/check/nvmm/standin/standin.h"

#define cu gst_surface_cu
#define MUST(call) g_assert_cmpint (cu.call, ==, CUDA_SUCCESS)

#define WIDTH 3840
#define HEIGHT 2160
#define PIXELS ((gsize) WIDTH * HEIGHT)

extern const unsigned char bare_nv24_image[];

typedef struct
{
  guint n_frames;
  CUdeviceptr frames;
  CUfunction kernel;
  CUstream stream;
} Rig;

static void
run_bare (guint first, guint n_frames, gpointer data)
{
  const Rig *rig = data;
  unsigned count = PIXELS / 8;

  for (guint i = first; i < first + n_frames; i++) {
    CUdeviceptr in = rig->frames + i % rig->n_frames * PIXELS * 5,
                luma = in + 2 * PIXELS, chroma = luma + PIXELS;

    MUST (LaunchKernel (rig->kernel, (count + 255) / 256, 1, 1, 256, 1, 1, 0,
        rig->stream, (gpointer[]){ &in, &luma, &chroma, &count }, NULL));
    MUST (StreamSynchronize (rig->stream));
  }
}

static gdouble
measure_bare (GstSurfaceDevice *gpu)
{
  G_GNUC_UNUSED g_auto (GstSurfaceCudaScope) scope = gst_surface_cuda_enter (
      gpu);
  Rig rig = { .n_frames = bench_rotation (2 * PIXELS) };
  CUmodule module;
  gdouble us;

  MUST (ModuleLoadData (&module, bare_nv24_image));
  MUST (ModuleGetFunction (&rig.kernel, module, "bare_nv24"));
  MUST (MemAlloc (&rig.frames, 5 * PIXELS * rig.n_frames));
  MUST (StreamCreate (&rig.stream, CU_STREAM_NON_BLOCKING));
  us = bench_function (run_bare, &rig);
  cu.StreamDestroy (rig.stream);
  cu.MemFree (rig.frames);
  cu.ModuleUnload (module);
  return us;
}

static gdouble
measure (const gchar *settings)
{
  g_autofree gchar *chain = g_strdup_printf (
      "gray16convert backend=cuda %s ! capsfilter "
      "caps=\"video/x-raw(memory:NVMM),format=NV24\"",
      settings);

  return bench_pipeline (&(BenchCase){ .chain = chain,
      .format = GST_VIDEO_FORMAT_GRAY16_LE,
      .width = WIDTH,
      .height = HEIGHT,
      .spread = 4096,
      .prepare = "surfaceupload backend=cuda" });
}

static void
run (void)
{
  const gchar *bare_name = "a bare kernel that writes both planes and waits";
  g_autoptr (GstSurfaceDevice) gpu = NULL;
  gdouble bare;

  if (!bench_have_backend ("cuda"))
    return;

  gpu = gst_surface_device_open (GST_SURFACE_BACKEND_CUDA, -1, NULL);
  stand_in_set_up (&(StandInSetup){ STAND_IN_ORIN, gpu });
  bare = measure_bare (gpu);
  bench_report_at_most ("4K to NV24 in NVMM, mode=window",
      measure ("mode=window"), bare_name, bare, 1.3);
  bench_report_at_most ("4K to NV24 in NVMM, mode=auto", measure ("mode=auto"),
      bare_name, bare, 0);
}

int
main (int argc, char **argv)
{
  static const BenchGroup groups[] = { { "nvmm", run } };

  return bench_main (argc, argv, groups, G_N_ELEMENTS (groups));
}
