/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The GStreamer side of the examples. */

#include "common.h"

#include <gst/app/app.h>
#include <gst/video/video.h>

static GstBusSyncReply
report (GstBus *bus, GstMessage *message, gpointer data)
{
  g_autoptr (GError) error = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error (message, &error, NULL);
    g_printerr ("%s\n", error->message);
  }
  return GST_BUS_PASS;
}

static GstElement *
start (const char *description, EGLDisplay display, EGLStreamKHR stream)
{
  g_autoptr (GstElement) element = NULL;
  GstElement *pipeline;

  gst_init (NULL, NULL);
  pipeline = gst_parse_launch_full (
      description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, NULL);
  REQUIRE (pipeline);
  gst_bus_set_sync_handler (GST_ELEMENT_BUS (pipeline), report, NULL, NULL);

  element = gst_bin_get_by_name (GST_BIN (pipeline), "egl");
  g_object_set (element, "display", display, "eglstream", stream, NULL);
  REQUIRE (gst_element_set_state (pipeline, GST_STATE_PLAYING) !=
      GST_STATE_CHANGE_FAILURE);
  return pipeline;
}

static int
get_row_bytes (const GstVideoFrame *frame, int plane)
{
  return GST_VIDEO_FRAME_COMP_WIDTH (frame, plane) *
      GST_VIDEO_FRAME_COMP_PSTRIDE (frame, plane);
}

static uint8_t *
get_row (const GstVideoFrame *frame, int plane, int y)
{
  return (uint8_t *) GST_VIDEO_FRAME_PLANE_DATA (frame, plane) +
      y * GST_VIDEO_FRAME_PLANE_STRIDE (frame, plane);
}

static GstBuffer *
draw (GstVideoInfo *info, int index)
{
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, info->size, NULL);
  GstVideoFrame frame;

  REQUIRE (gst_video_frame_map (&frame, info, buffer, GST_MAP_WRITE));
  for (int plane = 0; plane < (int) GST_VIDEO_INFO_N_PLANES (info); plane++) {
    for (int y = 0; y < GST_VIDEO_FRAME_COMP_HEIGHT (&frame, plane); y++) {
      for (int x = 0; x < get_row_bytes (&frame, plane); x++)
        get_row (&frame, plane, y)[x] = pattern (index, plane, x, y);
    }
  }
  gst_video_frame_unmap (&frame);
  return buffer;
}

GstElement *
start_sink (EGLDisplay display, EGLStreamKHR stream, const char *caps_text)
{
  GstElement *pipeline = start (
      "appsrc name=app ! eglstreamsink name=egl", display, stream);
  g_autoptr (GstElement) app = gst_bin_get_by_name (GST_BIN (pipeline), "app");
  g_autoptr (GstCaps) caps = gst_caps_from_string (caps_text);
  GstVideoInfo info;

  gst_caps_set_simple (caps, "width", G_TYPE_INT, WIDTH, "height", G_TYPE_INT,
      HEIGHT, "framerate", GST_TYPE_FRACTION, 0, 1, NULL);
  REQUIRE (gst_video_info_from_caps (&info, caps));
  gst_app_src_set_caps (GST_APP_SRC (app), caps);
  for (int i = 0; i < N_FRAMES; i++)
    gst_app_src_push_buffer (GST_APP_SRC (app), draw (&info, i));
  gst_app_src_end_of_stream (GST_APP_SRC (app));
  return pipeline;
}

GstElement *
start_source (EGLDisplay display, EGLStreamKHR stream)
{
  return start (
      "eglstreamsrc name=egl ! appsink name=app sync=false", display, stream);
}

void
check_next_frame (
    GstElement *pipeline, const char *format, PatternFunc expected, int index)
{
  g_autoptr (GstElement) app = gst_bin_get_by_name (GST_BIN (pipeline), "app");
  g_autoptr (GstSample) sample = gst_app_sink_try_pull_sample (
      GST_APP_SINK (app), 10 * GST_SECOND);
  GstVideoFrame frame;
  GstVideoInfo info;

  REQUIRE (sample);
  REQUIRE (gst_video_info_from_caps (&info, gst_sample_get_caps (sample)));
  REQUIRE (g_str_equal (GST_VIDEO_INFO_NAME (&info), format));
  REQUIRE (info.width == WIDTH && info.height == HEIGHT);

  REQUIRE (gst_video_frame_map (
      &frame, &info, gst_sample_get_buffer (sample), GST_MAP_READ));
  for (int plane = 0; plane < (int) GST_VIDEO_INFO_N_PLANES (&info); plane++) {
    for (int y = 0; y < GST_VIDEO_FRAME_COMP_HEIGHT (&frame, plane); y++) {
      for (int x = 0; x < get_row_bytes (&frame, plane); x++)
        require_close (get_row (&frame, plane, y)[x],
            expected (index, plane, x, y), 0, index, x, y);
    }
  }
  gst_video_frame_unmap (&frame);
}

void
finish (GstElement *pipeline)
{
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), 10 * GST_SECOND,
      GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

  REQUIRE (message && GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_object_unref (pipeline);
}
