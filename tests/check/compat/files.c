/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Recordings and kernel files of the release mean what they meant. */

#include "support/harness.h"

#define WIDTH 36
#define HEIGHT 24

static TestPicture *
read_frame (const gchar *name, GstVideoFormat format)
{
  g_autofree gchar *path = g_build_filename (RELEASE_DIR, name, NULL);

  return test_picture_new_from_file (path, format, WIDTH, HEIGHT, 0);
}

/* The release made the file @result of input.gray16le, with @element. */
static void
assert_gives (const gchar *element, const gchar *result, GstVideoFormat format,
    guint tolerance)
{
  g_autoptr (GstHarness) h = test_harness_new (
      "%s ! capsfilter caps=video/x-raw,format=%s", element,
      gst_video_format_to_string (format));
  g_autoptr (TestPicture) in = read_frame (
      "input.gray16le", GST_VIDEO_FORMAT_GRAY16_LE);
  g_autoptr (TestPicture) expected = read_frame (result, format);
  g_autoptr (TestPicture) out = test_harness_process (h, in, NULL);

  test_assert_pictures_close (out, expected, tolerance);
  test_expect_no_message (h->element, GST_MESSAGE_WARNING);
}

static void
assert_unpacks (const gchar *name, GstVideoFormat format)
{
  g_autoptr (GstHarness) h = test_harness_new ("gray16unpack");
  g_autoptr (TestPicture) packed = read_frame (name, format);
  g_autoptr (TestPicture) expected = read_frame (
      "input.gray16le", GST_VIDEO_FORMAT_GRAY16_LE);
  g_autoptr (TestPicture) out = test_harness_process (h, packed, NULL);

  test_assert_pictures_equal (out, expected);
}

GST_START_TEST (packed_frames_of_the_release_unpack_exactly)
{
  assert_unpacks ("pack.nv24", GST_VIDEO_FORMAT_NV24);
  assert_unpacks ("pack.y444", GST_VIDEO_FORMAT_Y444);
}
GST_END_TEST;

GST_START_TEST (pack_writes_the_bytes_that_the_release_wrote)
{
  assert_gives (
      "gray16convert mode=pack", "pack.nv24", GST_VIDEO_FORMAT_NV24, 0);
  assert_gives (
      "gray16convert mode=pack", "pack.y444", GST_VIDEO_FORMAT_Y444, 0);
}
GST_END_TEST;

#define KERNEL(file) \
  "surfacekernel location=\"" RELEASE_DIR "/" file "\" params=p,gain=100 "

GST_START_TEST (a_portable_kernel_gives_what_it_gave_in_the_release)
{
  /* The last bits of a float differ between devices. */
  assert_gives (
      KERNEL ("language.kernel"), "language.nv12", GST_VIDEO_FORMAT_NV12, 1);
}
GST_END_TEST;

GST_START_TEST (a_native_kernel_gives_what_it_gave_in_the_release)
{
  assert_gives (test_backend_is ("cuda") ?
          KERNEL ("native.cu") "language=cuda" :
          KERNEL ("native.cl") "language=opencl",
      "native.nv12", GST_VIDEO_FORMAT_NV12, 0);
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST (packed_frames_of_the_release_unpack_exactly),
  TEST (pack_writes_the_bytes_that_the_release_wrote),
  TEST_NEEDS (
      a_portable_kernel_gives_what_it_gave_in_the_release, "on:opencl,cuda"),
  TEST_NEEDS (
      a_native_kernel_gives_what_it_gave_in_the_release, "on:opencl,cuda"),
};

TEST_MAIN (tests)
