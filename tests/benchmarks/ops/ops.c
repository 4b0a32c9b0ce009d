/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Times every op alone, on each instruction set and device.
 *
 *   bench-ops [WIDTHxHEIGHT] [OP...] */

#include "support/bench.h"
#include "tests/kernels/surfaces.h"

#include <stdio.h>

typedef struct
{
  GstSurfaceDevice *device; /* or NULL for one thread at @level */
  SurfaceSimdLevel level;
  guint n_jobs;
  Case *jobs;
  CaseSurfaces *surfaces;
} Rig;

static void
run (guint first, guint n_frames, gpointer data)
{
  const Rig *rig = data;

  for (guint i = first; i < first + n_frames; i++) {
    if (!rig->device)
      case_run_on_cpu (&rig->jobs[i % rig->n_jobs], rig->level);
    else if (!gst_surface_launch (
                 rig->device, &rig->surfaces[i % rig->n_jobs].launch, NULL))
      g_error ("A launch failed");
  }
  if (rig->device)
    bench_wait_for_device (rig->device);
}

static void
time_op (const SurfaceOp *op, int width, int height, GPtrArray *devices)
{
  guint n_jobs = op->kind == SURFACE_OP_GROUP ?
      1 :
      bench_rotation (4 * (gsize) width * height);
  g_autofree Case *jobs = g_new (Case, n_jobs);
  g_autofree CaseSurfaces *surfaces = g_new (CaseSurfaces, n_jobs);
  Rig rig = { NULL, SURFACE_SIMD_SCALAR, n_jobs, jobs, surfaces };

  for (guint i = 0; i < n_jobs; i++)
    jobs[i] = case_make_typical (op, width, height);

  printf ("%-20s", op->name);
  for (; rig.level < SURFACE_SIMD_N_LEVELS; rig.level++) {
    if (surface_simd_level_is_usable (rig.level))
      printf (" %9.1f", bench_function (run, &rig));
  }
  for (guint d = 0; d < devices->len; d++) {
    rig.device = devices->pdata[d];
    for (guint i = 0; i < n_jobs; i++)
      case_surfaces_init (&surfaces[i], &jobs[i], rig.device);
    run (0, n_jobs, &rig);
    printf (" %9.1f", bench_function (run, &rig));
    for (guint i = 0; i < n_jobs; i++)
      case_surfaces_finish (&surfaces[i], NULL);
  }
  printf ("\n");

  for (guint i = 0; i < n_jobs; i++)
    case_free (&jobs[i]);
}

int
main (int argc, char **argv)
{
  g_autoptr (GPtrArray) devices = g_ptr_array_new_with_free_func (
      gst_object_unref);
  int width = 3840, height = 2160;
  char **names = argv + 1;

  gst_init (&argc, &argv);
  setvbuf (stdout, NULL, _IOLBF, 0);
  if (*names && g_ascii_isdigit (**names)) {
    char *rest;

    width = (int) strtol (*names++, &rest, 10);
    height = *rest ? (int) strtol (rest + 1, NULL, 10) : width;
  }

  printf ("Microseconds for %dx%d\n%-20s", width, height, "");
  for (SurfaceSimdLevel level = 0; level < SURFACE_SIMD_N_LEVELS; level++) {
    if (surface_simd_level_is_usable (level))
      printf (" %9s", surface_simd_level_name (level));
  }
  for (GstSurfaceBackend backend = GST_SURFACE_BACKEND_CUDA;
       backend < GST_SURFACE_BACKEND_CPU; backend++) {
    g_autoptr (GstSurfaceDevice) device = gst_surface_device_open (
        backend, -1, NULL);

    if (device && device->is_gpu) {
      printf (" %9s", gst_surface_backend_get_name (backend));
      g_ptr_array_add (devices, g_steal_pointer (&device));
    }
  }
  printf ("\n");

  for (const SurfaceOp *const *op = surface_ops; *op; op++) {
    if (!*names || g_strv_contains ((const gchar *const *) names, (*op)->name))
      time_op (*op, width, height, devices);
  }
  return 0;
}
