/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* State changes, flushes and property changes at any moment, and seeded random
 * input, valid and not. */

#include "support/frames.h"
#include "support/layouts.h"

#define STRESS_US (400 * G_TIME_SPAN_MILLISECOND)

#define SPLIT_AND_MERGE                                                      \
  "planesplit name=s s.src_y ! queue ! m.sink_y s.src_u ! queue ! m.sink_u " \
  "s.src_v ! queue ! m.sink_v planemerge name=m"

static void
change_a_property (GstElement *element, GRand *rand)
{
  static const gchar *const changes[][2] = {
    { "mode", "shift" },
    { "mode", "window" },
    { "mode", "auto" },
    { "mode", "equalize" },
    { "mode", "pack" },
    { "colormap", "iron" },
    { "colormap", "gray" },
    { "roi-x", "500" },
    { "roi-x", "0" },
    { "roi-x", "3" },
    { "post-messages", "true" },
    { "post-messages", "false" },
    { "signed", "true" },
    { "signed", "false" },
    { "n-threads", "3" },
  };
  const gchar *const *change =
      changes[g_rand_int_range (rand, 0, G_N_ELEMENTS (changes))];

  gst_util_set_object_arg (G_OBJECT (element), change[0], change[1]);
}

typedef struct
{
  GstHarness *h;
  TestPicture *picture;
  GMutex lock; /* one thread at a time sends serialized events and buffers */
  gint running;
} Pusher;

static void
restart_stream (GstHarness *h, const TestPicture *picture)
{
  g_autoptr (GstCaps) caps = test_picture_caps (picture);
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (h, gst_event_new_stream_start ("stress"));
  gst_harness_push_event (h, gst_event_new_caps (caps));
  gst_harness_push_event (h, gst_event_new_segment (&segment));
}

static gpointer
keep_pushing (gpointer data)
{
  Pusher *pusher = data;

  while (g_atomic_int_get (&pusher->running)) {
    g_mutex_lock (&pusher->lock);
    gst_harness_push (
        pusher->h, test_picture_to_buffer (pusher->picture, NULL));
    g_mutex_unlock (&pusher->lock);
    g_usleep (100);
  }
  return NULL;
}

/* Afterwards the chain must still give back @picture. */
static void
stress (const gchar *chain, TestPicture *picture)
{
  g_autoptr (GstHarness) h = test_harness_new ("%s", chain);
  g_autoptr (GstElement) convert = gst_bin_get_by_name (
      GST_BIN (h->element), "c");
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (TestPicture) out = NULL;
  Pusher pusher = { h, picture, .running = TRUE };
  gint64 end = g_get_monotonic_time () + STRESS_US;
  GThread *thread;

  gst_bus_set_flushing (GST_ELEMENT_BUS (h->element), TRUE);
  /* Kernels are compiled for the first frame, which would use up the time. */
  test_picture_free (test_harness_process (h, picture, NULL));
  gst_harness_set_drop_buffers (h, TRUE);
  thread = g_thread_new (NULL, keep_pushing, &pusher);

  for (guint i = 0; i < 30 || g_get_monotonic_time () < end; i++) {
    gboolean flushes = g_rand_boolean (rand);

    for (guint n = 0; n < 3; n++) {
      if (convert)
        change_a_property (convert, rand);
      g_usleep (g_rand_int_range (rand, 0, 800));
    }

    if (flushes)
      gst_harness_push_event (h, gst_event_new_flush_start ());
    else
      gst_element_set_state (
          h->element, g_rand_boolean (rand) ? GST_STATE_READY : GST_STATE_NULL);

    g_mutex_lock (&pusher.lock);
    if (flushes)
      gst_harness_push_event (h, gst_event_new_flush_stop (TRUE));
    else
      gst_element_set_state (h->element, GST_STATE_PLAYING);
    restart_stream (h, picture);
    g_mutex_unlock (&pusher.lock);
  }

  g_atomic_int_set (&pusher.running, FALSE);
  gst_element_set_state (h->element, GST_STATE_READY);
  g_thread_join (thread);

  if (convert)
    g_object_set (convert, "mode", 4, "roi-x", 0, NULL);
  gst_harness_set_drop_buffers (h, FALSE);
  gst_element_set_state (h->element, GST_STATE_PLAYING);
  restart_stream (h, picture);
  out = test_harness_process (h, picture, NULL);
  test_assert_pictures_equal (out, picture);
}

GST_START_TEST (elements_survive_flushes_state_and_property_changes)
{
  g_autoptr (GstSurfaceDevice) device = test_open_device ();
  g_autoptr (TestPicture) gray = frame_new (67, 41, 1);
  g_autoptr (TestPicture) yuv = test_picture_new_random (
      GST_VIDEO_FORMAT_NV12, 67, 41, 1);
  gsize baseline = get_counters ().live_bytes;
  guint references = GST_OBJECT_REFCOUNT_VALUE (device);

  stress ("surfaceupload ! gray16convert name=c ! gray16unpack", gray);
  stress ("surfaceupload ! " SPLIT_AND_MERGE, yuv);
  expect_released (baseline, device, references);
}
GST_END_TEST;

GST_START_TEST (random_layouts_give_exact_frames_or_errors)
{
  static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_NV12,
    GST_VIDEO_FORMAT_NV21, GST_VIDEO_FORMAT_NV16, GST_VIDEO_FORMAT_NV24,
    GST_VIDEO_FORMAT_I420, GST_VIDEO_FORMAT_Y444, GST_VIDEO_FORMAT_P010_10LE,
    GST_VIDEO_FORMAT_GRAY16_LE, GST_VIDEO_FORMAT_GRAY16_BE,
    GST_VIDEO_FORMAT_GRAY8, GST_VIDEO_FORMAT_RGBA, GST_VIDEO_FORMAT_Y444_16LE };

  test_random_layouts (
      "surfaceupload pitch-align=%d ! surfaceupload pitch-align=8", formats,
      G_N_ELEMENTS (formats));
  test_random_layouts (SPLIT_AND_MERGE " pitch-align=%d", formats, 7);
  test_random_layouts (
      "gray16convert mode=pack pitch-align=%d ! gray16unpack", formats + 7, 1);
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST (elements_survive_flushes_state_and_property_changes),
  TEST (random_layouts_give_exact_frames_or_errors),
};

TEST_MAIN (tests)
