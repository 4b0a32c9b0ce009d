/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Frames whose rows differ by their place: fields, and a sensor's stripes. */

#include "scenes.h"

#define COLORS                                                            \
  "gray16convert mode=window window-max=255 colormap=turbo ! capsfilter " \
  "caps=video/x-raw,format="

static TestPicture *
convert_as (const TestPicture *scene, const gchar *format, guint flags)
{
  g_autoptr (GstHarness) h = test_harness_new (COLORS "%s", format);
  GstBuffer *buffer = test_picture_to_buffer (scene, NULL);

  test_harness_allow_video_meta (h);
  test_harness_set_caps_for (h, scene);
  GST_BUFFER_FLAG_SET (buffer, flags);
  fail_unless_equals_int (gst_harness_push (h, buffer), GST_FLOW_OK);
  return test_harness_pull (h);
}

/* Each field of @out is what that field gives as a progressive frame. */
static void
assert_converted_by_field (
    const TestPicture *out, const TestPicture *scene, const gchar *format)
{
  const guint width = scene->info.width, height = scene->info.height;

  for (guint parity = 0; parity < 2; parity++) {
    g_autoptr (TestPicture) field = test_picture_new (
        GST_VIDEO_FORMAT_GRAY16_LE, width, (height + 1 - parity) / 2);
    g_autoptr (TestPicture) alone = NULL;

    for (guint i = 0; i < scene_count (field); i++)
      scene_set (field, i,
          test_picture_get (scene, 0, i % width, i / width * 2 + parity));
    alone = convert_as (field, format, 0);

    for (guint p = 0; p < out->n_planes; p++) {
      for (guint y = 0; y < alone->rows[p] && 2 * y + parity < out->rows[p];
           y++)
        fail_if (
            memcmp (out->planes[p] + (2 * y + parity) * out->row_bytes[p],
                alone->planes[p] + y * out->row_bytes[p], out->row_bytes[p]),
            "%ux%u %s: row %u of plane %u", width, height, format,
            2 * y + parity, p);
    }
  }
}

GST_START_TEST (subsampled_chroma_keeps_the_fields_apart)
{
  static const gchar *const formats[] = { "NV12", "I420", "P010_10LE" };

  for (guint i = 0; i < 4 * G_N_ELEMENTS (formats); i++) {
    g_autoptr (TestPicture) scene = scene_noise (131, 12 + i % 4, 0, 255, i);
    g_autoptr (TestPicture) out = NULL;

    scene->info.interlace_mode = i % 2 ? GST_VIDEO_INTERLACE_MODE_MIXED :
                                         GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    out = convert_as (
        scene, formats[i / 4], i % 2 ? GST_VIDEO_BUFFER_FLAG_INTERLACED : 0);
    assert_converted_by_field (out, scene, formats[i / 4]);
  }
}
GST_END_TEST;

GST_START_TEST (a_progressive_frame_in_a_mixed_stream_has_no_fields)
{
  g_autoptr (TestPicture) scene = scene_noise (131, 14, 0, 255, 1);
  g_autoptr (TestPicture) expected = convert_as (scene, "NV12", 0);
  g_autoptr (TestPicture) out = NULL;

  scene->info.interlace_mode = GST_VIDEO_INTERLACE_MODE_MIXED;
  out = convert_as (scene, "NV12", 0);
  test_assert_pictures_equal (out, expected);
}
GST_END_TEST;

/* Large frames are sampled. One row or column in each period is hot, which is
 * well above the 1% that the window leaves out. */
GST_START_TEST (no_short_period_hides_from_the_statistics)
{
  static const struct
  {
    guint width, height, period_x, period_y, phase;
  } stripes[] = { { 3840, 2160, 1, 2, 1 }, { 3840, 2160, 1, 10, 7 },
    { 1920, 1080, 1, 2, 1 }, { 1920, 1080, 1, 16, 5 }, { 1920, 1080, 3, 1, 1 },
    { 1920, 1080, 6, 1, 5 }, { 1920, 1080, 3, 3, 2 }, { 1280, 1024, 2, 2, 1 } };
  g_autoptr (GstHarness) h = test_harness_new (
      "gray16convert mode=auto smoothing=0 ! capsfilter "
      "caps=video/x-raw,format=GRAY8");

  for (guint s = 0; s < G_N_ELEMENTS (stripes); s++) {
    g_autoptr (TestPicture) scene = test_picture_new (
        GST_VIDEO_FORMAT_GRAY16_LE, stripes[s].width, stripes[s].height);
    g_autoptr (TestPicture) expected = test_picture_new (
        GST_VIDEO_FORMAT_GRAY8, stripes[s].width, stripes[s].height);
    g_autoptr (TestPicture) out = NULL;
    gsize i = 0;

    for (guint y = 0; y < stripes[s].height; y++) {
      for (guint x = 0; x < stripes[s].width; x++, i++) {
        gboolean hot = x % stripes[s].period_x ==
                stripes[s].phase % stripes[s].period_x &&
            y % stripes[s].period_y == stripes[s].phase % stripes[s].period_y;

        ((guint16 *) scene->planes[0])[i] = hot ? 3000 : 1000;
        expected->planes[0][i] = hot ? 255 : 0;
      }
    }
    out = test_harness_process (h, scene, NULL);
    test_assert_pictures_equal (out, expected);
  }
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST (subsampled_chroma_keeps_the_fields_apart),
  TEST (a_progressive_frame_in_a_mixed_stream_has_no_fields),
  TEST (no_short_period_hides_from_the_statistics),
};

TEST_MAIN (tests)
