/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "support/harness.h"

#include <gst/app/app.h>

#define FRAME (GST_SECOND / 30)

#define BY_UV                                                             \
  "planesplit name=s s.src_y ! m.sink_y s.src_uv ! m.sink_uv planemerge " \
  "name=m"
#define BY_U_AND_V                                                           \
  "planesplit name=s s.src_y ! queue ! m.sink_y s.src_u ! queue ! m.sink_u " \
  "s.src_v ! queue ! m.sink_v planemerge name=m"

static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_NV12,
  GST_VIDEO_FORMAT_NV21, GST_VIDEO_FORMAT_NV16, GST_VIDEO_FORMAT_NV24,
  GST_VIDEO_FORMAT_I420, GST_VIDEO_FORMAT_Y444, GST_VIDEO_FORMAT_P010_10LE };

GST_START_TEST (split_then_merge_returns_every_byte_and_the_description)
{
  static const guint sizes[][2] = { { 64, 48 }, { 321, 241 }, { 1, 1 } };

  for (guint variant = 0; variant < 4; variant++) {
    gboolean by_uv = variant & 1;
    g_autoptr (GstHarness) h = test_harness_new ("%s%s",
        variant & 2 ? "surfaceupload ! " : "", by_uv ? BY_UV : BY_U_AND_V);

    for (guint i = 0; i < 3 * (by_uv ? 4 : G_N_ELEMENTS (formats)); i++) {
      g_autoptr (TestPicture) in = test_picture_new_random (
          formats[i / 3], sizes[i % 3][0], sizes[i % 3][1], i);
      g_autoptr (TestPicture) out = NULL;

      gst_video_colorimetry_from_string (&in->info.colorimetry, "1:4:0:0");
      in->info.chroma_site = GST_VIDEO_CHROMA_SITE_COSITED;
      out = test_harness_process (h, in, NULL);
      test_assert_pictures_equal (out, in);
      fail_unless (gst_video_colorimetry_is_equal (
          &out->info.colorimetry, &in->info.colorimetry));
      fail_unless_equals_int (
          out->info.chroma_site, GST_VIDEO_CHROMA_SITE_COSITED);
    }
  }
}
GST_END_TEST;

GST_START_TEST (downstream_may_ask_for_the_planes_in_another_arrangement)
{
  g_autoptr (TestPicture) in = test_picture_new_random (
      GST_VIDEO_FORMAT_NV21, 67, 41, 1);
  g_autoptr (GstHarness) h = test_harness_new (
      BY_UV " ! capsfilter caps=\"video/x-raw,format={Y444,I420}\"");
  g_autoptr (TestPicture) out = test_harness_process (h, in, NULL);

  fail_unless_equals_string (GST_VIDEO_INFO_NAME (&out->info), "I420");
  for (guint c = 0; c < 3; c++) {
    g_autoptr (TestPicture) actual = test_picture_extract (out, c);
    g_autoptr (TestPicture) expected = test_picture_extract (in, c);

    test_assert_pictures_equal (actual, expected);
  }
}
GST_END_TEST;

GST_START_TEST (a_real_photo_comes_back_whole)
{
  g_autofree gchar *path = test_sample_path ("chelsea_451x299.nv12");
  g_autoptr (TestPicture) in = test_picture_new_from_file (
      path, GST_VIDEO_FORMAT_NV12, 451, 299, 0);
  g_autoptr (GstHarness) h = test_harness_new (BY_U_AND_V);
  g_autoptr (TestPicture) out = test_harness_process (
      h, in, &(TestPacking){ .tight = TRUE, .no_meta = TRUE });

  test_assert_pictures_equal (out, in);
}
GST_END_TEST;

/* A plane of one value from the appsrc called @name. */
static void
send (GstElement *pipeline, const gchar *name, GstVideoFormat format,
    guint width, guint height, guint value, GstClockTime time)
{
  g_autoptr (TestPicture) plane = test_picture_new (format, width, height);
  g_autoptr (GstCaps) caps = test_picture_caps (plane);
  GstAppSrc *src = GST_APP_SRC (test_child (pipeline, name));
  GstBuffer *buffer;

  test_picture_fill (plane, 0, value);
  buffer = test_picture_to_buffer (plane, NULL);
  GST_BUFFER_PTS (buffer) = time;
  GST_BUFFER_DURATION (buffer) = FRAME;
  gst_app_src_set_caps (src, caps);
  gst_app_src_push_buffer (src, buffer);
}

