/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Capture from Linux's vivid driver, in the virtual machine of
 * tools/check-vivid. It has a single-planar camera and a multi-planar one, and
 * these tests unplug one of them. The driver's own read() says what the pixels
 * should be. */

#include "support/frames.h"
#include "support/lazydevice.h"

#include <fcntl.h>
#include <gst/app/gstappsink.h>
#include <gst/base/gstbasesrc.h>
#include <gst/surface/element/gstsurfacebinding.h>
#include <gst/surface/memory/gstsurfacememory.h>
#include <gst/surface/memory/gstsurfacesamples.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define WIDTH 320
#define HEIGHT 180
#define PERIOD (GST_SECOND / 30)
#define MODE "video/x-raw,width=320,height=180,framerate=30/1"
#define SINK \
  "appsink name=out sync=false max-buffers=1 enable-last-sample=false"
#define PATIENCE (20 * GST_SECOND)

static const gchar *const cameras[] = { "/dev/video0", "/dev/video1" };

static void
set_control (const gchar *camera, const gchar *name, gint value)
{
  const int fd = open (camera, O_RDWR);
  struct v4l2_queryctrl control = { V4L2_CTRL_FLAG_NEXT_CTRL };

  while (ioctl (fd, VIDIOC_QUERYCTRL, &control) == 0 &&
      !g_str_equal (control.name, name))
    control.id |= V4L2_CTRL_FLAG_NEXT_CTRL;
  fail_unless (ioctl (fd, VIDIOC_S_CTRL,
                   &(struct v4l2_control){ control.id, value }) == 0,
      "%s", name);
  close (fd);
}

/* A still frame in @fourcc, from a camera that nothing else is using. */
static TestPicture *
read_reference (const gchar *camera, guint32 fourcc)
{
  TestPicture *picture = test_picture_new (fourcc == V4L2_PIX_FMT_Y16_BE ?
          GST_VIDEO_FORMAT_GRAY16_BE :
          GST_VIDEO_FORMAT_GRAY16_LE,
      WIDTH, HEIGHT);
  struct v4l2_format format = { camera == cameras[0] ?
        V4L2_BUF_TYPE_VIDEO_CAPTURE :
        V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE,
    .fmt.pix = { WIDTH, HEIGHT, fourcc } };
  struct v4l2_streamparm stream = { format.type,
    .parm.capture.timeperframe = { 1, 30 } };
  int fd;

  set_control (camera, "OSD Text Mode", 2);
  fd = open (camera, O_RDWR);
  fail_unless (ioctl (fd, VIDIOC_S_FMT, &format) == 0 &&
      format.fmt.pix.pixelformat == fourcc);
  fail_unless (ioctl (fd, VIDIOC_S_PARM, &stream) == 0);
  fail_unless_equals_int (
      read (fd, picture->planes[0], picture->size), picture->size);
  close (fd);
  fail_if (test_picture_get (picture, 0, 0, 0) ==
      test_picture_get (picture, 0, WIDTH - 1, 0));
  return picture;
}

static GstElement *
play (const gchar *camera, const gchar *settings, const gchar *rest)
{
  GstElement *pipeline = test_pipeline_new (
      "gray16v4l2src name=src device=%s %s ! " MODE " ! %s", camera, settings,
      rest);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  return pipeline;
}

static GstSample *
pull (GstElement *pipeline)
{
  GstSample *sample = gst_app_sink_try_pull_sample (
      GST_APP_SINK (test_child (pipeline, "out")), PATIENCE);

  if (!sample)
    test_expect_no_message (pipeline, GST_MESSAGE_ERROR);
  fail_unless (sample != NULL);
  return sample;
}

static GstBuffer *
pull_buffer (GstElement *pipeline)
{
  g_autoptr (GstSample) sample = pull (pipeline);

  return gst_buffer_ref (gst_sample_get_buffer (sample));
}

static void
assert_shows (GstSample *sample, const TestPicture *expected)
{
  g_autoptr (TestPicture) picture = test_picture_new_from_buffer (
      gst_sample_get_buffer (sample), gst_sample_get_caps (sample));

  test_assert_pictures_equal (picture, expected);
}

