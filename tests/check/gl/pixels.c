/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* gltexturebridge: what it does to pixels. */

#include "gltest.h"

#include <gst/app/gstappsrc.h>
#include <gst/surface/memory/gstsurface.h>
#include <math.h>

#define THERE_AND_BACK "gltexturebridge name=there ! gltexturebridge name=back"

static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_NV12,
  GST_VIDEO_FORMAT_NV24, GST_VIDEO_FORMAT_GRAY8, GST_VIDEO_FORMAT_GRAY16_LE,
  GST_VIDEO_FORMAT_RGBA };

static const TestPacking standard = { .no_meta = TRUE };

/* Every format that GL holds, in sizes odd and even, comes out unchanged. */
static void
assert_lossless (GstHarness *h, const TestPacking *packings, guint n_packings)
{
  static const guint sizes[][2] = { { 1, 1 }, { 64, 48 }, { 67, 41 } };

  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    for (guint s = 0; test_gl_holds (formats[f]) && s < G_N_ELEMENTS (sizes);
         s++) {
      for (guint p = 0; p < n_packings; p++) {
        g_autoptr (TestPicture) in = test_picture_new_random (
            formats[f], sizes[s][0], sizes[s][1], f + p);
        g_autoptr (TestPicture) out = test_harness_process (
            h, in, &packings[p]);

        test_assert_pictures_equal (out, in);
      }
    }
  }
  test_expect_no_message (h->element, GST_MESSAGE_WARNING);
}

static void
assert_lossless_for_any_packing (GstHarness *h)
{
  static const TestPacking packings[] = { { .no_meta = TRUE },
    { .tight = TRUE, .no_meta = TRUE }, { .tight = TRUE, .gap = 3 },
    { .pitches = { 301, 555 }, .separate = TRUE, .gap = 1 } };

  assert_lossless (h, packings, G_N_ELEMENTS (packings));
}

static gboolean
is_zero_copy (GstHarness *h, const gchar *name)
{
  gboolean zero_copy;

  g_object_get (test_child (h->element, name), "zero-copy", &zero_copy, NULL);
  return zero_copy;
}

GST_START_TEST (to_gl_and_back_returns_every_byte)
{
  g_autoptr (GstHarness) h = test_harness_new (THERE_AND_BACK);

  assert_lossless_for_any_packing (h);
  if (!test_backend_is ("cuda"))
    fail_if (is_zero_copy (h, "there") || is_zero_copy (h, "back"));
}
GST_END_TEST;

GST_START_TEST (surfaces_of_any_pitch_go_to_gl_and_back)
{
  g_autoptr (GstHarness) h = test_harness_new (
      "surfaceupload pitch-align=7 ! " THERE_AND_BACK " pitch-align=1");

  test_harness_allow_video_meta (h);
  assert_lossless (h, &standard, 1);
}
GST_END_TEST;

GST_START_TEST (cuda_frames_never_touch_the_host)
{
  g_autoptr (GstHarness) h = test_harness_new (
      "surfaceupload ! " THERE_AND_BACK);

  test_harness_allow_video_meta (h);
  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    g_autoptr (TestPicture) in = test_picture_new_random (
        formats[f], 1921, 1081, f);
    g_autoptr (TestPicture) out = NULL;
    GstSurfaceCounters before, after;

    if (!test_gl_holds (formats[f]))
      continue;

    gst_surface_get_counters (&before);
    fail_unless_equals_int (test_harness_push (h, in, NULL), GST_FLOW_OK);
    gst_surface_get_counters (&after);
    fail_unless (is_zero_copy (h, "there") && is_zero_copy (h, "back"));
    fail_unless_equals_uint64 (after.downloaded_bytes, before.downloaded_bytes);

    out = test_harness_pull (h);
    gst_surface_get_counters (&after);
    test_assert_pictures_equal (out, in);
    fail_unless_equals_uint64 (
        after.uploaded_bytes - before.uploaded_bytes, in->size);
    fail_unless_equals_uint64 (
        after.downloaded_bytes - before.downloaded_bytes, in->size);
  }
}
GST_END_TEST;

