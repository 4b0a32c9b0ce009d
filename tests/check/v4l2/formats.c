/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What can be checked of gray16v4l2src with no driver. */

#include "ext/v4l2/gstcameraformat.h"
#include "support/harness.h"

#include <glib/gstdio.h>
#include <linux/videodev2.h>

/* The bytes follow Linux's pixfmt-yuv-luma.rst, pixfmt-z16.rst and the pages of
 * the packed Bayer formats. Each row has two bytes of padding. */
GST_START_TEST (formats_that_vivid_lacks_mean_what_linux_documents)
{
  static const struct
  {
    guint32 fourcc;
    const gchar *fields;
    gsize size;
    guint8 bytes[8];
    guint16 samples[4];
  } cases[] = {
    { V4L2_PIX_FMT_Z16, "sample-invalid=0", 8,
        { 0, 0, 0xe8, 0x03, 0xff, 0xff, 1, 0 }, { 0, 1000, 65535, 1 } },
    { V4L2_PIX_FMT_Y14, "sample-bits=14", 8,
        { 0xbc, 0x2a, 0x23, 0x11, 0xef, 0x3d, 0x56, 4 },
        { 0x2abc, 0x1123, 0x3def, 0x456 } },
    { V4L2_PIX_FMT_Y10BPACK, "sample-bits=10", 5,
        { 0xa9, 0x53, 0xef, 0x0c, 0x58 }, { 0x2a5, 0x13e, 0x3c3, 0x58 } },
    { V4L2_PIX_FMT_Y10P, "sample-bits=10", 5, { 0xa9, 0x4f, 0xf0, 0x16, 0x39 },
        { 0x2a5, 0x13e, 0x3c3, 0x58 } },
    { V4L2_PIX_FMT_SRGGB10P, "sample-bits=10", 5,
        { 0xa9, 0x4f, 0xf0, 0x16, 0x39 }, { 0x2a5, 0x13e, 0x3c3, 0x58 } },
    { v4l2_fourcc ('Y', '1', '2', 'P'), "sample-bits=12", 6,
        { 0xab, 0x12, 0x3c, 0xde, 0x45, 0x6f },
        { 0xabc, 0x123, 0xdef, 0x456 } },
    { v4l2_fourcc ('Y', '1', '4', 'P'), "sample-bits=14", 7,
        { 0xaa, 0x44, 0xf7, 0x11, 0xfc, 0xf8, 0x5a },
        { 0x2abc, 0x1123, 0x3def, 0x456 } },
  };
  G_GNUC_UNUSED g_autoptr (GstSurfaceDevice) device = test_open_device ();

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *name = gst_camera_fourcc_to_name (cases[i].fourcc);
    const GstCameraFormat *format = gst_camera_format_from_name (name);
    const gsize pitch = cases[i].size + (format->packing ? 2 : 0);
    g_autoptr (GstHarness) h = test_harness_new ("gray16import");
    GstCaps *caps = gst_caps_new_full (
        gst_camera_format_to_structure (format), NULL);
    g_autofree gchar *text = g_strconcat (
        "video/x-raw,", cases[i].fields, NULL);
    g_autoptr (GstCaps) wanted = gst_caps_from_string (text);
    g_autoptr (GstCaps) given = NULL;
    g_autoptr (TestPicture) out = NULL;
    guint8 rows[20] = { 0 };

    memcpy (rows + pitch, cases[i].bytes, cases[i].size);
    gst_caps_set_simple (caps, "width", G_TYPE_INT, 4, "height", G_TYPE_INT, 2,
        "framerate", GST_TYPE_FRACTION, 0, 1, NULL);
    gst_harness_set_src_caps (h, caps);
    fail_unless_equals_int (
        gst_harness_push (h, gst_buffer_new_memdup (rows, 2 * pitch)),
        GST_FLOW_OK);
    out = test_harness_pull (h);
    given = gst_pad_get_current_caps (h->sinkpad);
    fail_if (memcmp (out->planes[0] + 8, cases[i].samples, 8), "%s", name);
    fail_unless (gst_caps_is_subset (given, wanted), "%s", name);
  }
}
GST_END_TEST;

GST_START_TEST (a_file_that_is_no_camera_is_an_error_that_lists_the_cameras)
{
  g_autofree gchar *path = NULL;

  g_close (g_file_open_tmp (NULL, &path, NULL), NULL);
  for (guint i = 0; i < 2; i++) {
    g_autoptr (TestPipeline) pipeline = test_pipeline_new (
        "gray16v4l2src device=%s ! fakesink", path);

    fail_unless_equals_int (gst_element_set_state (pipeline, GST_STATE_PLAYING),
        GST_STATE_CHANGE_FAILURE);
    test_expect_message (pipeline, GST_MESSAGE_ERROR, path,
        i == 0 ? "captures no video" : g_strerror (ENOENT),
        "Video devices here", NULL);
    g_unlink (path);
  }
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST (formats_that_vivid_lacks_mean_what_linux_documents),
  TEST_NEEDS (
      a_file_that_is_no_camera_is_an_error_that_lists_the_cameras, "on:cpu"),
};

TEST_MAIN (tests)