static void
assert_high_bytes (GstElement *pipeline, const TestPicture *scene, guint shift)
{
  g_autoptr (TestPicture) out = test_pipeline_pull (pipeline, "out");

  for (guint i = 0; i < WIDTH * HEIGHT; i++) {
    if (out->planes[0][i] != ((guint16 *) scene->planes[0])[i] >> shift)
      fail ("pixel %u is %u", i, out->planes[0][i]);
  }
}

GST_START_TEST (frames_arrive_exact_and_with_their_depth)
{
  static const struct
  {
    guint32 fourcc;
    const gchar *settings;
    gint bits;
  } cases[] = {
    { V4L2_PIX_FMT_Y16, "", 16 },
    { V4L2_PIX_FMT_Y16_BE, "pixel-format=Y16-BE io-mode=userptr", 16 },
    { V4L2_PIX_FMT_Y12, "pixel-format=Y12 pitch-align=256", 12 },
    { V4L2_PIX_FMT_Y10, "pixel-format=\"Y10 \" io-mode=userptr pitch-align=256",
        10 },
    { V4L2_PIX_FMT_SRGGB10, "pixel-format=RG10", 10 },
  };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestPicture) expected = read_reference (
        cameras[i % 2], cases[i / 2].fourcc);
    g_autoptr (TestPipeline) pipeline = play (
        cameras[i % 2], cases[i / 2].settings, SINK);
    g_autoptr (GstSample) sample = pull (pipeline);
    GstSurfaceSamples samples;

    assert_shows (sample, expected);
    gst_surface_samples_from_structure (&samples,
        gst_caps_get_structure (gst_sample_get_caps (sample), 0), NULL);
    fail_unless_equals_int (samples.bits, cases[i / 2].bits);
  }
}
GST_END_TEST;

static GstPadProbeReturn
note_surface (GstPad *pad, GstPadProbeInfo *info, gpointer device)
{
  GstSurface *surface = gst_surface_memory_peek (
      gst_buffer_peek_memory (info->data, 0), NULL);

  fail_unless (surface && gst_surface_get_device (surface) == device);
  fail_unless_equals_int (
      gst_buffer_get_video_meta (info->data)->stride[0], 768);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (frames_are_captured_where_a_device_reads_them)
{
  for (guint i = 0; i < 2; i++) {
    g_autoptr (TestPicture) scene = read_reference (
        cameras[i], V4L2_PIX_FMT_Y12);
    g_autoptr (GstSurfaceDevice) device = test_lazy_device_new ();
    g_autoptr (GstContext) context = gst_surface_device_context_new (device);
    g_autoptr (TestPipeline) pipeline = test_pipeline_new (
        "gray16v4l2src name=src backend=auto device=%s pixel-format=Y12 "
        "pitch-align=256 ! " MODE
        " ! gray16import ! gray16convert ! video/x-raw,format=GRAY8 ! " SINK,
        cameras[i]);

    gst_pad_add_probe (GST_BASE_SRC_PAD (test_child (pipeline, "src")),
        GST_PAD_PROBE_TYPE_BUFFER, note_surface, device, NULL);
    gst_element_set_context (pipeline, context);
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    for (guint n = 0; n < 8; n++)
      assert_high_bytes (pipeline, scene, 4);
  }
}
GST_END_TEST;

/* While nothing is pulled, two frames wait in the pipeline and the next in the
 * driver, which then loses some.
 */
GST_START_TEST (timestamps_are_the_drivers_and_lost_frames_are_flagged)
{
  for (guint i = 0; i < 2; i++) {
    g_autoptr (TestPipeline) pipeline = play (cameras[i], "", SINK);
    g_autoptr (GstBuffer) last = pull_buffer (pipeline);
    g_autoptr (GstMessage) qos = NULL;
    g_autoptr (GstClock) clock = gst_element_get_clock (pipeline);
    GstClockTime woken;
    guint n_gaps = 0;

    fail_unless (GST_BUFFER_IS_DISCONT (last));
    g_usleep (G_USEC_PER_SEC);
    woken = gst_clock_get_time (clock) - gst_element_get_base_time (pipeline);
    for (guint n = 0; n < 10; n++) {
      g_autoptr (GstBuffer) next = pull_buffer (pipeline);
      const gint64 step =
          (gint64) (GST_BUFFER_OFFSET (next) - GST_BUFFER_OFFSET (last));

      fail_unless (step > 0 && GST_BUFFER_PTS (next) > GST_BUFFER_PTS (last));
      fail_unless (n > 2 || GST_BUFFER_PTS (next) < woken);
      fail_unless (GST_BUFFER_PTS (next) < gst_clock_get_time (clock) -
              gst_element_get_base_time (pipeline) + 2 * PERIOD);
      fail_unless_equals_uint64 (GST_BUFFER_DURATION (next), PERIOD);
      fail_unless_equals_int (GST_BUFFER_IS_DISCONT (next), step > 1);
      n_gaps += step > 1;
      gst_buffer_replace (&last, next);
    }
    qos = gst_bus_pop_filtered (GST_ELEMENT_BUS (pipeline), GST_MESSAGE_QOS);
    fail_unless (n_gaps > 0 && qos != NULL);
  }
}
GST_END_TEST;

GST_START_TEST (a_damaged_frame_is_flagged)
{
  g_autoptr (TestPipeline) pipeline = play (
      cameras[0], "", "gray16import shift=1 ! " SINK);
  g_autoptr (GstBuffer) buffer = pull_buffer (pipeline);

  fail_if (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_CORRUPTED));
  set_control (cameras[0], "Inject V4L2_BUF_FLAG_ERROR", 1);
  for (guint n = 0; !GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_CORRUPTED);
       n++) {
    fail_unless (n < 30);
    gst_buffer_unref (buffer);
    buffer = pull_buffer (pipeline);
  }
  test_expect_message (pipeline, GST_MESSAGE_WARNING, "damaged", NULL);
}
GST_END_TEST;

