/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Compares each backend's kernels with the scalar reference. */

#include "support/harness.h"
#include "surfaces.h"

#include <gst/surface/device/gstsurfaceprogram.h>

#define N_CASES 24

/* Results are read through a host map, where OpenCL output can be all zeros on
 * NVIDIA alone. */
GST_START_TEST (every_op_matches_its_scalar_form)
{
  gboolean simulated = g_getenv ("OCLGRIND_MAX_WGSIZE") != NULL;
  guint n_cases = simulated ? 1 : N_CASES;
  g_autoptr (GstSurfaceDevice) device = test_open_device ();

  for (const SurfaceOp *const *op = surface_ops; *op; op++) {
    for (guint seed = 0; seed < n_cases; seed++) {
      Case expected = case_make (*op, seed), actual = case_make (*op, seed);
      g_autoptr (GError) error = NULL;
      CaseSurfaces surfaces;

      if (simulated && (*op)->kind == SURFACE_OP_GROUP)
        expected.width = actual.width = MIN (actual.width, 4);

      case_surfaces_init (&surfaces, &actual, device);
      surfaces.launch.n_threads = 1 + seed % 5;
      if (!gst_surface_launch (device, &surfaces.launch, &error))
        fail ("%s: %s", (*op)->name, error->message);
      case_surfaces_finish (&surfaces, &actual);

      case_run_on_cpu (&expected, SURFACE_SIMD_SCALAR);
      fail_unless (case_compare (&actual, &expected, seed));
      case_free (&expected);
      case_free (&actual);
    }
  }
}
GST_END_TEST;

/* Straight through the backend, as nothing else decides what a batch holds. */
GST_START_TEST (every_op_matches_in_a_batch)
{
  g_autoptr (GstSurfaceDevice) device = test_open_device ();
  GstSurfaceDeviceClass *klass = GST_SURFACE_DEVICE_GET_CLASS (device);
  GstSurfaceQueue *queue = gst_surface_lane_get_queue (
      gst_surface_lane_find (device, NULL), GST_SURFACE_ON_DEVICE);

  for (const SurfaceOp *const *op = surface_ops; *op; op++) {
    gpointer function = gst_surface_device_get_function (device, *op, NULL);
    guint n = klass->get_batch_limit (device, *op, function);
    GstSurfaceUse uses[SURFACE_MAX_BATCH][SURFACE_MAX_PLANES];
    CaseSurfaces surfaces[SURFACE_MAX_BATCH];
    const GstSurfaceCall *pointers[SURFACE_MAX_BATCH];
    GstSurfaceCall calls[SURFACE_MAX_BATCH];
    Case jobs[SURFACE_MAX_BATCH];
    GstSurfaceFence fence;

    fail_unless (n > 1);
    for (guint i = 0; i < n; i++) {
      jobs[i] = case_make (*op, i);
      case_surfaces_init (&surfaces[i], &jobs[i], device);
      calls[i] = (GstSurfaceCall){
        .params = jobs[i].params, jobs[i].width, jobs[i].height
      };
      pointers[i] = &calls[i];
      for (guint p = 0; p < (*op)->n_planes; p++)
        uses[i][p] = (GstSurfaceUse){ surfaces[i].launch.planes[p],
          GST_SURFACE_ACCESS_READWRITE };
      fail_unless (gst_surface_work_begin (
          queue, uses[i], (*op)->n_planes, calls[i].planes, NULL));
    }
    fail_unless (
        klass->launch (device, gst_surface_queue_get_handle (queue, NULL), *op,
            function, pointers, n, NULL) &&
        gst_surface_queue_submit (
            queue, GST_SURFACE_SUBMIT_PLAIN, &fence, NULL));

    for (guint i = 0; i < n; i++) {
      Case expected = case_make (*op, i);

      gst_surface_work_end (uses[i], (*op)->n_planes, &fence);
      case_surfaces_finish (&surfaces[i], &jobs[i]);
      case_run_on_cpu (&expected, SURFACE_SIMD_SCALAR);
      fail_unless (case_compare (&jobs[i], &expected, i));
      case_free (&expected);
      case_free (&jobs[i]);
    }
  }
}
GST_END_TEST;

/* As on a Mali. Oclgrind also sees bad accesses and missing barriers. */
GST_START_TEST (ops_run_in_small_work_groups)
{
  g_autofree gchar *log = test_run_again (
      "ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0 "
      "GST_DEBUG=surface:4 "
      "oclgrind --max-wgsize 128",
      "every_op_matches_its_scalar_form");

  fail_unless (strstr (log, "Oclgrind Simulator") != NULL, "%.3000s", log);
  fail_if (strstr (log, "Kernel:") || strstr (log, "OCLGRIND"), "%.3000s", log);
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST (every_op_matches_its_scalar_form),
  TEST_NEEDS (every_op_matches_in_a_batch, "on:opencl,cuda gpu-device"),
  TEST_NEEDS (ops_run_in_small_work_groups, "on:opencl program:oclgrind"),
};

TEST_MAIN (tests)