static void
expect_frame (
    GstElement *pipeline, const gchar *format, guint y, guint u, guint v)
{
  g_autoptr (TestPicture) out = test_pipeline_pull (pipeline, "out");

  fail_unless (out != NULL);
  fail_unless_equals_string (GST_VIDEO_INFO_NAME (&out->info), format);
  test_assert_component_is (out, 0, y);
  test_assert_component_is (out, 1, u);
  test_assert_component_is (out, 2, v);
}

static GstElement *
start_merge (
    const gchar *chroma_pad, const gchar *source_settings, const gchar *tail)
{
  GstElement *pipeline = test_pipeline_new (
      "planemerge name=m %s ! appsink name=out sync=false appsrc name=y "
      "format=time %s ! m.sink_y appsrc name=c format=time %s ! m.sink_%s",
      tail, source_settings, source_settings, chroma_pad);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  return pipeline;
}

GST_START_TEST (without_a_description_the_format_follows_the_sizes)
{
  static const struct
  {
    const gchar *pad, *tail;
    guint width, height;
    const gchar *format;
  } cases[] = {
    { "uv", "", 17, 9, "NV12" },
    { "uv", "", 17, 17, "NV16" },
    { "uv", "", 33, 17, "NV24" },
    { "uv", "! video/x-raw,format=I420", 17, 9, "I420" },
    { "uv", "! video/x-raw,format=NV21", 17, 9, "NV21" },
    { "v", "", 17, 9, "I420" },
    { "v", "", 33, 17, "Y444" },
    { "v", "! video/x-raw,format=NV12", 17, 9, "NV12" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestPipeline) pipeline = start_merge (
        cases[i].pad, "", cases[i].tail);
    gboolean both = g_str_equal (cases[i].pad, "uv");

    send (pipeline, "y", GST_VIDEO_FORMAT_GRAY8, 33, 17, 50, 0);
    send (pipeline, "c",
        both ? GST_VIDEO_FORMAT_GRAY16_LE : GST_VIDEO_FORMAT_GRAY8,
        cases[i].width, cases[i].height, both ? 70 << 8 | 60 : 70, 0);
    expect_frame (pipeline, cases[i].format, 50, both ? 60 : 128, 70);
  }
}
GST_END_TEST;

GST_START_TEST (chroma_that_is_not_linked_is_neutral)
{
  for (guint deep = 0; deep < 2; deep++) {
    g_autoptr (TestPipeline) pipeline = test_pipeline_new (
        "appsrc name=y format=time ! m.sink_y planemerge name=m ! appsink "
        "name=out sync=false");
    g_autoptr (GstPad) loose G_GNUC_UNUSED = deep ?
        gst_element_request_pad_simple (test_child (pipeline, "m"), "sink_u") :
        NULL;

    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    for (guint i = 0; i < 3; i++) {
      send (pipeline, "y",
          deep ? GST_VIDEO_FORMAT_GRAY16_LE : GST_VIDEO_FORMAT_GRAY8, 33, 17,
          i << (deep ? 6 : 0), i * FRAME);
      expect_frame (pipeline, deep ? "P010_10LE" : "NV12", i, deep ? 512 : 128,
          deep ? 512 : 128);
    }
  }
}
GST_END_TEST;

GST_START_TEST (sizes_that_do_not_fit_are_named)
{
  g_autoptr (TestPipeline) pipeline = start_merge ("u", "", "");

  send (pipeline, "y", GST_VIDEO_FORMAT_GRAY8, 64, 48, 0, 0);
  send (pipeline, "c", GST_VIDEO_FORMAT_GRAY8, 30, 24, 0, 0);
  test_expect_message (
      pipeline, GST_MESSAGE_ERROR, "sink_y is 64x48", "sink_u is 30x24", NULL);
}
GST_END_TEST;

