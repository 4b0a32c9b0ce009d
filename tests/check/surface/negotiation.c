/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What every filter inherits: caps, allocation, gaps and fields. */

#include "support/frames.h"

#include <gst/app/app.h>

#define PROBLEMS (GST_MESSAGE_WARNING | GST_MESSAGE_ERROR)
#define SIZE "width=64,height=48,framerate=30/1"
#define GRAY16 "video/x-raw,format=GRAY16_LE," SIZE

GST_START_TEST (what_the_input_leaves_unsaid_is_not_relabelled)
{
  static const gchar *const chains[] = {
    "videoconvert ! capsfilter caps=video/x-raw,colorimetry=bt709",
    "videoscale ! capsfilter caps=video/x-raw,height=48,pixel-aspect-ratio=2/1",
  };
  g_autoptr (TestPicture) in = test_picture_new_random (
      GST_VIDEO_FORMAT_Y444, 64, 48, 1);

  for (guint i = 0; i < G_N_ELEMENTS (chains); i++) {
    g_autoptr (GstHarness) h = test_harness_new (
        "surfaceupload name=u ! %s", chains[i]);
    g_autoptr (GstPad) pad = gst_element_get_static_pad (
        test_child (h->element, "u"), "src");
    g_autoptr (GstCaps) caps = NULL;
    GstVideoInfo info;

    gst_harness_set_src_caps_str (h, "video/x-raw,format=Y444," SIZE);
    caps = gst_pad_get_current_caps (pad);
    fail_unless (gst_video_info_from_caps (&info, caps));
    fail_unless (gst_video_colorimetry_is_equal (
        &info.colorimetry, &in->info.colorimetry));
    fail_unless_equals_int (info.par_n, info.par_d);
  }
}
GST_END_TEST;

static void
assert_pack_survives (const gchar *codec)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new (
      "appsrc name=in format=time caps=" GRAY16
      ",interlace-mode=progressive,pixel-aspect-ratio=1/1 ! gray16convert "
      "name=c mode=pack ! %s ! videoconvert ! gray16unpack "
      "! appsink name=out sync=false",
      codec);
  GstAppSrc *src = GST_APP_SRC (test_child (pipeline, "in"));
  g_autoptr (TestPicture) in = test_picture_new_random (
      GST_VIDEO_FORMAT_GRAY16_LE, 64, 48, 1);
  g_autoptr (TestPicture) out = NULL;
  g_autoptr (GstCaps) caps = NULL;
  GstBuffer *buffer = test_picture_to_buffer (in, NULL);

  GST_BUFFER_PTS (buffer) = 0;
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  gst_app_src_push_buffer (src, buffer);
  gst_app_src_end_of_stream (src);
  out = test_pipeline_pull (pipeline, "out");
  test_assert_pictures_equal (out, in);

  caps = gst_pad_get_current_caps (test_child (pipeline, "c")->srcpads->data);
  fail_unless_equals_string (
      gst_structure_get_string (gst_caps_get_structure (caps, 0), "format"),
      "Y444");
}

GST_START_TEST (pack_takes_the_format_that_a_converter_passes_through)
{
  assert_pack_survives ("videoconvert ! video/x-raw,format={I420,Y42B,Y444}");
  assert_pack_survives ("queue ! tee ! videoconvert ! videoscale ! "
                        "video/x-raw,format={I420,Y444}");
}
GST_END_TEST;

GST_START_TEST (pack_survives_ffv1_behind_a_converter)
{
  assert_pack_survives ("videoconvert ! avenc_ffv1 ! matroskamux ! decodebin");
}
GST_END_TEST;

GST_START_TEST (pack_survives_x264_behind_a_converter)
{
  assert_pack_survives (
      "videoconvert ! x264enc pass=quant quantizer=0 ! decodebin");
}
GST_END_TEST;

GST_START_TEST (pack_survives_x265_behind_a_converter)
{
  assert_pack_survives ("videoconvert ! x265enc speed-preset=ultrafast "
                        "option-string=lossless=1:pools=none ! decodebin");
}
GST_END_TEST;