/* More frames are kept than the driver has, and they outlive the pipeline. */
GST_START_TEST (capture_goes_on_after_a_flush_a_pause_and_a_restart)
{
  for (guint i = 0; i < 4; i++) {
    g_autoptr (TestPicture) expected = read_reference (
        cameras[i % 2], V4L2_PIX_FMT_Y16);
    g_autoptr (GPtrArray) kept = g_ptr_array_new_with_free_func (
        (GDestroyNotify) gst_sample_unref);
    GstElement *pipeline = play (cameras[i % 2],
        i < 2 ? "io-mode=mmap" : "io-mode=userptr", SINK " async=false");
    GstElement *src = test_child (pipeline, "src");
    GstClockTime last = 0;

    for (guint n = 0; n < 12; n++) {
      g_autoptr (GstSample) sample = pull (pipeline);

      fail_unless (GST_BUFFER_PTS (gst_sample_get_buffer (sample)) >= last,
          "frame %u goes back in time", n);
      last = GST_BUFFER_PTS (gst_sample_get_buffer (sample));
      g_ptr_array_add (kept, gst_sample_copy (sample));
      g_clear_pointer (&sample, gst_sample_unref);
      if (n == 1) {
        fail_unless (
            gst_element_send_event (src, gst_event_new_flush_start ()));
        fail_unless (
            gst_element_send_event (src, gst_event_new_flush_stop (FALSE)));
      } else if (n == 3 || n == 9) {
        gst_element_set_state (
            pipeline, n == 3 ? GST_STATE_PAUSED : GST_STATE_READY);
        g_usleep (6 * PERIOD / GST_USECOND);
        gst_element_set_state (pipeline, GST_STATE_PLAYING);
        last = n == 3 ? last : 0;
      }
    }
    test_pipeline_free (pipeline);
    for (guint n = 0; n < kept->len; n++)
      assert_shows (kept->pdata[n], expected);
  }
}
GST_END_TEST;