GST_START_TEST (cuda_memory_goes_to_gl_and_back)
{
  g_autoptr (GstHarness) h = test_harness_new (
      "cudaupload ! video/x-raw(memory:CUDAMemory) ! " THERE_AND_BACK
      " ! video/x-raw(memory:CUDAMemory) ! cudadownload ! capsfilter "
      "caps=video/x-raw");

  for (guint i = 0; i < 12; i++) {
    g_autoptr (TestPicture) in = test_picture_new_random (
        i < 6 ? GST_VIDEO_FORMAT_NV12 : GST_VIDEO_FORMAT_RGBA, 722, 576, i);
    g_autoptr (TestPicture) out = test_harness_process (h, in, &standard);

    test_assert_pictures_equal (out, in);
  }
}
GST_END_TEST;

GST_START_TEST (gldownload_reads_our_textures)
{
  g_autoptr (GstHarness) h = test_harness_new (
      "gltexturebridge ! gldownload ! capsfilter caps=video/x-raw");

  assert_lossless_for_any_packing (h);
}
GST_END_TEST;

GST_START_TEST (we_read_the_textures_of_glupload)
{
  static const TestPacking packings[] = { { .no_meta = TRUE },
    { .pitches = { 512, 256 } }, { .tight = TRUE } };
  g_autoptr (GstHarness) h = test_harness_new ("glupload ! gltexturebridge");

  /* The height is even: 1.22's glupload misplaces the chroma of odd ones. */
  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    for (guint p = 0; test_gl_holds (formats[f]) && p < G_N_ELEMENTS (packings);
         p++) {
      g_autoptr (TestPicture) in = test_picture_new_random (
          formats[f], 65 + 2 * p, 40, p);
      g_autoptr (TestPicture) out = test_harness_process (h, in, &packings[p]);

      test_assert_pictures_equal (out, in);
    }
  }
}
GST_END_TEST;

/* glcolorconvert gives its chroma textures new storage for each frame. */
GST_START_TEST (we_read_what_gl_has_just_rendered)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new (
      "appsrc name=in format=time ! glupload ! glcolorconvert ! " GL_CAPS
      ",format=NV12 ! tee name=t "
      "t. ! gltexturebridge ! appsink name=ours sync=false async=false "
      "t. ! gldownload ! video/x-raw ! appsink name=stock sync=false "
      "async=false");
  GstAppSrc *source = GST_APP_SRC (test_child (pipeline, "in"));

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < 20; i++) {
    g_autoptr (TestPicture) in = test_picture_new_random (
        GST_VIDEO_FORMAT_RGBA, 320, 240, i);
    g_autoptr (GstCaps) caps = test_picture_caps (in);
    g_autoptr (TestPicture) ours = NULL;
    g_autoptr (TestPicture) stock = NULL;

    gst_app_src_set_caps (source, caps);
    gst_app_src_push_buffer (source, test_picture_to_buffer (in, NULL));
    ours = test_pipeline_pull (pipeline, "ours");
    stock = test_pipeline_pull (pipeline, "stock");
    test_assert_pictures_equal (ours, stock);
  }
}
GST_END_TEST;

GST_START_TEST (rows_of_one_colour_stay_so)
{
  static const struct
  {
    GstVideoFormat format;
    guint width, height;
  } cases[] = { { GST_VIDEO_FORMAT_NV12, 722, 576 },
    { GST_VIDEO_FORMAT_NV24, 641, 481 } };
  static const gchar *const chains[] = { THERE_AND_BACK,
    "gltexturebridge ! gldownload ! capsfilter caps=video/x-raw",
    "gltexturebridge ! " GL_CAPS ",format=RGBA ! gltexturebridge" };

  for (guint i = 0; i < G_N_ELEMENTS (chains); i++) {
    g_autoptr (GstHarness) h = test_harness_new ("%s", chains[i]);

    for (guint n = 0; n < 2 * G_N_ELEMENTS (cases); n++) {
      g_autoptr (TestPicture) in = test_picture_new (
          cases[n / 2].format, cases[n / 2].width, cases[n / 2].height);
      g_autoptr (TestPicture) out = NULL;

      for (guint p = 0; p < in->n_planes; p++) {
        for (gsize at = 0; at < in->row_bytes[p] * in->rows[p]; at++)
          in->planes[p][at] = 64 +
              (at / in->row_bytes[p] * (7 + 4 * p) + p * (at % 2) * 50) % 128;
      }

      out = test_harness_process (h, in, &(TestPacking){ .tight = n % 2 });
      if (out->info.finfo == in->info.finfo) {
        test_assert_pictures_equal (out, in);
        continue;
      }
      for (guint y = 0; y < out->rows[0]; y++) {
        const guint8 *row = out->planes[0] + y * out->row_bytes[0];

        fail_if (
            memcmp (row, row + 4, out->row_bytes[0] - 4), "row %u varies", y);
        fail_unless (y == 0 || memcmp (row, row - out->row_bytes[0], 4) != 0,
            "row %u repeats", y);
      }
    }
  }
}
GST_END_TEST;