/* The caps are set after linking, as a decoder's or a camera's would be. */
GST_START_TEST (caps_that_cannot_be_had_are_named)
{
  static const gchar *const cases[][4] = {
    { GRAY16, "gray16convert ! video/x-raw,width=32", "width=32", "width=64" },
    { GRAY16, "queue ! gray16convert ! queue ! video/x-raw,framerate=25/1",
        "framerate=25/1", "videorate" },
    { GRAY16, "surfaceupload ! video/x-raw,format=GRAY8", "format=GRAY8",
        "format=GRAY16_LE" },
    { "video/x-raw,format=I420_10LE," SIZE, "gray16convert", "I420_10LE",
        "GRAY16_BE" },
    { "video/x-raw,format=YUY2," SIZE, "queue ! surfaceupload", "YUY2",
        "videoconvert" },
    { "video/x-raw,format=Y444,width=20000,height=2,framerate=1/1",
        "gray16unpack", "20000", "16384" },
  };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (cases); i++) {
    const gchar *const *row = cases[i / 2];
    g_autoptr (TestPipeline) pipeline = test_pipeline_new (
        "%s name=in ! %s ! fakesink",
        i % 2 ? "videotestsrc ! capsfilter" : "appsrc", row[1]);
    GstElement *in = test_child (pipeline, "in");

    gst_util_set_object_arg (G_OBJECT (in), "caps", row[0]);
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    if (GST_IS_APP_SRC (in))
      gst_app_src_push_buffer (
          GST_APP_SRC (in), gst_buffer_new_allocate (NULL, 64 * 48 * 2, NULL));
    test_expect_message (pipeline, GST_MESSAGE_ERROR, row[2], row[3], NULL);
  }
}
GST_END_TEST;

GST_START_TEST (a_question_about_other_caps_is_no_error)
{
  g_autoptr (GstHarness) h = test_harness_new ("gray16convert");
  g_autoptr (GstCaps) other = gst_caps_from_string (
      "video/x-raw,format=YUY2," SIZE);

  for (guint i = 0; i < 2; i++) {
    g_autoptr (GstCaps) answer = gst_pad_peer_query_caps (h->srcpad, other);

    fail_unless (gst_caps_is_empty (answer));
    fail_if (gst_pad_peer_query_accept_caps (h->srcpad, other));
    push_frame (h, 64, 48, i);
  }
  test_expect_no_message (h->element, PROBLEMS);
}
GST_END_TEST;

GST_START_TEST (a_size_that_cannot_be_had_while_playing_is_named)
{
  g_autoptr (GstHarness) h = test_harness_new (
      "gray16convert mode=window ! capsfilter name=size");
  g_autoptr (TestPicture) in = frame_new (64, 48, 0);

  push_frame (h, 64, 48, 0);
  gst_util_set_object_arg (G_OBJECT (test_child (h->element, "size")), "caps",
      "video/x-raw,height=24");
  fail_unless_equals_int (
      test_harness_push (h, in, NULL), GST_FLOW_NOT_NEGOTIATED);
  test_expect_message (h->element, GST_MESSAGE_WARNING, "not negotiated", NULL);
  test_expect_message (
      h->element, GST_MESSAGE_WARNING, "height=24", "height=48", NULL);
}
GST_END_TEST;

GST_START_TEST (bad_settings_that_would_need_other_caps_are_only_a_warning)
{
  g_autoptr (GstHarness) h = test_harness_new (
      "gray16convert name=c mode=pack");
  GObject *convert = G_OBJECT (test_child (h->element, "c"));
  g_autoptr (TestPicture) in = frame_new (64, 48, 0);
  g_autoptr (TestPicture) packed = test_harness_process (h, in, NULL);
  g_autoptr (TestPicture) kept = NULL;
  g_autoptr (TestPicture) mended = NULL;

  gst_util_set_object_arg (convert, "roi-x", "900");
  gst_util_set_object_arg (convert, "mode", "auto");
  kept = test_harness_process (h, in, NULL);
  test_assert_pictures_equal (kept, packed);
  test_expect_message (h->element, GST_MESSAGE_WARNING, "roi-x (900)", NULL);

  gst_util_set_object_arg (convert, "roi-x", "0");
  mended = test_harness_process (h, in, NULL);
  fail_unless_equals_int (
      mended->info.colorimetry.range, GST_VIDEO_COLOR_RANGE_16_235);
  test_assert_component_is (mended, 1, 128);
  test_expect_no_message (h->element, PROBLEMS);
}
GST_END_TEST;

GST_START_TEST (a_converted_gap_is_a_gap_no_longer)
{
  g_autoptr (GstHarness) h = test_harness_new ("gray16convert invert=true");
  g_autoptr (TestPicture) black = test_picture_new (
      GST_VIDEO_FORMAT_GRAY16_LE, 64, 48);
  GstBuffer *in = test_picture_to_buffer (black, NULL);
  g_autoptr (GstBuffer) out = NULL;

  test_harness_set_caps_for (h, black);
  GST_BUFFER_FLAG_SET (in, GST_BUFFER_FLAG_GAP);
  out = gst_harness_push_and_pull (h, in);
  fail_if (GST_BUFFER_FLAG_IS_SET (out, GST_BUFFER_FLAG_GAP));
}
GST_END_TEST;

