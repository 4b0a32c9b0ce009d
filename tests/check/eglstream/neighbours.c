/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The two elements beside stock elements, clocks and small pools. */

#include "ends.h"

#include <gst/surface/memory/gstsurfacesamples.h>

#define SMALL "video/x-raw,format=GRAY8,width=64,height=48"

static void
count_frame (GstElement *sink, GstBuffer *buffer, GstPad *pad, gint *count)
{
  g_atomic_int_inc (count);
}

/* A source that fetched a frame only when the sink had shown the last would get
 * the first and the last. A busy machine may lose some at the producer. */
GST_START_TEST (a_mailbox_keeps_its_rate_while_a_sink_waits_out_the_latency)
{
  g_autoptr (SocketPath) path = socket_path_new ();
  gint count = 0;
  g_autoptr (Producer) producer = producer_new (path, "mode=mailbox");
  g_autoptr (TestPipeline) consumer = test_pipeline_new (
      "eglstreamsrc name=src socket-path=%s ! fakesink name=out sync=true "
      "async=false processing-deadline=1000000000 signal-handoffs=true",
      path);

  g_signal_connect (test_child (consumer, "out"), "handoff",
      G_CALLBACK (count_frame), &count);
  gst_element_set_state (consumer, GST_STATE_PLAYING);
  consumer_wait_until_connected (consumer);
  for (guint i = 0; i < 20; i++) {
    producer_push (producer, i);
    g_usleep (FRAME_TIME / GST_USECOND);
  }
  producer_end (producer);
  test_pipeline_run (consumer);
  fail_unless (g_atomic_int_get (&count) > 5, "only %d frames came", count);
}
GST_END_TEST;

/* Its allocation query handler raises a critical if there are no caps. */
GST_START_TEST (fakevideosink_takes_frames_without_complaint)
{
  g_autoptr (SocketPath) path = socket_path_new ();
  g_autoptr (TestPipeline) producer = test_pipeline_new (
      "videotestsrc num-buffers=3 ! " SMALL
      " ! eglstreamsink socket-path=%s sync=false",
      path);
  g_autoptr (TestPipeline) consumer = test_pipeline_new (
      "eglstreamsrc socket-path=%s ! fakevideosink sync=false", path);

  gst_element_set_state (producer, GST_STATE_PLAYING);
  test_pipeline_run (consumer);
}
GST_END_TEST;

GST_START_TEST (what_the_samples_mean_crosses_the_socket)
{
  g_autoptr (SocketPath) path = socket_path_new ();
  g_autoptr (TestPipeline) producer = test_pipeline_new (
      "videotestsrc num-buffers=1 ! "
      "video/x-raw,format=GRAY16_LE,sample-bits=14,"
      "sample-invalid=0,sample-scale=0.015625,sample-unit=\"°C\" ! "
      "eglstreamsink socket-path=%s sync=false",
      path);
  g_autoptr (TestPipeline) consumer = consumer_new (path, "");
  g_autoptr (GstSample) sample = NULL;
  GstSurfaceSamples samples;

  gst_element_set_state (producer, GST_STATE_PLAYING);
  sample = consumer_pull (consumer);
  fail_unless (gst_surface_samples_from_structure (&samples,
      gst_caps_get_structure (gst_sample_get_caps (sample), 0), NULL));
  fail_unless (
      samples.bits == 14 && samples.invalid == 0 && samples.scale == 0.015625);
  fail_unless_equals_string (samples.unit, "°C");
}
GST_END_TEST;

GST_START_TEST (the_sink_asks_for_the_frames_that_it_holds)
{
  static const struct
  {
    const gchar *properties;
    guint min;
  } cases[] = { { "", 5 }, { "fifo-length=9", 10 }, { "mode=mailbox", 2 },
    { "mode=mailbox enable-last-sample=true", 3 } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (SocketPath) path = socket_path_new ();
    g_autoptr (Producer) producer = producer_new (path, cases[i].properties);
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (producer->h->srcpad);
    g_autoptr (GstQuery) query = gst_query_new_allocation (caps, FALSE);
    guint min;

    fail_unless (gst_pad_peer_query (producer->h->srcpad, query));
    gst_query_parse_nth_allocation_pool (query, 0, NULL, NULL, &min, NULL);
    fail_unless_equals_int (min, cases[i].min);
  }
}
GST_END_TEST;

