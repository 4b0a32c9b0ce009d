/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Whole pipelines on a device that is as late as it can be, and that fails. */

#include "frames.h"
#include "support/lazydevice.h"

#include <gst/app/app.h>

#define N_FRAMES 5

static const gchar *const chains[] = {
  "gray16convert backend=auto post-messages=true ! " FULL_RANGE,
  "surfaceupload backend=auto ! gray16convert mode=pack ! queue ! gray16unpack "
  "! gray16convert ! " FULL_RANGE,
  "tee name=t t. ! queue ! gray16convert backend=auto mode=equalize "
  "colormap=iron ! fakesink async=false t. ! queue ! gray16convert "
  "! " FULL_RANGE,
  "gray16convert backend=auto ! " FULL_RANGE
  " ! planesplit name=s s.src_y ! m.sink_y s.src_u ! m.sink_u s.src_v ! "
  "m.sink_v planemerge name=m",
};

/* Every frame that can be mapped is right. Returns whether all arrived. */
static gboolean
check_output (GstElement *pipeline, guint n_frames, gboolean *saw_error)
{
  GstAppSink *sink = GST_APP_SINK (test_child (pipeline, "out"));
  guint index = 0;

  for (guint waited = 0; waited < 6000; waited++) {
    g_autoptr (GstSample) sample = gst_app_sink_try_pull_sample (
        sink, 10 * GST_MSECOND);
    g_autoptr (GstMessage) error = NULL;
    g_autoptr (TestPicture) out = NULL;
    GstMapInfo map;

    if (sample &&
        gst_buffer_map (gst_sample_get_buffer (sample), &map, GST_MAP_READ)) {
      out = test_picture_new_from_buffer (
          gst_sample_get_buffer (sample), gst_sample_get_caps (sample));
      gst_buffer_unmap (gst_sample_get_buffer (sample), &map);
      assert_frame_is (out, index++);
      continue;
    }

    if (sample || gst_bus_have_pending (GST_ELEMENT_BUS (pipeline)))
      error = gst_bus_pop_filtered (
          GST_ELEMENT_BUS (pipeline), GST_MESSAGE_ERROR);
    if (error) {
      gst_bus_post (GST_ELEMENT_BUS (pipeline), g_steal_pointer (&error));
      *saw_error = TRUE;
      return FALSE;
    }
    fail_if (sample, "a map failed without an error on the bus");
    if (gst_app_sink_is_eos (sink))
      return index == n_frames;
  }
  fail ("the pipeline hangs");
  return FALSE;
}

static GstBusSyncReply
count_faults (GstBus *bus, GstMessage *message, gpointer count)
{
  g_autoptr (GError) error = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error (message, &error, NULL);
    g_atomic_int_add ((gint *) count,
        strstr (error->message, TEST_LAZY_DEVICE_FAULT) != NULL);
  }
  return GST_BUS_PASS;
}

/* Returns whether operation @failing was reached. */
static gboolean
run_chain (const gchar *chain, guint n_frames, guint failing)
{
  g_autoptr (TestLazyDevice) device = test_lazy_device_new (failing);
  GstElement *pipeline = test_pipeline_new (
      "appsrc name=in ! %s ! appsink name=out sync=false max-buffers=2", chain);
  GstAppSrc *src = GST_APP_SRC (test_child (pipeline, "in"));
  gsize baseline = get_counters ().live_bytes;
  gboolean complete, saw_error = FALSE, failed;
  gint faults = 0;

  gst_bus_set_sync_handler (
      GST_ELEMENT_BUS (pipeline), count_faults, &faults, NULL);
  test_lazy_device_offer (device, pipeline);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < n_frames; i++) {
    g_autoptr (TestPicture) frame = frame_new (37, 11, i);
    g_autoptr (GstCaps) caps = test_picture_caps (frame);

    gst_app_src_set_caps (src, caps);
    gst_app_src_push_buffer (src, test_picture_to_buffer (frame, NULL));
  }
  gst_app_src_end_of_stream (src);

  complete = check_output (pipeline, n_frames, &saw_error);
  test_pipeline_free (pipeline);

  failed = test_lazy_device_has_failed (device);
  fail_unless (failed ? faults > 0 : complete && !saw_error,
      "operation %u of '%s'", failing, chain);
  expect_released (baseline, device, 1);
  return failed;
}

GST_START_TEST (frames_are_right_however_late_the_device_is)
{
  for (guint i = 0; i < G_N_ELEMENTS (chains); i++)
    run_chain (chains[i], 200, 0);
}
GST_END_TEST;

GST_START_TEST (each_operation_fails_in_turn_with_an_error_and_no_leak)
{
  for (guint i = 0; i < G_N_ELEMENTS (chains); i++) {
    guint failing = 1;

    while (run_chain (chains[i], N_FRAMES, failing))
      failing++;
    fail_unless (failing > 4 * N_FRAMES, "only %u operations", failing);
  }
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST_NEEDS (frames_are_right_however_late_the_device_is, "on:cpu"),
  TEST_NEEDS (each_operation_fails_in_turn_with_an_error_and_no_leak, "on:cpu"),
};

TEST_MAIN (tests)