GST_START_TEST (gaps_before_the_first_frame_preroll)
{
  static const gchar *const sources[] = {
    "videotestsrc ! " GRAY16 " ! valve drop=true drop-mode=transform-to-gap",
    "appsrc name=in format=time caps=" GRAY16,
  };

  for (guint i = 0; i < G_N_ELEMENTS (sources); i++) {
    g_autoptr (TestPipeline) pipeline = test_pipeline_new (
        "%s ! surfaceupload ! gray16convert mode=pack ! gray16unpack "
        "! fakesink",
        sources[i]);

    gst_element_set_state (pipeline, GST_STATE_PAUSED);
    if (i == 1) {
      GstBuffer *empty = gst_buffer_new ();

      GST_BUFFER_PTS (empty) = 0;
      GST_BUFFER_FLAG_SET (empty, GST_BUFFER_FLAG_GAP);
      gst_app_src_push_buffer (
          GST_APP_SRC (test_child (pipeline, "in")), empty);
    }
    fail_unless_equals_int (
        gst_element_get_state (pipeline, NULL, NULL, 60 * GST_SECOND),
        GST_STATE_CHANGE_SUCCESS);
  }
}
GST_END_TEST;

static GstPadProbeReturn
keep_five (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  if (GST_QUERY_TYPE (info->data) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;

  gst_query_add_allocation_pool (info->data, NULL, 0, 5, 0);
  return GST_PAD_PROBE_HANDLED;
}

GST_START_TEST (upstream_is_asked_for_the_frames_that_pass_through)
{
  g_autoptr (GstHarness) h = test_harness_new ("surfaceupload");
  g_autoptr (GstCaps) caps = gst_caps_from_string (GRAY16);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  guint min;

  gst_pad_add_probe (h->sinkpad,
      GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH, keep_five,
      NULL, NULL);
  gst_harness_set_src_caps_str (h, GRAY16);
  fail_unless (gst_pad_peer_query (h->srcpad, query));
  gst_query_parse_nth_allocation_pool (query, 0, NULL, NULL, &min, NULL);
  fail_unless_equals_int (min, test_backend_is ("cpu") ? 5 : 5 + 3);
}
GST_END_TEST;

/* Like v4l2src with io-mode=rw, this asks the pool for a video meta and then
 * writes tight rows. With io-mode=userptr it would refuse any other stride. */
GST_START_TEST (a_camera_with_a_fixed_stride_can_use_our_pool)
{
  static const guint widths[] = { 80, 160, 336 };

  for (guint i = 0; i < G_N_ELEMENTS (widths); i++) {
    g_autoptr (GstHarness) h = test_harness_new ("gray16convert ! " FULL_RANGE);
    g_autoptr (TestPicture) in = frame_new (widths[i], 60, i);
    g_autoptr (GstBufferPool) pool = take_offered_pool (h, in, 4);
    g_autoptr (GstBuffer) out = NULL;
    GstBuffer *buffer;

    gst_buffer_pool_acquire_buffer (pool, &buffer, NULL);
    fail_unless_equals_int (
        gst_buffer_get_video_meta (buffer)->stride[0], 2 * widths[i]);
    gst_buffer_fill (buffer, 0, in->planes[0], in->size);
    out = gst_harness_push_and_pull (h, buffer);
    assert_buffer_is (h, out, i);
    gst_buffer_pool_set_active (pool, FALSE);
  }
}
GST_END_TEST;

GST_START_TEST (our_pool_refuses_formats_that_are_not_plain_rows)
{
  static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_GRAY10_LE32,
    GST_VIDEO_FORMAT_v210, GST_VIDEO_FORMAT_NV12_64Z32,
    GST_VIDEO_FORMAT_RGB8P };
  g_autoptr (GstHarness) h = test_harness_new ("surfaceupload");
  g_autoptr (TestPicture) in = frame_new (64, 48, 0);
  g_autoptr (GstBufferPool) pool = take_offered_pool (h, in, 1);

  gst_buffer_pool_set_active (pool, FALSE);
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    GstStructure *config = gst_buffer_pool_get_config (pool);
    g_autoptr (GstCaps) caps = NULL;
    g_autoptr (GstBuffer) buffer = gst_buffer_new_allocate (NULL, 1, NULL);
    g_autoptr (GError) error = NULL;
    GstSurfaceLayout layout;
    GstVideoInfo info;

    gst_video_info_set_format (&info, formats[i], 64, 48);
    caps = gst_video_info_to_caps (&info);
    gst_buffer_pool_config_set_params (config, caps, info.size, 0, 0);
    fail_if (gst_buffer_pool_set_config (pool, config));
    fail_if (gst_surface_layout_init_from_buffer (
        &layout, &info, buffer, 0, &error));
    fail_unless (strstr (error->message, "not plain rows") != NULL);
  }
}
GST_END_TEST;