typedef struct
{
  const gchar *name;
  gdouble kr, kb;
  gboolean full_range;
} Colorimetry;

static const Colorimetry colorimetries[] = { { "bt709", 0.2126, 0.0722, FALSE },
  { "bt601", 0.299, 0.114, FALSE }, { "bt2020", 0.2627, 0.0593, FALSE },
  { "1:3:5:1", 0.2126, 0.0722, TRUE }, { "1:4:7:1", 0.299, 0.114, TRUE } };

static TestPicture *
to_rgba (const TestPicture *in, const Colorimetry *c)
{
  TestPicture *out = test_picture_new (
      GST_VIDEO_FORMAT_RGBA, in->info.width, in->info.height);
  guint step = GST_VIDEO_INFO_FORMAT (&in->info) == GST_VIDEO_FORMAT_NV12 ? 2 :
                                                                            1;

  for (gint y = 0; y < in->info.height; y++) {
    for (gint x = 0; x < in->info.width; x++) {
      gdouble luma = test_picture_get (in, 0, x, y), rgb[3];
      gdouble span = c->full_range ? 255 : 224;
      gdouble pb = (test_picture_get (in, 1, x / step, y / step) - 128.0) /
          span;
      gdouble pr = (test_picture_get (in, 2, x / step, y / step) - 128.0) /
          span;

      luma = c->full_range ? luma / 255 : (luma - 16) / 219;
      rgb[0] = luma + 2 * (1 - c->kr) * pr;
      rgb[2] = luma + 2 * (1 - c->kb) * pb;
      rgb[1] = (luma - c->kr * rgb[0] - c->kb * rgb[2]) / (1 - c->kr - c->kb);
      for (guint i = 0; i < 3; i++)
        test_picture_set (out, i, x, y, lround (255 * CLAMP (rgb[i], 0, 1)));
    }
  }
  test_picture_fill (out, 3, 255);
  return out;
}

static void
assert_converts (GstHarness *h, GstVideoFormat format)
{
  for (guint c = 0; c < G_N_ELEMENTS (colorimetries); c++) {
    g_autoptr (TestPicture) in = test_picture_new_random (
        format, 131 + c, 37, c);
    g_autoptr (TestPicture) expected = NULL;
    g_autoptr (TestPicture) out = NULL;

    /* Black and white, which must be exact. */
    for (guint x = 0; x < 2; x++) {
      test_picture_set (
          in, 0, x, 0, colorimetries[c].full_range ? 255 * x : 16 + 219 * x);
      test_picture_set (in, 1, x, 0, 128);
      test_picture_set (in, 2, x, 0, 128);
    }

    fail_unless (gst_video_colorimetry_from_string (
        &in->info.colorimetry, colorimetries[c].name));
    expected = to_rgba (in, &colorimetries[c]);
    out = test_harness_process (h, in, &(TestPacking){ .tight = TRUE });
    test_assert_pictures_close (out, expected, 1);
    fail_if (memcmp (out->planes[0], "\0\0\0\xff\xff\xff\xff\xff", 8));
  }
}

