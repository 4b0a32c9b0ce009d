/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* surfaceupload, and through it the input side of the library. */

#include "support/faults.h"
#include "support/lazydevice.h"

#include <gst/app/app.h>
#include <gst/surface/memory/gstsurfaceframe.h>

static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_GRAY16_LE,
  GST_VIDEO_FORMAT_GRAY16_BE, GST_VIDEO_FORMAT_NV24, GST_VIDEO_FORMAT_NV12,
  GST_VIDEO_FORMAT_NV21, GST_VIDEO_FORMAT_NV16, GST_VIDEO_FORMAT_I420,
  GST_VIDEO_FORMAT_Y444, GST_VIDEO_FORMAT_GRAY8, GST_VIDEO_FORMAT_RGBA,
  GST_VIDEO_FORMAT_P010_10LE, GST_VIDEO_FORMAT_Y444_16LE };

/* The second element has another pitch, so it copies on the device and the
 * result has to be downloaded. */
#define THROUGH_THE_DEVICE \
  "surfaceupload pitch-align=256 ! surfaceupload pitch-align=1"

GST_START_TEST (every_format_and_packing_survives_the_device)
{
  static const TestPacking packings[] = { { .no_meta = TRUE },
    { .tight = TRUE, .no_meta = TRUE }, { .tight = TRUE, .gap = 3 },
    { .pitches = { 301, 555, 299 }, .separate = TRUE, .gap = 1 } };
  static const guint sizes[][2] = { { 1, 1 }, { 64, 48 }, { 67, 41 } };
  g_autoptr (GstHarness) h = test_harness_new (THROUGH_THE_DEVICE);

  test_harness_allow_video_meta (h);
  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    for (guint s = 0; s < G_N_ELEMENTS (sizes); s++) {
      for (guint p = 0; p < G_N_ELEMENTS (packings); p++) {
        g_autoptr (TestPicture) in = test_picture_new_random (
            formats[f], sizes[s][0], sizes[s][1], p);
        g_autoptr (TestPicture) out = test_harness_process (
            h, in, &packings[p]);

        test_assert_pictures_equal (out, in);
      }
    }
  }
  test_expect_no_message (h->element, GST_MESSAGE_WARNING);
}
GST_END_TEST;

/* Threads share the copy of a big plane, which is uploaded band by band. Chroma
 * is big enough to bypass the caches too. */
GST_START_TEST (big_frames_survive_the_device)
{
  static const TestPacking packings[] = { { .tight = TRUE },
    { .pitches = { 2051, 4099 }, .gap = 5 } };
  static const guint widths[] = { 2048, 2041 };
  /* In the second, rows start at any alignment. */
  static const gchar *const chains[] = { THROUGH_THE_DEVICE,
    "surfaceupload pitch-align=1 ! surfaceupload pitch-align=256" };

  for (guint c = 0; c < G_N_ELEMENTS (chains); c++) {
    g_autoptr (GstHarness) h = test_harness_new ("%s", chains[c]);

    test_harness_allow_video_meta (h);
    for (guint i = 0; i < 4; i++) {
      g_autoptr (TestPicture) in = test_picture_new_random (
          GST_VIDEO_FORMAT_NV24, widths[i / 2], 1031, i);
      g_autoptr (TestPicture) out = test_harness_process (
          h, in, &packings[i % 2]);

      test_assert_pictures_equal (out, in);
    }
  }
}
GST_END_TEST;

/* The lazy device would find memory that was freed with bands still queued. */
GST_START_TEST (a_band_that_fails_is_an_error)
{
  g_autoptr (GstSurfaceDevice) lazy = test_lazy_device_new ();
  g_autoptr (TestPicture) in = frame_new (2048, 512, 0);
  g_autoptr (GstCaps) caps = test_picture_caps (in);
  TestFault fault = TEST_FAULT_FATAL;

  for (guint failing = 1; fault != TEST_FAULT_NOT_REACHED; failing++) {
    g_autoptr (TestFaultyDevice) device = test_faulty_device_new (
        lazy, failing);
    g_autoptr (TestPipeline) pipeline = test_pipeline_new (
        "appsrc name=in ! gray16convert backend=auto ! fakesink");
    GstAppSrc *src = GST_APP_SRC (test_child (pipeline, "in"));
    g_autoptr (GstMessage) end = NULL;

    test_faulty_device_offer (device, pipeline);
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    gst_app_src_set_caps (src, caps);
    gst_app_src_push_buffer (src, test_picture_to_buffer (in, NULL));
    gst_app_src_end_of_stream (src);
    end = test_expect_end_for_fault (
        pipeline, device, failing, 60 * GST_SECOND);
    fault = test_faulty_device_get_fault (device);
  }
}
GST_END_TEST;

