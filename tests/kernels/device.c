/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Compares each backend's kernels with the scalar reference. */

#include "support/harness.h"
#include "surfaces.h"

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
  TEST_NEEDS (ops_run_in_small_work_groups, "on:opencl program:oclgrind"),
};

TEST_MAIN (tests)