GST_START_TEST (yuv_enters_gl_as_rgba_by_its_matrix_and_range)
{
  g_autoptr (GstHarness) h = test_harness_new (
      "gltexturebridge ! " GL_CAPS
      ",format=RGBA ! gldownload ! capsfilter caps=video/x-raw");

  assert_converts (h, GST_VIDEO_FORMAT_NV12);
  assert_converts (h, GST_VIDEO_FORMAT_NV24);
}
GST_END_TEST;

GST_START_TEST (yuv_leaves_gl_as_rgba_by_its_matrix_and_range)
{
  g_autoptr (GstHarness) h = test_harness_new (
      "gltexturebridge ! " GL_CAPS
      ",format={NV12,NV24} ! gltexturebridge pitch-align=1 "
      "! capsfilter caps=video/x-raw,format=RGBA");

  test_harness_allow_video_meta (h);
  assert_converts (h, GST_VIDEO_FORMAT_NV12);
  if (test_gl_holds (GST_VIDEO_FORMAT_NV24))
    assert_converts (h, GST_VIDEO_FORMAT_NV24);
}
GST_END_TEST;

static gdouble
sample (const TestPicture *in, guint c, gdouble u, gdouble v)
{
  gint width = GST_VIDEO_INFO_COMP_WIDTH (&in->info, c);
  gint height = GST_VIDEO_INFO_COMP_HEIGHT (&in->info, c);
  gdouble x = u * width - 0.5, y = v * height - 0.5, sum = 0;

  for (gint j = floor (y); j <= floor (y) + 1; j++) {
    for (gint i = floor (x); i <= floor (x) + 1; i++)
      sum += (1 - fabs (x - i)) * (1 - fabs (y - j)) *
          test_picture_get (
              in, c, CLAMP (i, 0, width - 1), CLAMP (j, 0, height - 1));
  }
  return sum;
}

static TestPicture *
resize (const TestPicture *in, guint width, guint height)
{
  TestPicture *out = test_picture_new (
      GST_VIDEO_INFO_FORMAT (&in->info), width, height);

  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (&in->info); c++) {
    guint w = GST_VIDEO_INFO_COMP_WIDTH (&out->info, c);
    guint h = GST_VIDEO_INFO_COMP_HEIGHT (&out->info, c);

    for (guint y = 0; y < h; y++) {
      for (guint x = 0; x < w; x++)
        test_picture_set (out, c, x, y,
            lround (sample (in, c, (x + 0.5) / w, (y + 0.5) / h)));
    }
  }
  return out;
}

/* Noise, and noise of black and white, where an error in a weight shows most.
 */
static void
assert_resizes (GstHarness *h, GstVideoFormat format)
{
  static const guint sizes[][4] = { { 64, 48, 203, 151 }, { 321, 241, 97, 53 },
    { 1, 1, 5, 3 }, { 50, 40, 1, 1 }, { 8191, 3, 2500, 7 },
    { 40, 30, 40, 77 } };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (sizes); i++) {
    const guint *size = sizes[i / 2];
    g_autoptr (TestPicture) in = test_picture_new_random (
        format, size[0], size[1], i);
    g_autoptr (GstCaps) caps = gst_caps_new_simple ("video/x-raw", "width",
        G_TYPE_INT, size[2], "height", G_TYPE_INT, size[3], NULL);
    g_autoptr (TestPicture) expected = NULL;
    g_autoptr (TestPicture) out = NULL;

    for (gsize at = 0; i % 2 && at < in->size; at++)
      in->planes[0][at] = in->planes[0][at] < 128 ? 0 : 255;

    gst_harness_set_sink_caps (h, g_steal_pointer (&caps));
    expected = resize (in, size[2], size[3]);
    out = test_harness_process (h, in, NULL);
    test_assert_pictures_close (out, expected, 1);
  }
}

GST_START_TEST (rgba_is_resized_within_one_of_bilinear)
{
  g_autoptr (GstHarness) h = test_harness_new ("glupload ! gltexturebridge");

  assert_resizes (h, GST_VIDEO_FORMAT_RGBA);
}
GST_END_TEST;

GST_START_TEST (every_format_is_resized_within_one_of_bilinear)
{
  g_autoptr (GstHarness) h = test_harness_new (THERE_AND_BACK);

  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    if (test_gl_holds (formats[f]))
      assert_resizes (h, formats[f]);
  }
}
GST_END_TEST;