GST_START_TEST (frames_follow_lumas_timestamps)
{
  /* None yet; its own; repeated; the newest of two; repeated after the end. */
  static const guint expected[] = { 128, 1, 1, 3, 3 };
  g_autoptr (TestPipeline) pipeline = start_merge ("u", "", "");

  send (pipeline, "c", GST_VIDEO_FORMAT_GRAY8, 8, 8, 1, 2 * FRAME);
  send (pipeline, "c", GST_VIDEO_FORMAT_GRAY8, 8, 8, 2, 5 * FRAME);
  send (pipeline, "c", GST_VIDEO_FORMAT_GRAY8, 8, 8, 3, 6 * FRAME + 1000);
  gst_app_src_end_of_stream (GST_APP_SRC (test_child (pipeline, "c")));
  for (guint i = 0; i < G_N_ELEMENTS (expected); i++) {
    send (pipeline, "y", GST_VIDEO_FORMAT_GRAY8, 16, 16, i, 2 * i * FRAME);
    expect_frame (pipeline, "I420", i, expected[i], 128);
  }
  gst_app_src_end_of_stream (GST_APP_SRC (test_child (pipeline, "y")));
  fail_if (test_pipeline_pull (pipeline, "out"));
}
GST_END_TEST;

GST_START_TEST (live_luma_goes_on_when_chroma_stalls)
{
  g_autoptr (TestPipeline) pipeline = start_merge (
      "u", "is-live=true min-latency=0", "latency=1000000000");

  send (pipeline, "c", GST_VIDEO_FORMAT_GRAY8, 8, 8, 77, 0);
  for (guint i = 0; i < 5; i++) {
    send (pipeline, "y", GST_VIDEO_FORMAT_GRAY8, 16, 16, i, i * FRAME);
    expect_frame (pipeline, "I420", i, 77, 128);
  }
}
GST_END_TEST;

static GstPadProbeReturn
count_seeks (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  *(guint *) count += GST_EVENT_TYPE (info->data) == GST_EVENT_SEEK;
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (a_seek_passes_once_and_planes_stay_together)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new (
      "videotestsrc name=in horizontal-speed=3 ! "
      "video/x-raw,format=NV12,width=64,height=48,framerate=10/1 ! " BY_U_AND_V
      " ! appsink name=out sync=false max-buffers=1");
  g_autoptr (TestPipeline) plain = test_pipeline_new (
      "videotestsrc horizontal-speed=3 ! "
      "video/x-raw,format=NV12,width=64,height=48,framerate=10/1 ! appsink "
      "name=out sync=false max-buffers=1");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (
      test_child (pipeline, "in"), "src");
  GstElement *both[] = { pipeline, plain };
  TestPicture *pictures[2];
  guint seeks = 0;

  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, count_seeks, &seeks, NULL);
  for (guint i = 0; i < 2; i++) {
    g_autoptr (GstSample) sample = NULL;

    gst_element_set_state (both[i], GST_STATE_PAUSED);
    gst_element_get_state (both[i], NULL, NULL, GST_CLOCK_TIME_NONE);
    fail_unless (gst_element_seek_simple (
        both[i], GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 5 * GST_SECOND));
    gst_element_set_state (both[i], GST_STATE_PLAYING);
    sample = gst_app_sink_pull_sample (
        GST_APP_SINK (test_child (both[i], "out")));
    fail_unless_equals_uint64 (
        GST_BUFFER_PTS (gst_sample_get_buffer (sample)), 5 * GST_SECOND);
    fail_unless_equals_uint64 (
        gst_sample_get_segment (sample)->start, 5 * GST_SECOND);
    pictures[i] = test_picture_new_from_buffer (
        gst_sample_get_buffer (sample), gst_sample_get_caps (sample));
  }

  /* The bottom of the pattern is noise. */
  fail_unless_equals_int (seeks, 1);
  fail_unless (
      memcmp (pictures[0]->planes[0], pictures[1]->planes[0], 64 * 24) == 0 &&
      memcmp (pictures[0]->planes[1], pictures[1]->planes[1], 64 * 12) == 0);
  test_picture_free (pictures[0]);
  test_picture_free (pictures[1]);
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST (split_then_merge_returns_every_byte_and_the_description),
  TEST (downstream_may_ask_for_the_planes_in_another_arrangement),
  TEST_NEEDS (a_real_photo_comes_back_whole, "samples"),
  TEST (without_a_description_the_format_follows_the_sizes),
  TEST (chroma_that_is_not_linked_is_neutral),
  TEST (sizes_that_do_not_fit_are_named),
  TEST (frames_follow_lumas_timestamps),
  TEST (live_luma_goes_on_when_chroma_stalls),
  TEST (a_seek_passes_once_and_planes_stay_together),
};

TEST_MAIN (tests)