/* Like v4l2src, this asks the pool for a video meta, but not for alignment. */
GST_START_TEST (a_camera_with_a_fixed_stride_can_use_the_sinks_pool)
{
  static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_GRAY16_LE,
    GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_NV24 };
  g_autoptr (SocketPath) path = socket_path_new ();
  g_autoptr (Producer) producer = producer_new (path, "");
  g_autoptr (TestPipeline) consumer = consumer_new (path, "");

  producer->has_fixed_stride = TRUE;
  for (guint i = 0; i < 2 * G_N_ELEMENTS (formats); i++) {
    GstBuffer *buffer;

    producer_set_format (producer, formats[i / 2], i % 2 ? 128 : 80, 61);
    producer_use_pool (producer, 0, 0);
    buffer = producer_make (producer, i);
    for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (&producer->info); p++) {
      const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

      fail_unless_equals_int (meta->stride[p], producer->info.stride[p]);
      fail_unless_equals_int (meta->offset[p], producer->info.offset[p]);
    }
    fail_unless_equals_int (
        gst_harness_push (producer->h, buffer), GST_FLOW_OK);
    consumer_expect (consumer, i);
  }
}
GST_END_TEST;

GST_START_TEST (consumers_never_get_the_last_buffer_of_a_camera)
{
  GstBufferPoolAcquireParams at_once = {
    .flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT
  };
  g_autoptr (SocketPath) path = socket_path_new ();
  g_autoptr (GPtrArray) held = sample_array_new ();
  g_autoptr (Producer) producer = producer_new (path, "");
  g_autoptr (TestPipeline) consumer = consumer_new (path, "");
  g_autoptr (GstBuffer) kept_upstream = NULL;

  producer_use_pool (producer, 2, 2);
  kept_upstream = producer_make (producer, 100);
  for (guint i = 0; i < 5; i++) {
    g_autoptr (GstBuffer) next = NULL;

    producer_push (producer, i);
    g_ptr_array_add (held, consumer_pull (consumer));
    fail_unless_equals_int (check_frame (held->pdata[i]), i);
    fail_unless_equals_int (
        gst_buffer_pool_acquire_buffer (producer->pool, &next, &at_once),
        GST_FLOW_OK);
  }
}
GST_END_TEST;

GST_START_TEST (gaps_before_the_first_frame_preroll_the_sink)
{
  g_autoptr (SocketPath) path = socket_path_new ();
  g_autoptr (TestPipeline) producer = test_pipeline_new (
      "videotestsrc ! " SMALL " ! valve name=valve drop=true "
      "drop-mode=transform-to-gap ! eglstreamsink socket-path=%s",
      path);
  g_autoptr (TestPipeline) consumer = consumer_new (path, "");

  gst_element_set_state (producer, GST_STATE_PLAYING);
  fail_unless_equals_int (
      gst_element_get_state (producer, NULL, NULL, PATIENCE),
      GST_STATE_CHANGE_SUCCESS);
  g_object_set (test_child (producer, "valve"), "drop", FALSE, NULL);
  gst_sample_unref (consumer_pull (consumer));
}
GST_END_TEST;

GST_START_TEST (a_frame_that_a_consumer_may_write_to_is_no_longer_a_gap)
{
  g_autoptr (SocketPath) path = socket_path_new ();
  g_autoptr (Producer) producer = producer_new (path, "allow-writes=true");
  g_autoptr (TestPipeline) consumer = consumer_new (path, "");

  producer_collect_returns (producer);
  for (guint i = 0; i < 2; i++) {
    g_autoptr (GstBuffer) back = NULL;
    GstBuffer *buffer;

    if (i == 1)
      producer_use_pool (producer, 0, 0);
    buffer = producer_make (producer, i);
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_GAP);
    fail_unless_equals_int (
        gst_harness_push (producer->h, buffer), GST_FLOW_OK);
    consumer_expect (consumer, i);
    back = producer_pop_returned (producer);
    fail_if (GST_BUFFER_FLAG_IS_SET (back, GST_BUFFER_FLAG_GAP));
  }
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST_NEEDS (a_mailbox_keeps_its_rate_while_a_sink_waits_out_the_latency,
      "on:cpu,cuda"),
  TEST_NEEDS (fakevideosink_takes_frames_without_complaint,
      "element:videotestsrc element:fakevideosink"),
  TEST (what_the_samples_mean_crosses_the_socket),
  TEST (the_sink_asks_for_the_frames_that_it_holds),
  TEST (a_camera_with_a_fixed_stride_can_use_the_sinks_pool),
  TEST (consumers_never_get_the_last_buffer_of_a_camera),
  TEST_NEEDS (
      gaps_before_the_first_frame_preroll_the_sink, "element:videotestsrc"),
  TEST (a_frame_that_a_consumer_may_write_to_is_no_longer_a_gap),
};

TEST_MAIN (tests)
