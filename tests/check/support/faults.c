/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "faults.h"
#include "lazydevice.h"

#include <gst/app/app.h>

#define N_FRAMES 5

/* Every frame that can be mapped is right. Returns whether all arrived, with no
 * error. */
static gboolean
check_output (GstElement *pipeline, guint n_frames)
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
    if (error)
      return FALSE;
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
    g_atomic_int_add (
        (gint *) count, strstr (error->message, TEST_FAULT) != NULL);
  }
  return GST_BUS_PASS;
}

/* Returns whether operation @failing was reached. */
static gboolean
run_chain (
    GstSurfaceDevice *real, const gchar *chain, guint n_frames, guint failing)
{
  g_autoptr (TestFaultyDevice) device = test_faulty_device_new (real, failing);
  GstElement *pipeline = test_pipeline_new (
      "appsrc name=in ! %s ! appsink name=out sync=false async=false "
      "max-buffers=2",
      chain);
  GstAppSrc *src = GST_APP_SRC (test_child (pipeline, "in"));
  gsize baseline = get_counters ().live_bytes;
  gboolean complete;
  TestFault fault;
  gint faults = 0;

  gst_bus_set_sync_handler (
      GST_ELEMENT_BUS (pipeline), count_faults, &faults, NULL);
  test_faulty_device_offer (device, pipeline);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < n_frames; i++) {
    g_autoptr (TestPicture) frame = frame_new (37, 11, i);
    g_autoptr (GstCaps) caps = test_picture_caps (frame);

    gst_app_src_set_caps (src, caps);
    gst_app_src_push_buffer (src, test_picture_to_buffer (frame, NULL));
  }
  gst_app_src_end_of_stream (src);

  complete = check_output (pipeline, n_frames);
  test_pipeline_free (pipeline);

  fault = test_faulty_device_get_fault (device);
  fail_unless (
      fault == TEST_FAULT_FATAL ? g_atomic_int_get (&faults) > 0 : complete,
      "operation %u of '%s'", failing, chain);
  expect_released (baseline, device, 1);
  return fault != TEST_FAULT_NOT_REACHED;
}

static GstSurfaceDevice *
open_device (void)
{
  return test_backend_is ("cpu") ? test_lazy_device_new () :
                                   test_open_device ();
}

void
test_chain_without_faults (const gchar *chain)
{
  g_autoptr (GstSurfaceDevice) real = open_device ();

  run_chain (real, chain, 200, 0);
}

void
test_chain_with_each_fault (const gchar *chain)
{
  g_autoptr (GstSurfaceDevice) real = open_device ();
  guint failing = 1;

  while (run_chain (real, chain, N_FRAMES, failing))
    failing++;
  fail_unless (failing > 4 * N_FRAMES, "only %u operations", failing);
}

GstMessage *
test_expect_end_for_fault (GstElement *pipeline, TestFaultyDevice *device,
    guint failing, GstClockTime timeout)
{
  GstMessage *end = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), timeout, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  gboolean fatal = test_faulty_device_get_fault (device) == TEST_FAULT_FATAL;

  fail_unless (end && (GST_MESSAGE_TYPE (end) == GST_MESSAGE_ERROR) == fatal,
      "operation %u", failing);
  return end;
}
