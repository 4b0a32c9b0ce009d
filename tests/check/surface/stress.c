/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* State changes, flushes and property changes at any moment, and seeded random
 * input, valid and not. */

#include "support/frames.h"
#include "support/layouts.h"

#define STRESS_US (400 * G_TIME_SPAN_MILLISECOND)

#define SPLIT_AND_MERGE                                                      \
  "planesplit name=s s.src_y ! queue ! m.sink_y s.src_u ! queue ! m.sink_u " \
  "s.src_v ! queue ! m.sink_v planemerge name=m"

#define N_PICTURES 3
#define PERIOD (GST_SECOND / 30)
#define PATIENCE_US (60 * G_TIME_SPAN_SECOND)

/* The values that gray16convert's properties go through. */
static const struct
{
  const gchar *name;
  gboolean changes_pixels;
  gint n_values;
  const gchar *values[5];
} properties[] = {
  { "mode", TRUE, 5, { "shift", "window", "auto", "equalize", "pack" } },
  { "colormap", TRUE, 2, { "gray", "iron" } },
  { "signed", TRUE, 2, { "false", "true" } },
  { "roi-x", TRUE, 2, { "0", "3" } },
  /* Outside the frame, so the last good settings stay. */
  { "roi-x", FALSE, 1, { "500" } },
  { "post-messages", FALSE, 2, { "false", "true" } },
  { "n-threads", FALSE, 2, { "0", "3" } },
};

typedef struct
{
  GstHarness *h;
  GstElement *convert; /* or NULL */
  TestPicture *pictures[N_PICTURES]; /* frame n is pictures[n % N_PICTURES] */
  GHashTable *results[N_PICTURES]; /* the GBytes that each may become */

  GMutex lock; /* one thread at a time sends serialized events and buffers */
  gint running, interrupted;
  gint n_pushed, n_arrived;
} Stress;

static GBytes *
picture_bytes (const TestPicture *picture)
{
  return g_bytes_new (picture->planes[0], picture->size);
}

/* Notes what the pictures become, undisturbed, with every combination of the
 * properties from @first on. */
static void
learn_results (Stress *self, guint first)
{
  if (self->convert && properties[first].changes_pixels) {
    for (gint i = 0; i < properties[first].n_values; i++) {
      gst_util_set_object_arg (G_OBJECT (self->convert), properties[first].name,
          properties[first].values[i]);
      learn_results (self, first + 1);
    }
    return;
  }

  for (guint i = 0; i < N_PICTURES; i++) {
    g_autoptr (TestPicture) out = test_harness_process (
        self->h, self->pictures[i], NULL);

    g_hash_table_add (self->results[i], picture_bytes (out));
  }
}

static void
change_a_property (GstElement *element, GRand *rand)
{
  gint i = g_rand_int_range (rand, 0, G_N_ELEMENTS (properties));

  gst_util_set_object_arg (G_OBJECT (element), properties[i].name,
      properties[i].values[g_rand_int_range (rand, 0, properties[i].n_values)]);
}

static GstPadProbeReturn
check_arrival (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Stress *self = data;
  gint index = (gint) (GST_BUFFER_PTS (info->data) / PERIOD);
  gint expected = g_atomic_int_get (&self->n_arrived);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autoptr (TestPicture) out = test_picture_new_from_buffer (info->data, caps);
  g_autoptr (GBytes) bytes = picture_bytes (out);

  fail_unless (
      index == expected, "frame %d came in place of %d", index, expected);
  fail_unless (g_hash_table_contains (self->results[index % N_PICTURES], bytes),
      "frame %d has pixels that no settings give", index);
  g_atomic_int_inc (&self->n_arrived);
  return GST_PAD_PROBE_DROP;
}

static gpointer
keep_pushing (gpointer data)
{
  Stress *self = data;

  while (g_atomic_int_get (&self->running)) {
    GstBuffer *buffer;
    GstFlowReturn ret;

    g_mutex_lock (&self->lock);
    buffer = test_picture_to_buffer (
        self->pictures[self->n_pushed % N_PICTURES], NULL);
    GST_BUFFER_PTS (buffer) = self->n_pushed++ * PERIOD;
    GST_BUFFER_DURATION (buffer) = PERIOD;
    ret = gst_harness_push (self->h, buffer);
    if (ret != GST_FLOW_OK &&
        (ret != GST_FLOW_FLUSHING || !g_atomic_int_get (&self->interrupted))) {
      test_expect_no_message (self->h->element, GST_MESSAGE_ERROR);
      fail ("frame %d got %s", self->n_pushed - 1, gst_flow_get_name (ret));
    }
    g_mutex_unlock (&self->lock);
    g_usleep (100);
  }
  return NULL;
}

