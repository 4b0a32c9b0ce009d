/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "picture.h"

#include <gst/check/gstcheck.h>
#include <stdio.h>

TestPicture *
test_picture_new (GstVideoFormat format, guint width, guint height)
{
  TestPicture *self = g_new0 (TestPicture, 1);

  fail_unless (gst_video_info_set_format (&self->info, format, width, height));
  self->n_planes = GST_VIDEO_INFO_N_PLANES (&self->info);
  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (&self->info); c++) {
    guint plane = GST_VIDEO_INFO_COMP_PLANE (&self->info, c);

    self->row_bytes[plane] = (gsize) GST_VIDEO_INFO_COMP_WIDTH (
                                 &self->info, c) *
        GST_VIDEO_INFO_COMP_PSTRIDE (&self->info, c);
    self->rows[plane] = GST_VIDEO_INFO_COMP_HEIGHT (&self->info, c);
  }

  for (guint i = 0; i < self->n_planes; i++)
    self->size += self->row_bytes[i] * self->rows[i];
  self->planes[0] = g_malloc0 (self->size);
  for (guint i = 1; i < self->n_planes; i++)
    self->planes[i] = self->planes[i - 1] +
        self->row_bytes[i - 1] * self->rows[i - 1];
  return self;
}

TestPicture *
test_picture_new_random (
    GstVideoFormat format, guint width, guint height, guint32 seed)
{
  TestPicture *self = test_picture_new (format, width, height);
  guint64 state = seed * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) + 1;

  for (gsize i = 0; i < self->size; i += 4) {
    guint32 bits;

    state = state * G_GUINT64_CONSTANT (6364136223846793005) + 1;
    bits = state >> 32;
    memcpy (self->planes[0] + i, &bits, MIN (4, self->size - i));
  }
  return self;
}

TestPicture *
test_picture_new_from_file (const gchar *path, GstVideoFormat format,
    guint width, guint height, guint index)
{
  TestPicture *self = test_picture_new (format, width, height);
  g_autofree gchar *contents = NULL;
  gsize size;

  fail_unless (g_file_get_contents (path, &contents, &size, NULL),
      "cannot read %s", path);
  fail_unless (size >= (index + 1) * self->size, "%s is too short", path);
  memcpy (self->planes[0], contents + index * self->size, self->size);
  return self;
}

static void
exchange_with_buffer (const TestPicture *self, const GstVideoInfo *info,
    GstBuffer *buffer, GstMapFlags flags)
{
  GstVideoFrame frame;

  fail_unless (
      gst_video_frame_map (&frame, (GstVideoInfo *) info, buffer, flags));
  for (guint i = 0; i < self->n_planes; i++) {
    for (guint y = 0; y < self->rows[i]; y++) {
      guint8 *theirs = (guint8 *) frame.data[i] +
          (gsize) y * frame.info.stride[i];
      guint8 *ours = self->planes[i] + y * self->row_bytes[i];

      memcpy (flags & GST_MAP_WRITE ? theirs : ours,
          flags & GST_MAP_WRITE ? ours : theirs, self->row_bytes[i]);
    }
  }
  gst_video_frame_unmap (&frame);
}

TestPicture *
test_picture_new_from_buffer (GstBuffer *buffer, GstCaps *caps)
{
  TestPicture *self;
  GstVideoInfo info;

  fail_unless (buffer && caps && gst_video_info_from_caps (&info, caps),
      "there is no frame");
  self = test_picture_new (
      GST_VIDEO_INFO_FORMAT (&info), info.width, info.height);
  self->info = info;
  exchange_with_buffer (self, &info, buffer, GST_MAP_READ);
  return self;
}

void
test_picture_write (const TestPicture *self, GstBuffer *buffer)
{
  exchange_with_buffer (self, &self->info, buffer, GST_MAP_WRITE);
}

void
test_picture_free (TestPicture *self)
{
  g_free (self->planes[0]);
  g_free (self);
}

GstCaps *
test_picture_caps (const TestPicture *self)
{
  GstVideoInfo info = self->info;

  info.fps_n = 30;
  info.fps_d = 1;
  return gst_video_info_to_caps (&info);
}

static void
append_block (GstBuffer *buffer, GByteArray **block)
{
  gsize size = (*block)->len;
  guint8 *data = g_byte_array_free (*block, FALSE);

  gst_buffer_append_memory (
      buffer, gst_memory_new_wrapped (0, data, size, 0, size, data, g_free));
  *block = NULL;
}

GstBuffer *
test_picture_to_buffer (const TestPicture *self, const TestPacking *packing)
{
  static const TestPacking standard = { .no_meta = TRUE };
  gsize offsets[GST_VIDEO_MAX_PLANES] = { 0 }, total = 0;
  gint strides[GST_VIDEO_MAX_PLANES] = { 0 };
  GstBuffer *buffer = gst_buffer_new ();
  GByteArray *block = NULL;

  if (!packing)
    packing = &standard;

  for (guint i = 0; i < self->n_planes; i++) {
    gsize pitch = packing->pitches[i] ? packing->pitches[i] :
        packing->tight                ? self->row_bytes[i] :
                                        (gsize) self->info.stride[i];
    gsize size = packing->gap + pitch * self->rows[i];
    guint8 *plane;

    /* The default layout may have rows to spare. */
    if (!packing->tight && !packing->pitches[i])
      size = packing->gap +
          (i + 1 < self->n_planes ? self->info.offset[i + 1] :
                                    self->info.size) -
          self->info.offset[i];

    block = block ? block : g_byte_array_new ();
    g_byte_array_set_size (block, block->len + size);
    plane = memset (block->data + block->len - size, 0xff, size);
    for (guint y = 0; y < self->rows[i]; y++)
      memcpy (plane + packing->gap + y * pitch,
          self->planes[i] + y * self->row_bytes[i], self->row_bytes[i]);

    offsets[i] = total + packing->gap;
    strides[i] = (gint) pitch;
    total += size;
    if (packing->separate || i + 1 == self->n_planes)
      append_block (buffer, &block);
  }

  if (!packing->no_meta)
    gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE,
        GST_VIDEO_INFO_FORMAT (&self->info), self->info.width,
        self->info.height, self->n_planes, offsets, strides);
  return buffer;
}

