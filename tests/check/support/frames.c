/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "frames.h"

TestPicture *
frame_new (guint width, guint height, guint index)
{
  TestPicture *frame = test_picture_new_random (
      GST_VIDEO_FORMAT_GRAY16_LE, width, height, index);

  for (guint y = 0; y < height; y++) {
    for (guint x = 0; x < width; x++)
      frame->planes[0][2 * (y * width + x) + 1] = index + x + 3 * y;
  }
  return frame;
}

void
assert_frame_is (const TestPicture *out, guint index)
{
  fail_unless (out != NULL, "there is no frame %u", index);
  for (guint y = 0; y < out->rows[0]; y++) {
    for (guint x = 0; x < out->row_bytes[0]; x++) {
      if (out->planes[0][y * out->row_bytes[0] + x] !=
          (guint8) (index + x + 3 * y))
        fail ("frame %u has %u at %u,%u", index,
            out->planes[0][y * out->row_bytes[0] + x], x, y);
    }
  }
  for (gsize i = out->row_bytes[0] * out->rows[0]; i < out->size; i++) {
    if (out->planes[0][i] != 128)
      fail ("frame %u has chroma %u", index, out->planes[0][i]);
  }
}

void
assert_buffer_is (GstHarness *h, GstBuffer *buffer, guint index)
{
  g_autoptr (TestPicture) out = test_harness_read (h, buffer);

  assert_frame_is (out, index);
}

void
push_frame (GstHarness *h, guint width, guint height, guint index)
{
  g_autoptr (TestPicture) frame = frame_new (width, height, index);

  if (test_harness_push (h, frame, NULL) != GST_FLOW_OK) {
    test_expect_no_message (h->element, GST_MESSAGE_ERROR);
    fail ("frame %u was refused", index);
  }
}

GstBufferPool *
take_offered_pool (GstHarness *h, const TestPicture *picture, guint count)
{
  g_autoptr (GstCaps) caps = test_picture_caps (picture);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  GstStructure *config;
  GstBufferPool *pool;
  guint size;

  test_harness_set_caps_for (h, picture);
  fail_unless (gst_pad_peer_query (h->srcpad, query));
  gst_query_parse_nth_allocation_pool (query, 0, &pool, &size, NULL, NULL);
  config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, caps, size, count, count);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  fail_unless (gst_buffer_pool_set_config (pool, config) &&
      gst_buffer_pool_set_active (pool, TRUE));
  return pool;
}

static GstPadProbeReturn
answer_with_limit (GstPad *pad, GstPadProbeInfo *info, gpointer max)
{
  if (GST_QUERY_TYPE (info->data) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;

  gst_query_add_allocation_pool (
      info->data, NULL, 0, 0, GPOINTER_TO_UINT (max));
  return GST_PAD_PROBE_HANDLED;
}

void
limit_output_pool (GstHarness *h, guint max)
{
  gst_pad_add_probe (h->sinkpad,
      GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH,
      answer_with_limit, GUINT_TO_POINTER (max), NULL);
}

GstSurfaceCounters
get_counters (void)
{
  GstSurfaceCounters counters;

  gst_surface_get_counters (&counters);
  return counters;
}

void
expect_released (gsize live_bytes, gpointer object, guint references)
{
  for (guint waited = 0; waited < 10000 &&
       (get_counters ().live_bytes != live_bytes ||
           (guint) GST_OBJECT_REFCOUNT_VALUE (object) != references);
       waited++)
    g_usleep (G_TIME_SPAN_MILLISECOND);

  fail_unless_equals_uint64 (get_counters ().live_bytes, live_bytes);
  fail_unless_equals_int (GST_OBJECT_REFCOUNT_VALUE (object), references);
}