GST_START_TEST (yuv_is_resized_and_converted_at_once)
{
  g_autoptr (GstHarness) h = test_harness_new (
      "glupload ! gltexturebridge ! capsfilter "
      "caps=video/x-raw,format=RGBA,width=101,height=33");
  g_autoptr (TestPicture) in = test_picture_new_random (
      GST_VIDEO_FORMAT_NV12, 64, 48, 1);
  g_autoptr (TestPicture) resized = resize (in, 101, 33);
  g_autoptr (TestPicture) expected = to_rgba (resized, &colorimetries[1]);
  g_autoptr (TestPicture) out = test_harness_process (h, in, NULL);

  /* One count each of luma and chroma makes up to 3.2 of blue. */
  test_assert_pictures_close (out, expected, 4);
}
GST_END_TEST;

/* Each field has a colour of its own. */
static TestPicture *
two_fields_new (GstVideoFormat format, guint width, guint height)
{
  TestPicture *picture = test_picture_new (format, width, height);

  picture->info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  for (guint p = 0; p < picture->n_planes; p++) {
    for (guint y = 0; y < picture->rows[p]; y++)
      memset (picture->planes[p] + y * picture->row_bytes[p], y % 2 ? 60 : 190,
          picture->row_bytes[p]);
  }
  return picture;
}

/* The picture with the chroma of each field spread over that field's rows. */
static TestPicture *
to_nv24_by_field (const TestPicture *in)
{
  TestPicture *out = test_picture_new (
      GST_VIDEO_FORMAT_NV24, in->info.width, in->info.height);

  memcpy (out->planes[0], in->planes[0], in->row_bytes[0] * in->rows[0]);
  for (guint y = 0; y < in->rows[0]; y++) {
    guint field = y % 2, n_rows = (in->rows[1] + 1 - field) / 2;
    guint row = n_rows ? 2 * MIN (y / 2 / 2, n_rows - 1) + field : 0;

    for (gint x = 0; x < in->info.width; x++) {
      for (guint c = 1; c < 3; c++)
        test_picture_set (out, c, x, y, test_picture_get (in, c, x / 2, row));
    }
  }
  return out;
}

GST_START_TEST (interlaced_frames_take_their_chroma_by_field)
{
  static const gchar *const chains[] = { "gltexturebridge ! " GL_CAPS
                                         ",format=RGBA ! gltexturebridge",
    "gltexturebridge ! " GL_CAPS ",format=NV12 ! gltexturebridge "
    "! capsfilter caps=video/x-raw,format=RGBA" };
  static const guint heights[] = { 48, 37, 38, 39, 2 };

  for (guint i = 0; i < G_N_ELEMENTS (chains); i++) {
    g_autoptr (GstHarness) h = test_harness_new ("%s", chains[i]);

    /* Interleaved, then mixed with and without the flag. */
    for (guint n = 0; n < 3 * G_N_ELEMENTS (heights); n++) {
      g_autoptr (TestPicture) in = test_picture_new_random (
          GST_VIDEO_FORMAT_NV12, 67, heights[n / 3], n);
      g_autoptr (TestPicture) spread = to_nv24_by_field (in);
      g_autoptr (TestPicture) expected = to_rgba (
          n % 3 == 2 ? in : spread, &colorimetries[1]);
      GstBuffer *buffer = test_picture_to_buffer (
          in, &(TestPacking){ .tight = TRUE });
      g_autoptr (TestPicture) out = NULL;

      in->info.interlace_mode = n % 3 ? GST_VIDEO_INTERLACE_MODE_MIXED :
                                        GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
      if (n % 3 == 1)
        GST_BUFFER_FLAG_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
      test_harness_set_caps_for (h, in);
      fail_unless_equals_int (gst_harness_push (h, buffer), GST_FLOW_OK);
      out = test_harness_pull (h);
      test_assert_pictures_close (out, expected, 1);
    }
  }
}
GST_END_TEST;

