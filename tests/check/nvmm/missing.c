/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* memory:NVMM on a machine without NVIDIA's library. */

#include "support/frames.h"

#include <gmodule.h>

#define NVMM "video/x-raw(memory:NVMM)"

static const gchar *
probe_absence (void)
{
  return g_module_open ("libnvbufsurface.so.1.0.0", G_MODULE_BIND_LOCAL) ?
      "libnvbufsurface is installed" :
      NULL;
}

GST_START_TEST (output_names_the_missing_library)
{
  g_autoptr (TestPicture) frame = frame_new (64, 16, 0);
  g_autoptr (GstHarness) h = test_harness_new (
      "gray16convert ! capsfilter caps=\"" NVMM ",format=NV24\"");

  fail_if (test_harness_push (h, frame, NULL) == GST_FLOW_OK);
  test_expect_message (h->element, GST_MESSAGE_ERROR, "memory:NVMM",
      "libnvbufsurface.so.1.0.0", "JetPack", NULL);
}
GST_END_TEST;

GST_START_TEST (input_names_the_missing_library)
{
  g_autoptr (GstHarness) h = test_harness_new ("surfaceupload");

  gst_harness_set_src_caps_str (h, NVMM ",format=NV12,width=64,height=16");
  fail_if (
      gst_harness_push (h, gst_harness_create_buffer (h, 64)) == GST_FLOW_OK);
  test_expect_message (
      h->element, GST_MESSAGE_ERROR, "libnvbufsurface.so.1.0.0", NULL);
}
GST_END_TEST;

GST_START_TEST (a_peer_that_also_takes_plain_memory_gets_that)
{
  g_autoptr (GstHarness) h = test_harness_new (
      "gray16convert ! capsfilter caps=\"" NVMM
      ",format=NV24; video/x-raw,format=NV24,colorimetry=1:3:5:1\"");
  g_autoptr (TestPicture) out = NULL;

  push_frame (h, 64, 16, 3);
  out = test_harness_pull (h);
  assert_frame_is (out, 3);
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST_PROBED (output_names_the_missing_library, "on:cpu", probe_absence),
  TEST_PROBED (input_names_the_missing_library, "on:cpu", probe_absence),
  TEST_PROBED (
      a_peer_that_also_takes_plain_memory_gets_that, "on:cpu", probe_absence),
};

TEST_MAIN (tests)
