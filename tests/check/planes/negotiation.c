/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The formats, ranges, fields and flags of planesplit and planemerge. */

#include "support/harness.h"

#define SOURCE "videotestsrc num-buffers=2 pattern=red"
#define SINK " ! appsink name=out sync=false"
#define SPLIT_AND_MERGE                                                \
  "planesplit name=s s.src_y ! m.sink_y s.src_u ! m.sink_u s.src_v ! " \
  "m.sink_v planemerge name=m"

GST_START_TEST (the_pads_in_use_decide_the_format)
{
  static const struct
  {
    const gchar *chain, *format;
    gint width;
  } cases[] = {
    { "video/x-raw,format=I420 ! videoconvert ! planesplit name=s s.src_uv",
        "GRAY16_LE", 160 },
    { "planesplit name=s s.src_y ! queue ! video/x-raw,format=GRAY8", "GRAY8",
        320 },
    { "planesplit name=s s.src_v ! video/x-raw,format=GRAY16_LE,width=9",
        "GRAY16_LE", 9 },
    { "planesplit name=s s.src_y ! queue ! video/x-raw,width=64 ! fakesink "
      "async=false "
      "s.src_uv ! video/x-raw,width=64",
        "GRAY16_LE", 64 },
    { "planesplit name=s s.src_y ! queue ! videoscale ! video/x-raw,width=64 ! "
      "fakesink async=false s.src_uv",
        "GRAY16_LE", 160 },
    { SPLIT_AND_MERGE " ! video/x-raw,format=NV16", "NV16", 320 },
    { "planemerge ! video/x-raw,format=NV12", "NV12", 320 },
    { "planemerge ! video/x-raw,format=P010_10LE", "P010_10LE", 320 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestPipeline) pipeline = test_pipeline_new (
        SOURCE " ! %s" SINK, cases[i].chain);
    g_autoptr (TestPicture) out = NULL;

    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    out = test_pipeline_pull (pipeline, "out");
    fail_unless_equals_string (
        GST_VIDEO_INFO_NAME (&out->info), cases[i].format);
    fail_unless_equals_int (out->info.width, cases[i].width);
  }
}
GST_END_TEST;

GST_START_TEST (luma_goes_into_an_eight_bit_encoder)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new (
      SOURCE " ! planesplit name=s s.src_y ! jpegenc ! jpegdec" SINK);
  g_autoptr (TestPicture) out = NULL;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  out = test_pipeline_pull (pipeline, "out");
  /* Red in BT.601: 16 + 219 * 0.299. */
  fail_unless (ABS ((gint) test_picture_get (out, 0, 5, 5) - 81) <= 1);
}
GST_END_TEST;

GST_START_TEST (a_branch_that_refuses_its_plane_is_named)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new (
      SOURCE " ! video/x-raw,format=P010_10LE ! planesplit name=s s.src_y ! "
             "video/x-raw,format=GRAY8" SINK);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  test_expect_message (pipeline, GST_MESSAGE_ERROR, "src_y", "P010_10LE", NULL);
}
GST_END_TEST;

static TestPicture *
merge_grey (GstHarness *h, GstVideoColorRange range)
{
  g_autoptr (TestPicture) grey = test_picture_new (
      GST_VIDEO_FORMAT_GRAY8, 16, 16);

  grey->info.colorimetry.range = range;
  test_picture_fill (grey, 0, 16);
  return test_harness_process (h, grey, NULL);
}

#define MERGE_LUMA "identity ! m.sink_y planemerge name=m"

GST_START_TEST (the_range_of_grey_is_kept)
{
  g_autoptr (GstHarness) h = test_harness_new (
      MERGE_LUMA " ! videoconvert ! capsfilter caps=video/x-raw,format=RGBA");
  g_autoptr (TestPicture) full = merge_grey (h, GST_VIDEO_COLOR_RANGE_0_255);
  g_autoptr (TestPicture) limited = merge_grey (
      h, GST_VIDEO_COLOR_RANGE_16_235);

  fail_unless (ABS ((gint) test_picture_get (full, 1, 0, 0) - 16) <= 2);
  fail_unless (test_picture_get (limited, 1, 0, 0) <= 2);
}
GST_END_TEST;

GST_START_TEST (a_peer_that_names_another_range_gets_a_warning)
{
  g_autoptr (GstHarness) h = test_harness_new (
      MERGE_LUMA " ! capsfilter caps=video/x-raw,colorimetry=bt709");
  g_autoptr (TestPicture) out = merge_grey (h, GST_VIDEO_COLOR_RANGE_0_255);

  test_assert_component_is (out, 0, 16);
  test_expect_message (h->element, GST_MESSAGE_WARNING, "range", NULL);
}
GST_END_TEST;