static void
wait_for_frames (Stress *self, gint count)
{
  gint64 deadline = g_get_monotonic_time () + PATIENCE_US;

  while (g_atomic_int_get (&self->n_arrived) < count) {
    test_expect_no_message (self->h->element, GST_MESSAGE_ERROR);
    fail_unless (g_get_monotonic_time () < deadline, "frame %d never came",
        g_atomic_int_get (&self->n_arrived));
    g_usleep (200);
  }
}

/* Flushes or restarts the chain, which may lose only the frames that are in it
 * then. Returns the number of the first frame after those. */
static gint
interrupt (Stress *self, GRand *rand)
{
  g_autoptr (GstCaps) caps = test_picture_caps (self->pictures[0]);
  GstHarness *h = self->h;
  gboolean flushes = g_rand_boolean (rand);
  GstSegment segment;
  gint next;

  g_atomic_int_set (&self->interrupted, TRUE);
  if (flushes)
    gst_harness_push_event (h, gst_event_new_flush_start ());
  else
    fail_unless (gst_element_set_state (
        h->element, g_rand_boolean (rand) ? GST_STATE_READY : GST_STATE_NULL));

  g_mutex_lock (&self->lock);
  /* At a start, a region outside the frame is rightly an error. */
  if (self->convert)
    g_object_set (self->convert, "roi-x", 0, NULL);
  if (flushes)
    fail_unless (gst_harness_push_event (h, gst_event_new_flush_stop (TRUE)));
  else
    fail_unless (gst_element_set_state (h->element, GST_STATE_PLAYING));

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (h, gst_event_new_stream_start ("stress"));
  gst_harness_push_event (h, gst_event_new_caps (caps));
  gst_harness_push_event (h, gst_event_new_segment (&segment));
  next = self->n_pushed;
  g_atomic_int_set (&self->n_arrived, next);
  g_atomic_int_set (&self->interrupted, FALSE);
  g_mutex_unlock (&self->lock);
  return next;
}

/* Undisturbed, the chain must be able to give back frames of @format as they
 * are. Disturbed, it must give each frame in turn, whole, with no error. */
static void
stress (const gchar *chain, GstVideoFormat format)
{
  g_autoptr (GstHarness) h = test_harness_new ("%s", chain);
  g_autoptr (GstElement) convert = gst_bin_get_by_name (
      GST_BIN (h->element), "c");
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  Stress self = { h, convert, .running = TRUE };
  GThread *thread;
  gint64 end;

  for (guint i = 0; i < N_PICTURES; i++) {
    self.pictures[i] = test_picture_new_random (format, 67, 41, i);
    self.results[i] = g_hash_table_new_full (
        g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL);
  }
  learn_results (&self, 0);
  gst_pad_add_probe (
      h->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, check_arrival, &self, NULL);
  thread = g_thread_new (NULL, keep_pushing, &self);

  end = g_get_monotonic_time () + STRESS_US;
  for (guint i = 0; i < 30 || g_get_monotonic_time () < end; i++) {
    wait_for_frames (&self, interrupt (&self, rand) + 1);
    for (guint n = 0; n < 3; n++) {
      if (convert)
        change_a_property (convert, rand);
      g_usleep (g_rand_int_range (rand, 0, 800));
    }
  }

  g_atomic_int_set (&self.running, FALSE);
  g_thread_join (thread);
  wait_for_frames (&self, self.n_pushed);
  gst_element_set_state (h->element, GST_STATE_NULL);
  test_expect_no_message (h->element, GST_MESSAGE_ERROR);

  for (guint i = 0; i < N_PICTURES; i++) {
    g_autoptr (GBytes) unchanged = picture_bytes (self.pictures[i]);

    fail_unless (g_hash_table_contains (self.results[i], unchanged));
    g_hash_table_unref (self.results[i]);
    test_picture_free (self.pictures[i]);
  }
}

GST_START_TEST (elements_survive_flushes_state_and_property_changes)
{
  g_autoptr (GstSurfaceDevice) device = test_open_device ();
  gsize baseline = get_counters ().live_bytes;
  guint references = GST_OBJECT_REFCOUNT_VALUE (device);

  stress ("surfaceupload ! gray16convert name=c smoothing=0 ! gray16unpack",
      GST_VIDEO_FORMAT_GRAY16_LE);
  stress ("surfaceupload ! " SPLIT_AND_MERGE, GST_VIDEO_FORMAT_NV12);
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
