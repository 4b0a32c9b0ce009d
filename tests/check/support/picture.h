/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Frames for tests, kept as tightly packed planes. None of this uses the
 * library under test. */

#pragma once

#include <gst/video/video.h>

typedef struct
{
  GstVideoInfo info;
  guint n_planes;
  gsize row_bytes[GST_VIDEO_MAX_PLANES];
  guint rows[GST_VIDEO_MAX_PLANES];
  guint8 *planes[GST_VIDEO_MAX_PLANES]; /* adjacent, in one block */
  gsize size;
} TestPicture;

/* How a picture lies in a buffer. Zeroed, it is GStreamer's default layout. */
typedef struct
{
  gboolean tight;
  gsize pitches[GST_VIDEO_MAX_PLANES]; /* 0 keeps the tight or default one */
  gsize gap; /* bytes before each plane */
  gboolean separate; /* one memory a plane */
  gboolean no_meta;
} TestPacking;

TestPicture *test_picture_new (
    GstVideoFormat format, guint width, guint height);
TestPicture *test_picture_new_random (
    GstVideoFormat format, guint width, guint height, guint32 seed);

/* Frame @index of a tightly packed raw file. */
TestPicture *test_picture_new_from_file (const gchar *path,
    GstVideoFormat format, guint width, guint height, guint index);

/* Reads a buffer as a stock element would, with gst_video_frame_map(). */
TestPicture *test_picture_new_from_buffer (GstBuffer *buffer, GstCaps *caps);

void test_picture_free (TestPicture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestPicture, test_picture_free)

/* Caps at 30 frames a second. */
GstCaps *test_picture_caps (const TestPicture *picture);

/* Ordinary memory, with 0xff between the rows. @packing may be NULL. */
GstBuffer *test_picture_to_buffer (
    const TestPicture *picture, const TestPacking *packing);

/* Writes the picture into an existing buffer, such as one from a pool. */
void test_picture_write (const TestPicture *picture, GstBuffer *buffer);

/* A component's code value, at coordinates within that component. */
guint test_picture_get (
    const TestPicture *picture, guint component, guint x, guint y);
void test_picture_set (
    TestPicture *picture, guint component, guint x, guint y, guint value);
void test_picture_fill (TestPicture *picture, guint component, guint value);

/* One component's stored bytes, as GRAY8 or GRAY16_LE. */
TestPicture *test_picture_extract (const TestPicture *picture, guint component);

void test_assert_pictures_equal (
    const TestPicture *actual, const TestPicture *expected);
void test_assert_pictures_close (
    const TestPicture *actual, const TestPicture *expected, guint tolerance);
void test_assert_component_is (
    const TestPicture *picture, guint component, guint value);