/* The bytes of @in, a buffer with the default layout of @caps, after @chain. */
static void
assert_bytes_survive (const gchar *chain, const gchar *caps, gsize size)
{
  g_autoptr (GstHarness) h = test_harness_new ("%s", chain);
  g_autoptr (TestPicture) bytes = test_picture_new_random (
      GST_VIDEO_FORMAT_GRAY8, size, 1, 1);
  g_autoptr (GstBuffer) out = NULL;

  gst_harness_set_src_caps_str (h, caps);
  fail_unless (gst_pad_has_current_caps (h->sinkpad));
  fail_unless_equals_int (
      gst_harness_push (h, gst_buffer_new_memdup (bytes->planes[0], size)),
      GST_FLOW_OK);
  out = gst_harness_pull (h);
  fail_unless_equals_int (gst_buffer_get_size (out), size);
  fail_unless (gst_buffer_memcmp (out, 0, bytes->planes[0], size) == 0);
}

GST_START_TEST (alternating_fields_pass_through_every_filter)
{
#define FIELDS                                               \
  "video/x-raw(format:Interlaced),interlace-mode=alternate," \
  "format=GRAY16_LE," SIZE
  assert_bytes_survive (
      "surfaceupload ! gray16convert mode=pack ! queue ! gray16unpack", FIELDS,
      (gsize) 64 * 24 * 2);
  if (!test_backend_is ("cpu"))
    assert_bytes_survive ("surfacekernel source=\"void pixel (image in, "
                          "image out, int x, int y) {}\"",
        FIELDS, (gsize) 64 * 24 * 2);
}
GST_END_TEST;

/* Six lines have two rows of chroma for each field. */
GST_START_TEST (interlaced_chroma_keeps_its_last_row)
{
#define SIX_LINES "width=64,height=6,framerate=30/1,interlace-mode=interleaved"
  assert_bytes_survive ("surfaceupload ! surfaceupload pitch-align=256",
      "video/x-raw,format=NV12," SIX_LINES, (gsize) 64 * (6 + 4));
  assert_bytes_survive ("surfaceupload ! surfaceupload pitch-align=256",
      "video/x-raw,format=I420," SIX_LINES, (gsize) 64 * (6 + 4));
}
GST_END_TEST;

GST_START_TEST (interlaced_chroma_that_lacks_its_last_row_repeats_the_fields)
{
  g_autoptr (GstHarness) h = test_harness_new ("surfaceupload");
  g_autoptr (TestPicture) in = test_picture_new_random (
      GST_VIDEO_FORMAT_NV12, 64, 6, 1);
  g_autoptr (GstBuffer) out = NULL;

  gst_harness_set_src_caps_str (h, "video/x-raw,format=NV12," SIX_LINES);
  out = gst_harness_push_and_pull (
      h, gst_buffer_new_memdup (in->planes[0], in->size));
  fail_unless (gst_buffer_memcmp (out, 0, in->planes[0], in->size) == 0);
  fail_unless (gst_buffer_memcmp (out, in->size, in->planes[1] + 64, 64) == 0);
}
GST_END_TEST;

#define DECODING " element:decodebin element:avdec_h264"

static const TestEntry tests[] = {
  TEST (what_the_input_leaves_unsaid_is_not_relabelled),
  TEST (pack_takes_the_format_that_a_converter_passes_through),
  TEST_NEEDS (pack_survives_ffv1_behind_a_converter,
      "element:avenc_ffv1 element:matroskamux" DECODING),
  TEST_NEEDS (
      pack_survives_x264_behind_a_converter, "element:x264enc" DECODING),
  TEST_NEEDS (
      pack_survives_x265_behind_a_converter, "element:x265enc" DECODING),
  TEST (caps_that_cannot_be_had_are_named),
  TEST (a_question_about_other_caps_is_no_error),
  TEST (a_size_that_cannot_be_had_while_playing_is_named),
  TEST (bad_settings_that_would_need_other_caps_are_only_a_warning),
  TEST (a_converted_gap_is_a_gap_no_longer),
  TEST (gaps_before_the_first_frame_preroll),
  TEST (upstream_is_asked_for_the_frames_that_pass_through),
  TEST (a_camera_with_a_fixed_stride_can_use_our_pool),
  TEST (our_pool_refuses_formats_that_are_not_plain_rows),
  TEST (alternating_fields_pass_through_every_filter),
  TEST (interlaced_chroma_keeps_its_last_row),
  TEST (interlaced_chroma_that_lacks_its_last_row_repeats_the_fields),
};

TEST_MAIN (tests)
