/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Devices that are modest, or too old for our code. */

#include "support/frames.h"

#include <gmodule.h>

/* CUDA_ERROR_NO_BINARY_FOR_GPU and CUDA_ERROR_UNSUPPORTED_PTX_VERSION */
#define OLD_GPU "209"
#define OLD_DRIVER "222"

#define HIGH_BYTES "gray16convert backend=%s name=c ! " FULL_RANGE

/* The library finds the stand-in by its name once that is loaded. */
static const gchar *
needs_the_stand_in (void)
{
  if (g_strcmp0 (g_getenv ("CK_FORK"), "no") == 0)
    return "fork is off, and a process loads its driver only once";
  return g_file_test (OLD_DRIVER_FOLDER "/libcuda.so.1", G_FILE_TEST_EXISTS) ?
      NULL :
      "stand-in for an old CUDA driver was not built";
}

static void
load_old_driver (const gchar *result)
{
  g_setenv ("OLD_DRIVER_RESULT", result, TRUE);
  fail_unless (g_module_open (OLD_DRIVER_FOLDER "/libcuda.so.1", 0) != NULL);
}

GST_START_TEST (auto_passes_over_a_gpu_that_cannot_load_our_code)
{
  g_autoptr (GstHarness) h = NULL;
  g_autoptr (TestPicture) out = NULL;
  GstSurfaceBackend backend;

  load_old_driver (OLD_GPU);
  h = test_harness_new (HIGH_BYTES, "auto");
  push_frame (h, 64, 8, 0);
  out = test_harness_pull (h);
  assert_frame_is (out, 0);
  g_object_get (test_child (h->element, "c"), "active-backend", &backend, NULL);
  fail_if (backend == GST_SURFACE_BACKEND_CUDA);
}
GST_END_TEST;

GST_START_TEST (a_named_backend_says_at_once_that_its_driver_is_too_old)
{
  g_autoptr (TestPipeline) pipeline = NULL;

  load_old_driver (OLD_DRIVER);
  pipeline = test_pipeline_new ("appsrc ! " HIGH_BYTES " ! fakesink", "cuda");
  fail_unless_equals_int (gst_element_set_state (pipeline, GST_STATE_READY),
      GST_STATE_CHANGE_FAILURE);
  test_expect_message (pipeline, GST_MESSAGE_ERROR, "driver is too old", NULL);
}
GST_END_TEST;

GST_START_TEST (the_tool_outlives_a_driver_that_crashes)
{
  g_autofree gchar *path = g_strjoin (
      ":", OLD_DRIVER_FOLDER, g_getenv ("LD_LIBRARY_PATH"), NULL);
  g_autofree gchar *out = NULL;
  gint status;

  g_setenv ("LD_LIBRARY_PATH", path, TRUE);
  g_setenv ("OCL_ICD_VENDORS", OLD_DRIVER_FOLDER, TRUE);
  fail_unless (
      g_spawn_command_line_sync ("'" INFO_TOOL "'", &out, NULL, &status, NULL));
  fail_unless (status == 0 && strstr (out, "no   backend=cuda") &&
          strstr (out, "crashed on the kernel") &&
          strstr (out, "yes  backend=cpu"),
      "%s", out);
}
GST_END_TEST;

#define COPY_BY(x, y)                                                         \
  "surfacekernel language=opencl source=\"__kernel void process (__global "   \
  "const uchar *in, ulong i, int ip, "                                        \
  "__global uchar *out, ulong o, int op, surface_args args) { int x = " x     \
  ", y = " y "; "                                                             \
  "if (x < args.out[0].width && y < args.out[0].height) out[o + y * op + x] " \
  "= in[i + y * ip + x]; }\""

GST_START_TEST (kernels_copy_a_frame)
{
  g_autoptr (TestPicture) in = test_picture_new_random (
      GST_VIDEO_FORMAT_GRAY8, 70, 19, 1);
  static const gchar *const sighted[] = {
    COPY_BY ("get_global_id (0)", "get_group_id (1) * 8 + get_local_id (1)"),
    COPY_BY ("get_global_id (0)", "get_global_id (1); barrier (0)"),
    COPY_BY (
        "get_global_id (0)", "get_global_size (1) - 1 - get_global_id (1)"),
  };
  g_autoptr (GstHarness) blind = test_harness_new (
      "surfacekernel source=\"void pixel (image in, image out, int x, int y) { "
      "}\" ! " COPY_BY ("get_global_id (0) /* no local group */",
          "get_global_id (1), locality, grouped"));
  g_autoptr (TestPicture) out = test_harness_process (blind, in, NULL);

  test_assert_pictures_equal (out, in);
  if (g_getenv ("OCLGRIND_MAX_WGSIZE")) {
    for (guint i = 0; i < G_N_ELEMENTS (sighted); i++) {
      g_autoptr (GstHarness) h = test_harness_new ("%s", sighted[i]);

      fail_unless_equals_int (test_harness_push (h, in, NULL), GST_FLOW_ERROR);
      test_expect_message (
          h->element, GST_MESSAGE_ERROR, "32 by 8", "128", NULL);
    }
  } else {
    g_autoptr (GstHarness) h = test_harness_new ("%s", sighted[0]);
    g_autoptr (TestPicture) second = test_harness_process (h, in, NULL);

    test_assert_pictures_equal (second, in);
  }
}
GST_END_TEST;

GST_START_TEST (kernels_run_in_small_groups_unless_they_can_see_them)
{
  g_autofree gchar *log = test_run_again (
      "ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0 "
      "GST_DEBUG=surface:4 oclgrind --max-wgsize 128",
      "kernels_copy_a_frame");

  fail_unless (strstr (log, "Oclgrind Simulator") != NULL, "%.3000s", log);
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST_PROBED (auto_passes_over_a_gpu_that_cannot_load_our_code, "on:cpu",
      needs_the_stand_in),
  TEST_PROBED (a_named_backend_says_at_once_that_its_driver_is_too_old,
      "on:cpu", needs_the_stand_in),
  TEST_PROBED (
      the_tool_outlives_a_driver_that_crashes, "on:cpu", needs_the_stand_in),
  TEST_NEEDS (kernels_copy_a_frame, "on:opencl"),
  TEST_NEEDS (kernels_run_in_small_groups_unless_they_can_see_them,
      "on:opencl program:oclgrind"),
};

TEST_MAIN (tests)