GST_START_TEST (the_size_changes_while_playing)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new (
      "gray16v4l2src device=%s ! capsfilter name=size caps=" MODE " ! " SINK,
      cameras[0]);
  gint width = WIDTH;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  gst_sample_unref (pull (pipeline));
  gst_util_set_object_arg (
      G_OBJECT (test_child (pipeline, "size")), "caps-change-mode", "delayed");
  gst_util_set_object_arg (G_OBJECT (test_child (pipeline, "size")), "caps",
      "video/x-raw,width=640,height=360");
  for (guint n = 0; width != 640; n++) {
    g_autoptr (TestPicture) picture = test_pipeline_pull (pipeline, "out");

    width = picture->info.width;
    fail_unless (n < 10);
  }
}
GST_END_TEST;

/* Each mode has its own process: after rw, v4l2src keeps the camera busy
 * whatever follows it. dmabuf-import fails with videoconvert too. */
GST_START_TEST (stock_v4l2src_feeds_the_converter)
{
  static const gchar *const modes[] = { "rw", "mmap", "userptr", "dmabuf" };

  for (guint i = 0; i < 2; i++) {
    g_autoptr (TestPicture) scene = read_reference (
        cameras[i % 2], V4L2_PIX_FMT_Y16);
    g_autoptr (TestPipeline) pipeline = test_pipeline_new (
        "v4l2src device=%s io-mode=%s ! " MODE
        ",format=GRAY16_LE ! gray16convert ! video/x-raw,format=GRAY8 ! " SINK,
        cameras[i % 2], modes[__i__]);

    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    assert_high_bytes (pipeline, scene, 8);
    assert_high_bytes (pipeline, scene, 8);
  }
}
GST_END_TEST;

GST_START_TEST (each_refusal_lists_what_there_is)
{
  static const gchar *const cases[][4] = {
    { "/dev/video9", "", "/dev/video0 (vivid", "/dev/video1 (vivid" },
    { "/dev/video0", "pixel-format=Z16", "does not have the format Z16",
        "Y10, Y12, Y16, Y16-BE" },
    { "/dev/video0", "pixel-format=YUYV", "use v4l2src", "Y12" },
    { "/dev/video0", "! video/x-raw,width=321 ! videoscale", "320x180 at",
        "640x360 at" },
    { "/dev/video1", "", "is busy", "Y12" },
  };
  g_autoptr (TestPipeline) first = play (cameras[1], "", SINK " drop=true");

  gst_sample_unref (pull (first));
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestPipeline) pipeline = play (cases[i][0], cases[i][1], SINK);

    test_expect_message (
        pipeline, GST_MESSAGE_ERROR, cases[i][2], cases[i][3], NULL);
  }

  set_control (cameras[1], "Disconnect", 1);
  test_expect_message (first, GST_MESSAGE_ERROR, "unplugged", "Y12", NULL);
}
GST_END_TEST;

static const gchar *
probe_machine (void)
{
  return g_getenv ("SURFACE_VIVID") ?
      NULL :
      "vivid is there only under tools/check-vivid";
}

#define IN_MACHINE(test) TEST_PROBED (test, "on:cpu", probe_machine)
#define STOCK(mode, index)                                                \
  {                                                                       \
    "stock_v4l2src_feeds_the_converter_by_" #mode,                        \
        stock_v4l2src_feeds_the_converter, "on:cpu", probe_machine, index \
  }

static const TestEntry tests[] = {
  IN_MACHINE (frames_arrive_exact_and_with_their_depth),
  IN_MACHINE (frames_are_captured_where_a_device_reads_them),
  IN_MACHINE (timestamps_are_the_drivers_and_lost_frames_are_flagged),
  IN_MACHINE (a_damaged_frame_is_flagged),
  IN_MACHINE (capture_goes_on_after_a_flush_a_pause_and_a_restart),
  IN_MACHINE (the_size_changes_while_playing),
  STOCK (rw, 0),
  STOCK (mmap, 1),
  STOCK (userptr, 2),
  STOCK (dmabuf, 3),
  IN_MACHINE (each_refusal_lists_what_there_is),
};

TEST_MAIN (tests)