GST_START_TEST (resizing_keeps_the_fields_apart)
{
  static const guint heights[] = { 24, 35, 101 };

  for (guint i = 0; i < G_N_ELEMENTS (heights); i++) {
    g_autoptr (GstHarness) h = test_harness_new (THERE_AND_BACK
        " ! capsfilter caps=video/x-raw,width=40,height=%u",
        heights[i]);

    for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
      g_autoptr (TestPicture) in = two_fields_new (formats[f], 64, 48);
      g_autoptr (TestPicture) expected = two_fields_new (
          formats[f], 40, heights[i]);
      g_autoptr (TestPicture) out = NULL;

      if (!test_gl_holds (formats[f]))
        continue;
      out = test_harness_process (h, in, NULL);
      test_assert_pictures_equal (out, expected);
    }
  }
}
GST_END_TEST;

static void
assert_field_crosses (
    const gchar *chain, const TestPicture *field, const TestPicture *expected)
{
  g_autoptr (GstHarness) h = test_harness_new ("%s", chain);
  GstVideoInfo info;

  gst_video_info_set_interlaced_format (&info,
      GST_VIDEO_INFO_FORMAT (&field->info), GST_VIDEO_INTERLACE_MODE_ALTERNATE,
      field->info.width, 2 * field->info.height);
  test_harness_allow_video_meta (h);
  gst_harness_set_src_caps (h, gst_video_info_to_caps (&info));

  /* Enough for the pools to go round. */
  for (guint i = 0; i < 5; i++) {
    GstBuffer *in = gst_buffer_new_and_alloc (info.size);
    g_autoptr (GstCaps) caps = NULL;
    g_autoptr (GstBuffer) out = NULL;
    g_autoptr (TestPicture) actual = NULL;
    g_autoptr (GstCaps) field_caps = test_picture_caps (expected);
    GstVideoInfo out_info;
    GstVideoFrame frame;

    test_picture_write (field, in);
    GST_BUFFER_FLAG_SET (in, GST_VIDEO_BUFFER_FLAG_TOP_FIELD);
    fail_unless_equals_int (gst_harness_push (h, in), GST_FLOW_OK);
    out = gst_harness_pull (h);
    caps = gst_pad_get_current_caps (h->sinkpad);
    fail_unless (gst_caps_features_contains (
        gst_caps_get_features (caps, 0), GST_CAPS_FEATURE_FORMAT_INTERLACED));

    fail_unless (gst_video_info_from_caps (&out_info, caps));
    fail_unless (gst_video_frame_map (&frame, &out_info, out, GST_MAP_READ));
    fail_unless (GST_VIDEO_FRAME_IS_TOP_FIELD (&frame));
    fail_unless_equals_int (
        GST_VIDEO_FRAME_COMP_HEIGHT (&frame, 0), expected->info.height);
    gst_video_frame_unmap (&frame);

    actual = test_picture_new_from_buffer (out, field_caps);
    test_assert_pictures_close (actual, expected, field == expected ? 0 : 1);
  }
}

#define FIELDS "video/x-raw(format:Interlaced)"

GST_START_TEST (alternate_fields_cross_as_pictures_of_half_the_height)
{
  g_autoptr (TestPicture) nv12 = test_picture_new_random (
      GST_VIDEO_FORMAT_NV12, 66, 24, 1);
  g_autoptr (TestPicture) rgba = to_rgba (nv12, &colorimetries[1]);
  g_autoptr (TestPicture) small = resize (rgba, 33, 12);

  assert_field_crosses ("gltexturebridge", nv12, nv12);
  assert_field_crosses ("gltexturebridge", rgba, rgba);
  assert_field_crosses (THERE_AND_BACK, nv12, nv12);
  assert_field_crosses (THERE_AND_BACK " ! capsfilter caps=\"" FIELDS
                                       ",format=RGBA\"",
      nv12, rgba);
  assert_field_crosses (
      THERE_AND_BACK " ! capsfilter caps=\"" FIELDS ",width=33\"", rgba, small);
}
GST_END_TEST;

static void (*real_get_integer) (GLenum name, GLint *value);
static guint n_questions;

static void
get_integer_of_frugal_driver (GLenum name, GLint *value)
{
  real_get_integer (name, value);
  if (name == GL_IMPLEMENTATION_COLOR_READ_FORMAT) {
    *value = GL_RGBA;
    n_questions++;
  }
}