static guint8 *
find_sample (const TestPicture *self, guint c, guint x, guint y)
{
  guint plane = GST_VIDEO_INFO_COMP_PLANE (&self->info, c);
  guint offset = GST_VIDEO_INFO_COMP_POFFSET (&self->info, c);

  /* GStreamer 1.22 puts P010's V one byte in, not two. */
  if (GST_VIDEO_INFO_COMP_DEPTH (&self->info, c) > 8)
    offset = GST_ROUND_UP_2 (offset);
  return self->planes[plane] + y * self->row_bytes[plane] +
      (gsize) x * GST_VIDEO_INFO_COMP_PSTRIDE (&self->info, c) + offset;
}

guint
test_picture_get (const TestPicture *self, guint c, guint x, guint y)
{
  const GstVideoFormatInfo *finfo = self->info.finfo;
  const guint8 *sample = find_sample (self, c, x, y);

  if (finfo->depth[c] == 8)
    return *sample;
  return (GST_VIDEO_FORMAT_INFO_IS_LE (finfo) ? GST_READ_UINT16_LE (sample) :
                                                GST_READ_UINT16_BE (sample)) >>
      finfo->shift[c];
}

void
test_picture_set (TestPicture *self, guint c, guint x, guint y, guint value)
{
  const GstVideoFormatInfo *finfo = self->info.finfo;
  guint8 *sample = find_sample (self, c, x, y);

  if (finfo->depth[c] == 8)
    *sample = value;
  else if (GST_VIDEO_FORMAT_INFO_IS_LE (finfo))
    GST_WRITE_UINT16_LE (sample, value << finfo->shift[c]);
  else
    GST_WRITE_UINT16_BE (sample, value << finfo->shift[c]);
}

#define FOR_EACH_SAMPLE(picture, c)                                           \
  for (gint y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT (&(picture)->info, c); y++) \
    for (gint x = 0; x < GST_VIDEO_INFO_COMP_WIDTH (&(picture)->info, c); x++)

void
test_picture_fill (TestPicture *self, guint c, guint value)
{
  FOR_EACH_SAMPLE (self, c) {
    test_picture_set (self, c, x, y, value);
  }
}

TestPicture *
test_picture_extract (const TestPicture *self, guint c)
{
  gboolean deep = GST_VIDEO_INFO_COMP_DEPTH (&self->info, c) > 8;
  TestPicture *plane = test_picture_new (
      deep ? GST_VIDEO_FORMAT_GRAY16_LE : GST_VIDEO_FORMAT_GRAY8,
      GST_VIDEO_INFO_COMP_WIDTH (&self->info, c),
      GST_VIDEO_INFO_COMP_HEIGHT (&self->info, c));

  FOR_EACH_SAMPLE (self, c) {
    memcpy (find_sample (plane, 0, x, y), find_sample (self, c, x, y),
        deep ? 2 : 1);
  }
  return plane;
}

void
test_assert_pictures_close (
    const TestPicture *actual, const TestPicture *expected, guint tolerance)
{
  fail_unless (actual != NULL, "there is no frame");
  fail_unless_equals_string (GST_VIDEO_INFO_NAME (&actual->info),
      GST_VIDEO_INFO_NAME (&expected->info));
  fail_unless_equals_int (actual->info.width, expected->info.width);
  fail_unless_equals_int (actual->info.height, expected->info.height);
  if (memcmp (actual->planes[0], expected->planes[0], actual->size) == 0)
    return;

  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (&actual->info); c++) {
    FOR_EACH_SAMPLE (actual, c) {
      gint got = (gint) test_picture_get (actual, c, x, y),
           wanted = (gint) test_picture_get (expected, c, x, y);

      /* Not fail_unless(): it logs every call, which is slow. */
      if ((guint) ABS (got - wanted) > tolerance)
        fail ("%dx%d %s: component %u at %d,%d is %d, not %d",
            actual->info.width, actual->info.height,
            GST_VIDEO_INFO_NAME (&actual->info), c, x, y, got, wanted);
    }
  }
  fail_unless (tolerance > 0, "the pictures differ in their unused bits");
}

void
test_assert_pictures_equal (
    const TestPicture *actual, const TestPicture *expected)
{
  test_assert_pictures_close (actual, expected, 0);
}

void
test_assert_component_is (const TestPicture *self, guint c, guint value)
{
  FOR_EACH_SAMPLE (self, c) {
    if (test_picture_get (self, c, x, y) != value)
      fail ("component %u at %d,%d is %u, not %u", c, x, y,
          test_picture_get (self, c, x, y), value);
  }
}