GST_START_TEST (frames_arrive_on_the_device)
{
  g_autoptr (GstHarness) h = test_harness_new ("surfaceupload");
  g_autoptr (TestPicture) in = test_picture_new_random (
      GST_VIDEO_FORMAT_NV12, 64, 48, 1);
  g_autoptr (GstSurfaceDevice) device = NULL;
  g_autoptr (GstBuffer) out = NULL;

  fail_unless_equals_int (test_harness_push (h, in, NULL), GST_FLOW_OK);
  out = gst_harness_pull (h);
  device = gst_surface_buffer_find_device (out);
  fail_unless (device != NULL);
  fail_unless_equals_string (
      gst_surface_backend_get_name (device->backend), test_backend);
}
GST_END_TEST;

GST_START_TEST (a_peer_without_meta_gets_the_default_layout_with_zero_padding)
{
  g_autoptr (GstHarness) h = test_harness_new (
      "surfaceupload pitch-align=256 ! surfaceupload");

  /* The scribbling makes recycled buffers dirty. */
  for (guint i = 0; i < 12; i++) {
    g_autoptr (TestPicture) in = test_picture_new (
        GST_VIDEO_FORMAT_NV24, 641, 5);
    g_autoptr (GstBuffer) out = NULL;
    g_autofree guint8 *expected = g_malloc0 (5 * (644 + 1284));

    memset (in->planes[0], 7, in->size);
    for (gsize y = 0; y < 5; y++) {
      memset (expected + y * 644, 7, 641);
      memset (expected + 5 * 644 + y * 1284, 7, 1282);
    }
    fail_unless_equals_int (test_harness_push (h, in, NULL), GST_FLOW_OK);
    out = gst_harness_pull (h);
    gst_check_buffer_data (out, expected, 5 * (644 + 1284));
    gst_buffer_memset (out, 0, 0xff, gst_buffer_get_size (out));
  }
}
GST_END_TEST;

GST_START_TEST (a_crop_meta_is_applied_once)
{
  g_autoptr (GstHarness) h = test_harness_new ("surfaceupload");
  g_autoptr (TestPicture) whole = test_picture_new_random (
      GST_VIDEO_FORMAT_NV12, 64, 48, 1);
  g_autoptr (TestPicture) expected = test_picture_new (
      GST_VIDEO_FORMAT_NV12, 20, 10);
  g_autoptr (TestPicture) picture = NULL;
  g_autoptr (GstBuffer) out = NULL;
  GstBuffer *in = test_picture_to_buffer (whole, &(TestPacking){ 0 });
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (in);

  crop->x = 6;
  crop->y = 4;
  crop->width = 20;
  crop->height = 10;
  for (guint c = 0; c < 3; c++) {
    guint step = c == 0 ? 1 : 2;

    for (guint i = 0; i < 200 / (step * step); i++) {
      guint x = i % (20 / step), y = i / (20 / step);

      test_picture_set (expected, c, x, y,
          test_picture_get (whole, c, x + 6 / step, y + 4 / step));
    }
  }

  test_harness_set_caps_for (h, expected);
  out = gst_harness_push_and_pull (h, in);
  picture = test_harness_read (h, out);
  test_assert_pictures_equal (picture, expected);
  fail_if (gst_buffer_get_video_crop_meta (out));
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST (every_format_and_packing_survives_the_device),
  TEST (big_frames_survive_the_device),
  TEST_NEEDS (a_band_that_fails_is_an_error, "on:cpu"),
  TEST_NEEDS (frames_arrive_on_the_device, "on:opencl,cuda"),
  TEST (a_peer_without_meta_gets_the_default_layout_with_zero_padding),
  TEST (a_crop_meta_is_applied_once),
};

TEST_MAIN (tests)
