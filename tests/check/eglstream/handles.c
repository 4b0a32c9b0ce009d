/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The elements at both ends of a stream that the application made. The examples
 * cover other kinds of end. */

#include "ends.h"

#include <ext/eglstream/transport/gsteglstreamdriver.h>

#define driver gst_egl_stream_driver

typedef struct
{
  GstSurfaceDevice *device;
  EGLDisplay display;
  EGLStreamKHR stream;
  GstElement *consumer;
  Producer *producer;
} Pair;

static void
set_handles (Pair *pair, GstElement *element)
{
  g_object_set (
      element, "display", pair->display, "eglstream", pair->stream, NULL);
}

/* The sink starts first, although the driver wants the consumer first. */
static void
pair_open (
    Pair *pair, EGLint fifo_length, EGLint reuse, const gchar *properties)
{
  const EGLint attributes[] = { EGL_STREAM_FIFO_LENGTH_KHR, fifo_length,
    EGL_SUPPORT_REUSE_NV, reuse, EGL_NONE };
  GstElement *sink = element_new ("eglstreamsink %s", properties);

  pair->device = gst_surface_device_open (GST_SURFACE_BACKEND_CUDA, -1, NULL);
  pair->display = gst_egl_stream_driver_get_display (pair->device, NULL);
  fail_unless (pair->display != NULL);
  pair->stream = driver.CreateStreamKHR (pair->display, attributes);

  set_handles (pair, sink);
  pair->producer = producer_new_for (sink);
  producer_set_format (pair->producer, GST_VIDEO_FORMAT_NV12, 67, 42);

  pair->consumer = consumer_new_from ("eglstreamsrc name=src", TRUE);
  set_handles (pair, test_child (pair->consumer, "src"));
  gst_element_set_state (pair->consumer, GST_STATE_PLAYING);
}

static void
pair_close (Pair *pair)
{
  change_state_promptly (pair->consumer, GST_STATE_NULL);
  change_state_promptly (pair->producer->sink, GST_STATE_NULL);
  test_pipeline_free (pair->consumer);
  producer_free (pair->producer);
  driver.DestroyStreamKHR (pair->display, pair->stream);
  gst_object_unref (pair->device);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pair, pair_close)

/* Only pixels cross, so there is no offset to tell which frame it is. */
static gboolean
is_frame (Pair *pair, const TestPicture *picture, guint index)
{
  const GstVideoInfo *info = &pair->producer->info;
  g_autoptr (TestPicture) expected = test_picture_new_random (
      GST_VIDEO_INFO_FORMAT (info), info->width, info->height, index);

  return picture && picture->info.finfo == info->finfo &&
      picture->size == expected->size &&
      memcmp (picture->planes[0], expected->planes[0], expected->size) == 0;
}

static void
expect_frame (Pair *pair, guint index)
{
  g_autoptr (TestPicture) picture = test_pipeline_pull (pair->consumer, "out");

  fail_unless (is_frame (pair, picture, index), "frame %u is wrong", index);
}

GST_START_TEST (every_format_crosses_once_and_in_order_until_the_sink_stops)
{
  static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_NV12,
    GST_VIDEO_FORMAT_NV24, GST_VIDEO_FORMAT_GRAY8, GST_VIDEO_FORMAT_GRAY16_LE,
    GST_VIDEO_FORMAT_RGBA };

  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    g_auto (Pair) pair;

    pair_open (&pair, 2, f % 2, "");
    producer_set_format (pair.producer, formats[f], 67, 42);
    /* More frames than the stream has slots for. */
    producer_use_pool (pair.producer, 100, 0);
    for (guint i = 0; i < 150; i++) {
      producer_push (pair.producer, i);
      if (i > 0)
        expect_frame (&pair, i - 1);
    }
    producer_end (pair.producer);
    expect_frame (&pair, 149);
    assert_active_transport (test_child (pair.consumer, "src"), "eglstream");
    change_state_promptly (pair.producer->sink, GST_STATE_NULL);
    consumer_expect_eos (pair.consumer);
  }
}
GST_END_TEST;

GST_START_TEST (a_mailbox_at_either_level_ends_with_the_newest_frame)
{
  for (guint i = 0; i < 2; i++) {
    g_auto (Pair) pair;
    gboolean found = FALSE;

    pair_open (&pair, i == 0 ? 0 : 2, FALSE, i == 0 ? "" : "mode=mailbox");
    for (guint n = 0; n < 200; n++)
      producer_push (pair.producer, n);
    for (guint n = 0; n < 8 && !found; n++) {
      g_autoptr (TestPicture) picture = test_pipeline_pull (
          pair.consumer, "out");

      found = is_frame (&pair, picture, 199);
    }
    fail_unless (found);
  }
}
GST_END_TEST;

GST_START_TEST (a_consumer_that_leaves_does_not_end_the_producer)
{
  g_auto (Pair) pair;

  pair_open (&pair, 4, FALSE, "");
  producer_push (pair.producer, 0);
  expect_frame (&pair, 0);
  change_state_promptly (pair.consumer, GST_STATE_NULL);
  test_expect_message (
      pair.producer->sink, GST_MESSAGE_WARNING, "disconnected", NULL);
  for (guint i = 0; i < 20; i++)
    producer_push (pair.producer, i);

  fail_unless_equals_int (
      gst_element_set_state (pair.consumer, GST_STATE_PAUSED),
      GST_STATE_CHANGE_FAILURE);
  test_expect_message (pair.consumer, GST_MESSAGE_ERROR, "only once", NULL);
}
GST_END_TEST;

GST_START_TEST (a_new_size_is_refused)
{
  g_auto (Pair) pair;

  pair_open (&pair, 4, FALSE, "");
  producer_push (pair.producer, 0);
  expect_frame (&pair, 0);
  producer_set_format (pair.producer, GST_VIDEO_FORMAT_NV12, 64, 48);
  test_expect_message (pair.producer->sink, GST_MESSAGE_ERROR, "67x42", NULL);
}
GST_END_TEST;

GST_START_TEST (a_session_survives_the_end_of_a_gl_pipeline)
{
  g_autoptr (SocketPath) path = socket_path_new ();
  g_autoptr (Producer) producer = producer_new (path, "");
  g_autoptr (TestPipeline) consumer = consumer_new (path, "");

  for (guint i = 0; i < 3; i++) {
    g_autoptr (TestPipeline) gl = test_pipeline_new (
        "gltestsrc num-buffers=1 ! fakesink");

    producer_push (producer, i);
    consumer_expect (consumer, i);
    test_pipeline_run (gl);
  }
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST_NEEDS (
      every_format_crosses_once_and_in_order_until_the_sink_stops, "on:cuda"),
  TEST_NEEDS (a_mailbox_at_either_level_ends_with_the_newest_frame, "on:cuda"),
  TEST_NEEDS (a_consumer_that_leaves_does_not_end_the_producer, "on:cuda"),
  TEST_NEEDS (a_new_size_is_refused, "on:cuda"),
  TEST_NEEDS (
      a_session_survives_the_end_of_a_gl_pipeline, "on:cuda element:gltestsrc"),
};

TEST_MAIN (tests)
