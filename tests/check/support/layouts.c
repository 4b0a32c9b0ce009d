/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "layouts.h"

/* Breaks the buffer in a way that must be refused. */
static void
spoil (GstBuffer *buffer, const TestPicture *picture, GRand *rand)
{
  GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  guint plane = g_rand_int_range (rand, 0, (gint) picture->n_planes);

  switch (meta ? g_rand_int_range (rand, 0, 5) : 0) {
    case 0:
      gst_buffer_set_size (
          buffer, g_rand_int_range (rand, 0, (gint) picture->size));
      break;
    case 1:
      meta->stride[plane] = g_rand_int_range (
          rand, -300, (gint) picture->row_bytes[plane]);
      break;
    case 2:
      meta->offset[plane] = gst_buffer_get_size (buffer) -
          g_rand_int_range (rand, 0, (gint) picture->row_bytes[plane]);
      break;
    case 3:
      meta->height--;
      break;
    default:
      meta->n_planes++;
      break;
  }
}

/* The same bytes and meta, cut into two memories at any point. */
static GstBuffer *
cut_in_two (GstBuffer *buffer, GRand *rand)
{
  gsize cut = g_rand_int_range (rand, 0, (gint) gst_buffer_get_size (buffer));
  GstBuffer *both = gst_buffer_copy (buffer);

  gst_buffer_remove_all_memory (both);
  if (cut > 0)
    gst_buffer_copy_into (
        both, buffer, GST_BUFFER_COPY_MEMORY | GST_BUFFER_COPY_DEEP, 0, cut);
  gst_buffer_copy_into (both, buffer, GST_BUFFER_COPY_MEMORY, cut, -1);
  gst_buffer_unref (buffer);
  return both;
}

void
test_random_layouts (
    const gchar *chain, const GstVideoFormat *formats, guint n_formats)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);

  for (guint round = 0; round < 4; round++) {
    g_autoptr (GstHarness) h = test_harness_new (
        chain, round == 0 ? 0 : g_rand_int_range (rand, 1, 70));

    if (round % 2)
      test_harness_allow_video_meta (h);

    for (guint i = 0; i < 40; i++) {
      g_autoptr (TestPicture) in = test_picture_new_random (
          formats[g_rand_int_range (rand, 0, (gint) n_formats)],
          g_rand_int_range (rand, 1, 150), g_rand_int_range (rand, 1, 20), i);
      TestPacking packing = { .tight = g_rand_boolean (rand),
        .separate = g_rand_boolean (rand),
        .no_meta = g_rand_int_range (rand, 0, 3) == 0 };
      g_autoptr (TestPicture) out = NULL;
      GstBuffer *buffer;

      packing.gap = packing.no_meta ? 0 : g_rand_int_range (rand, 0, 20);
      for (guint p = 0; p < in->n_planes && !packing.no_meta; p++)
        packing.pitches[p] = in->row_bytes[p] + g_rand_int_range (rand, 0, 40);
      test_harness_set_caps_for (h, in);

      if (i % 4 == 3) {
        buffer = test_picture_to_buffer (in, &packing);
        spoil (buffer, in, rand);
        fail_unless_equals_int (gst_harness_push (h, buffer), GST_FLOW_ERROR);
        test_expect_message (h->element, GST_MESSAGE_ERROR, "The ", NULL);
      }

      buffer = test_picture_to_buffer (in, &packing);
      fail_unless_equals_int (
          gst_harness_push (h, i % 3 ? buffer : cut_in_two (buffer, rand)),
          GST_FLOW_OK);
      out = test_harness_pull (h);
      test_assert_pictures_equal (out, in);
    }
  }
}
