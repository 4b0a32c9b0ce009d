/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A camera SDK's buffers, with their own pitch, go through gray16convert with
 * no copy of ours, and come back as NV24.
 *
 *   cc camera-buffers.c \
 *       $(pkg-config --cflags --libs gstreamer-app-1.0 gstreamer-video-1.0)
 */

#include <gst/app/app.h>
#include <gst/video/video.h>
#include <stdio.h>

#define WIDTH 641
#define HEIGHT 481
#define PITCH 1536
#define N_FRAMES 30

/* A 12-bit sensor. */
static guint
scene (guint x, guint y, guint frame)
{
  return (x * 5 + y * 3 + frame * 64) % 4096;
}

/* Stands in for the SDK; g_free() stands in for giving the buffer back to it.
 */
static guint8 *
camera_grab (guint frame)
{
  guint8 *data = g_malloc0 ((gsize) PITCH * HEIGHT);

  for (guint y = 0; y < HEIGHT; y++) {
    for (guint x = 0; x < WIDTH; x++)
      GST_WRITE_UINT16_LE (data + y * PITCH + 2 * x, scene (x, y, frame));
  }
  return data;
}

static void
send_frame (GstAppSrc *src, guint frame)
{
  guint8 *data = camera_grab (frame);
  GstBuffer *buffer = gst_buffer_new_wrapped_full (GST_MEMORY_FLAG_READONLY,
      data, (gsize) PITCH * HEIGHT, 0, (gsize) PITCH * HEIGHT, data, g_free);

  /* This is how the pitch travels. */
  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE,
      GST_VIDEO_FORMAT_GRAY16_LE, WIDTH, HEIGHT, 1,
      (gsize[GST_VIDEO_MAX_PLANES]){ 0 },
      (gint[GST_VIDEO_MAX_PLANES]){ PITCH });
  GST_BUFFER_PTS (buffer) = frame * GST_SECOND / 30;
  gst_app_src_push_buffer (src, buffer);
}

static gboolean
receive_frame (GstAppSink *sink, guint frame)
{
  g_autoptr (GstSample) sample = gst_app_sink_try_pull_sample (
      sink, 60 * GST_SECOND);
  gboolean right = TRUE;
  GstVideoFrame mapped;
  GstVideoInfo info;

  /* An ordinary map gives the pixels, wherever they were computed. */
  if (!sample ||
      !gst_video_info_from_caps (&info, gst_sample_get_caps (sample)) ||
      !gst_video_frame_map (
          &mapped, &info, gst_sample_get_buffer (sample), GST_MAP_READ))
    return FALSE;

  for (guint y = 0; y < HEIGHT; y++) {
    const guint8 *row = (const guint8 *) GST_VIDEO_FRAME_PLANE_DATA (
                            &mapped, 0) +
        y * GST_VIDEO_FRAME_PLANE_STRIDE (&mapped, 0);

    for (guint x = 0; x < WIDTH; x++)
      right &= row[x] == scene (x, y, frame) >> 4;
  }
  gst_video_frame_unmap (&mapped);
  return right;
}

int
main (int argc, char **argv)
{
  g_autoptr (GstElement) pipeline = NULL;
  g_autoptr (GstElement) src = NULL;
  g_autoptr (GstElement) sink = NULL;
  g_autoptr (GError) error = NULL;
  guint frame;

  gst_init (&argc, &argv);
  pipeline = gst_parse_launch (
      "appsrc name=in format=time "
      "caps=video/x-raw,format=GRAY16_LE,width=641,height=481,framerate=30/1 ! "
      "gray16convert bit-depth=12 ! "
      "video/x-raw,format=NV24,colorimetry=1:3:5:1 ! appsink name=out "
      "sync=false",
      &error);
  if (error) {
    fprintf (stderr, "%s\n", error->message);
    return 1;
  }

  src = gst_bin_get_by_name (GST_BIN (pipeline), "in");
  sink = gst_bin_get_by_name (GST_BIN (pipeline), "out");
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (frame = 0; frame < N_FRAMES; frame++) {
    send_frame (GST_APP_SRC (src), frame);
    if (!receive_frame (GST_APP_SINK (sink), frame))
      break;
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);

  printf ("%u of %d frames are right\n", frame, N_FRAMES);
  return frame != N_FRAMES;
}