GST_START_TEST (what_luma_leaves_unsaid_gets_its_usual_value)
{
  g_autoptr (GstHarness) h = test_harness_new (MERGE_LUMA);
  g_autoptr (GstBuffer) out = NULL;
  g_autoptr (GstCaps) caps = NULL;
  GstVideoInfo info;

  gst_harness_set_sink_caps_str (h,
      "video/x-raw,pixel-aspect-ratio=[1/100,100/1],"
      "interlace-mode={interleaved,progressive}");
  gst_harness_set_src_caps_str (
      h, "video/x-raw,format=GRAY8,width=16,height=16,framerate=30/1");
  out = gst_harness_push_and_pull (h, gst_harness_create_buffer (h, 16 * 16));
  caps = gst_pad_get_current_caps (h->sinkpad);
  fail_unless (gst_video_info_from_caps (&info, caps));
  fail_unless_equals_int (info.par_d, info.par_n);
  fail_if (GST_VIDEO_INFO_IS_INTERLACED (&info));
}
GST_END_TEST;

/* Tightly packed, a field is a picture of half the height. */
GST_START_TEST (alternate_fields_come_back_with_their_flags)
{
  g_autoptr (GstHarness) h = test_harness_new (SPLIT_AND_MERGE);

  gst_harness_set_src_caps_str (h,
      "video/x-raw(format:Interlaced),format=NV12,width=64,height=48,"
      "framerate=30/1,interlace-mode=alternate");
  for (guint i = 0; i < 4; i++) {
    GstVideoBufferFlags flag = i % 2 ? GST_VIDEO_BUFFER_FLAG_BOTTOM_FIELD :
                                       GST_VIDEO_BUFFER_FLAG_TOP_FIELD;
    g_autoptr (TestPicture) field = test_picture_new_random (
        GST_VIDEO_FORMAT_NV12, 64, 24, i);
    GstBuffer *in = gst_buffer_new_memdup (field->planes[0], field->size);
    g_autoptr (GstBuffer) out = NULL;
    g_autoptr (GstCaps) caps = NULL;

    GST_BUFFER_FLAG_SET (in, flag);
    fail_unless_equals_int (gst_harness_push (h, in), GST_FLOW_OK);
    out = gst_harness_pull (h);
    caps = gst_pad_get_current_caps (h->sinkpad);
    fail_unless (gst_caps_features_contains (
        gst_caps_get_features (caps, 0), GST_CAPS_FEATURE_FORMAT_INTERLACED));
    fail_unless_equals_int (gst_buffer_get_size (out), field->size);
    fail_if (gst_buffer_memcmp (out, 0, field->planes[0], field->size));
    fail_unless_equals_int (
        GST_BUFFER_FLAGS (out) & GST_VIDEO_BUFFER_FLAG_TOP_FIELD, flag);
  }
}
GST_END_TEST;

/* Neutral chroma is a grey plane, and black luma is no blank frame. */
GST_START_TEST (the_gap_flag_is_cleared)
{
  for (guint merges = 0; merges < 2; merges++) {
    g_autoptr (GstHarness) h = test_harness_new (
        merges ? MERGE_LUMA : "planesplit name=s s.src_u ! identity");
    g_autoptr (TestPicture) picture = test_picture_new (
        merges ? GST_VIDEO_FORMAT_GRAY8 : GST_VIDEO_FORMAT_NV12, 16, 16);
    GstBuffer *in = test_picture_to_buffer (picture, NULL);
    g_autoptr (GstBuffer) out = NULL;

    GST_BUFFER_FLAG_SET (in, GST_BUFFER_FLAG_GAP);
    test_harness_set_caps_for (h, picture);
    out = gst_harness_push_and_pull (h, in);
    fail_if (GST_BUFFER_FLAG_IS_SET (out, GST_BUFFER_FLAG_GAP));
  }
}
GST_END_TEST;

GST_START_TEST (a_shut_branch_does_not_stop_a_change_of_size)
{
  g_autoptr (GstHarness) h = test_harness_new (
      "planesplit name=s s.src_y ! m.sink_y s.src_uv ! valve name=v ! "
      "m.sink_uv planemerge name=m");

  for (guint i = 0; i < 3; i++) {
    g_autoptr (TestPicture) in = test_picture_new_random (
        GST_VIDEO_FORMAT_NV12, i ? 32 : 16, 16, i);
    g_autoptr (TestPicture) out = NULL;

    g_object_set (test_child (h->element, "v"), "drop", i == 1, NULL);
    out = test_harness_process (h, in, NULL);
    for (guint c = 1; i == 1 && c < 3; c++)
      test_picture_fill (in, c, 128);
    test_assert_pictures_equal (out, in);
  }
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST_NEEDS (the_pads_in_use_decide_the_format,
      "element:videoconvert element:videoscale"),
  TEST_NEEDS (luma_goes_into_an_eight_bit_encoder, "element:jpegenc"),
  TEST (a_branch_that_refuses_its_plane_is_named),
  TEST_NEEDS (the_range_of_grey_is_kept, "element:videoconvert"),
  TEST (a_peer_that_names_another_range_gets_a_warning),
  TEST (what_luma_leaves_unsaid_gets_its_usual_value),
  TEST (alternate_fields_come_back_with_their_flags),
  TEST (the_gap_flag_is_cleared),
  TEST (a_shut_branch_does_not_stop_a_change_of_size),
};

TEST_MAIN (tests)
