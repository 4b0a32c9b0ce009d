/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What survives real encoders, decoders and GL. */

#include "scenes.h"

#include <gst/app/gstappsrc.h>

#define N_FRAMES 3

/* The last of some copies of @scene, through @chain. */
static TestPicture *
send_through (const TestPicture *scene, const gchar *chain)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new (
      "appsrc name=in format=time ! %s ! appsink name=out sync=false", chain);
  GstAppSrc *src = GST_APP_SRC (test_child (pipeline, "in"));
  g_autoptr (GstCaps) caps = test_picture_caps (scene);
  TestPicture *last = NULL;

  gst_app_src_set_caps (src, caps);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < N_FRAMES; i++) {
    GstBuffer *buffer = test_picture_to_buffer (scene, NULL);

    GST_BUFFER_PTS (buffer) = i * GST_SECOND / 30;
    gst_app_src_push_buffer (src, buffer);
  }
  gst_app_src_end_of_stream (src);

  for (guint i = 0; i < N_FRAMES; i++) {
    g_clear_pointer (&last, test_picture_free);
    last = test_pipeline_pull (pipeline, "out");
    fail_unless (last != NULL);
  }
  return last;
}

/* Flat bars, compared in their middles, where a codec has no edge to blur. A
 * wrong range is off by 16 or more at the ends, and a wrong matrix by as much
 * in the strong colours. */
static void
assert_bars_survive_with (const gchar *settings, const gchar *chain)
{
  g_autoptr (TestPicture) scene = test_picture_new (
      GST_VIDEO_FORMAT_GRAY16_LE, 9 * 32, 64);
  g_autofree gchar *whole = g_strdup_printf (
      "gray16convert %s ! %s ! video/x-raw,format=RGBA", settings, chain);
  g_autoptr (TestPicture) expected = NULL;
  g_autoptr (TestPicture) out = NULL;

  for (guint i = 0; i < scene_count (scene); i++)
    scene_set (scene, i, (gint) (i % (9 * 32) / 32 * 65535 / 8));

  expected = convert_one (scene, settings, "format=RGBA");
  out = send_through (scene, whole);

  for (guint i = 0; i < 9 * 3; i++) {
    gint got = (gint) test_picture_get (out, i % 3, i / 3 * 32 + 16, 32),
         wanted = (gint) test_picture_get (
             expected, i % 3, i / 3 * 32 + 16, 32);

    fail_unless (ABS (got - wanted) <= 5,
        "%s: bar %u has %d, not %d, in channel %u", whole, i / 3, got, wanted,
        i % 3);
  }
}

static void
assert_bars_survive (const gchar *chain)
{
  assert_bars_survive_with ("", chain);
  assert_bars_survive_with ("colormap=turbo", chain);
}

GST_START_TEST (levels_and_colours_survive_h264)
{
  /* The caps are replaced, so that only the bitstream's own tags count. */
#define H264                                                                  \
  "x264enc pass=quant quantizer=10 ! video/x-h264,stream-format=byte-stream " \
  "! capssetter replace=true caps=video/x-h264,stream-format=byte-stream ! "  \
  "h264parse ! avdec_h264 ! videoconvert"
  assert_bars_survive (H264);
  assert_bars_survive ("video/x-raw,colorimetry=1:3:5:1 ! " H264);
}
GST_END_TEST;

GST_START_TEST (levels_and_colours_survive_jpeg)
{
  assert_bars_survive (
      "video/x-raw,format=I420,colorimetry=1:4:0:0 ! jpegenc quality=98 ! "
      "capssetter replace=true caps=image/jpeg ! jpegdec ! videoconvert");
}
GST_END_TEST;

#define THROUGH_GL                                                          \
  "glupload ! glcolorconvert ! video/x-raw(memory:GLMemory),format=RGBA ! " \
  "gldownload"

static void
choose_headless_gl (void)
{
  g_setenv ("GST_GL_PLATFORM", "egl", FALSE);
  g_setenv ("GST_GL_WINDOW", "egl-device", FALSE);
}

static const gchar *
probe_gl (void)
{
  g_autoptr (TestPipeline) pipeline = NULL;

  choose_headless_gl ();
  pipeline = gst_object_ref_sink (
      gst_parse_launch ("videotestsrc ! " THROUGH_GL " ! fakesink", NULL));
  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  return gst_element_get_state (pipeline, NULL, NULL, 60 * GST_SECOND) ==
          GST_STATE_CHANGE_SUCCESS ?
      NULL :
      "gl is missing: no headless context";
}

/* One pipeline in each process: the end of a GL display terminates EGL for any
 * that starts meanwhile. */
GST_START_TEST (levels_survive_glcolorconvert)
{
  choose_headless_gl ();
  assert_bars_survive_with ("", THROUGH_GL);
}
GST_END_TEST;

GST_START_TEST (colours_survive_glcolorconvert)
{
  choose_headless_gl ();
  assert_bars_survive_with ("colormap=turbo", THROUGH_GL);
}
GST_END_TEST;

GST_START_TEST (pack_and_a_lossless_encoder_return_every_bit)
{
  g_autoptr (TestPicture) scene = test_picture_new_random (
      GST_VIDEO_FORMAT_GRAY16_LE, 322, 242, 1);
  g_autoptr (TestPicture) h264 = send_through (scene,
      "gray16convert mode=pack ! x264enc pass=quant quantizer=0 ! avdec_h264 ! "
      "gray16unpack");
  g_autoptr (TestPicture) ffv1 = send_through (scene,
      "gray16convert mode=pack ! avenc_ffv1 ! matroskamux ! matroskademux ! "
      "avdec_ffv1 ! gray16unpack");

  test_assert_pictures_equal (h264, scene);
  test_assert_pictures_equal (ffv1, scene);
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST_NEEDS (levels_and_colours_survive_h264,
      "element:x264enc element:avdec_h264 element:h264parse"),
  TEST_NEEDS (
      levels_and_colours_survive_jpeg, "element:jpegenc element:capssetter"),
  TEST_PROBED (
      levels_survive_glcolorconvert, "element:glcolorconvert", probe_gl),
  TEST_PROBED (
      colours_survive_glcolorconvert, "element:glcolorconvert", probe_gl),
  TEST_NEEDS (pack_and_a_lossless_encoder_return_every_bit,
      "element:x264enc element:avdec_h264 element:matroskamux"),
};

TEST_MAIN (tests)