GST_START_TEST (gles_gives_the_same_pixels)
{
  g_autoptr (GstGLContext) app = test_gl_context_new (GST_GL_API_GLES2);
  g_autoptr (GstHarness) h = test_gl_harness_new (app, THERE_AND_BACK);
  g_autoptr (GstGLContext) used = NULL;

  assert_lossless_for_any_packing (h);
  fail_unless_equals_int (is_zero_copy (h, "there") && is_zero_copy (h, "back"),
      test_backend_is ("cuda") && test_gl_is_nvidia (app));

  GST_OBJECT_LOCK (app->display);
  used = gst_gl_display_get_gl_context_for_thread (app->display, NULL);
  GST_OBJECT_UNLOCK (app->display);
  fail_unless_equals_int (gst_gl_context_get_gl_api (used), GST_GL_API_GLES2);

  /* A driver may read back nothing but RGBA. */
  real_get_integer = used->gl_vtable->GetIntegerv;
  used->gl_vtable->GetIntegerv = get_integer_of_frugal_driver;
  assert_lossless (h, &standard, 1);
  assert_resizes (h, GST_VIDEO_FORMAT_NV12);
  assert_resizes (h, GST_VIDEO_FORMAT_GRAY16_LE);
  fail_unless (n_questions > 0 || is_zero_copy (h, "back"));
}
GST_END_TEST;

GST_START_TEST (a_photograph_of_odd_size_keeps_its_colours)
{
  g_autoptr (GstHarness) h = test_harness_new (
      "gltexturebridge ! " GL_CAPS ",format=RGBA ! gltexturebridge");
  g_autofree gchar *path = test_sample_path ("chelsea_451x299.nv12");
  g_autoptr (TestPicture) in = test_picture_new_from_file (
      path, GST_VIDEO_FORMAT_NV12, 451, 299, 0);
  g_autoptr (TestPicture) expected = to_rgba (in, &colorimetries[1]);
  g_autoptr (TestPicture) out = test_harness_process (
      h, in, &(TestPacking){ .tight = TRUE, .no_meta = TRUE });

  test_assert_pictures_close (out, expected, 1);
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST_GL (to_gl_and_back_returns_every_byte),
  TEST_GL (surfaces_of_any_pitch_go_to_gl_and_back),
  TEST_PROBED (cuda_frames_never_touch_the_host, "on:cuda", test_probe_cuda_gl),
  TEST_GL_NEEDS (cuda_memory_goes_to_gl_and_back,
      "on:cuda cuda-memory element:cudaupload"),
  TEST_GL_NEEDS (gldownload_reads_our_textures, "element:gldownload"),
  TEST_GL_NEEDS (we_read_the_textures_of_glupload, "element:glupload"),
  TEST_GL_NEEDS (we_read_what_gl_has_just_rendered, "element:glcolorconvert"),
  /* Chroma drifts on its way through GL. */
  TEST_GL_NEEDS (rows_of_one_colour_stay_so, "element:gldownload"),
  TEST_GL_NEEDS (
      yuv_enters_gl_as_rgba_by_its_matrix_and_range, "element:gldownload"),
  TEST_GL (yuv_leaves_gl_as_rgba_by_its_matrix_and_range),
  /* CUDA refuses a filtering texture object on a GL texture. */
  TEST_GL_NEEDS (rgba_is_resized_within_one_of_bilinear, "element:glupload"),
  TEST_GL (every_format_is_resized_within_one_of_bilinear),
  TEST_GL_NEEDS (yuv_is_resized_and_converted_at_once, "element:glupload"),
  TEST_GL (interlaced_frames_take_their_chroma_by_field),
  TEST_GL (resizing_keeps_the_fields_apart),
  TEST_GL (alternate_fields_cross_as_pictures_of_half_the_height),
  TEST_PROBED (gles_gives_the_same_pixels, NULL, test_probe_gles),
  TEST_GL_NEEDS (a_photograph_of_odd_size_keeps_its_colours, "samples"),
};

TEST_GL_MAIN (tests)
