/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* surfacekernel while frames flow: changes, and work in flight. */

#include "common.h"

#include <gst/surface/memory/gstsurface.h>

#define FORMAT(name) GST_VIDEO_FORMAT_##name
#define OFFSET_SOURCE PIXEL "{ store(out, 0, load(in, 0, x, y) + offset); }"
#define BROKEN_SOURCE PIXEL "{ mistake; }"

static void
set (GstHarness *h, const gchar *property, const gchar *value)
{
  gst_util_set_object_arg (
      G_OBJECT (test_child (h->element, "k")), property, value);
}

/* Asserts what a frame of tens becomes. */
static void
assert_gives (GstHarness *h, GstVideoFormat format, guint width, guint value)
{
  g_autoptr (TestPicture) in = test_picture_new (format, width, 5);
  g_autoptr (TestPicture) out = NULL;

  test_picture_fill (in, 0, 10);
  out = test_harness_process (h, in, NULL);
  test_assert_component_is (out, 0, value);
}

static void
assert_next_is (GstHarness *h, guint value)
{
  assert_gives (h, FORMAT (GRAY16_LE), 33, value);
}

static gint compiles;

static void
count_compiles (GstDebugCategory *category, GstDebugLevel level,
    const gchar *file, const gchar *function, gint line, GObject *object,
    GstDebugMessage *message, gpointer data)
{
  if (g_str_has_prefix (gst_debug_message_get (message), "compiling"))
    g_atomic_int_inc (&compiles);
}

GST_START_TEST (new_values_and_sizes_apply_at_once_without_a_compile)
{
  g_autoptr (GstHarness) h = kernel_harness_new (
      GAIN_SOURCE, "params=p,gain=2.0,spare=0");

  compiles = 0;
  gst_debug_remove_log_function (gst_debug_log_default);
  gst_debug_add_log_function (count_compiles, NULL, NULL);
  gst_debug_set_threshold_for_name ("surfacekernel", GST_LEVEL_INFO);

  assert_next_is (h, 20);
  set (h, "params", "other,spare=1,gain=3");
  assert_next_is (h, 30);
  set (h, "params", "p,gain=(float)0.5,spare=true");
  assert_gives (h, FORMAT (GRAY16_LE), 70, 5);
  set (h, "params", "p,gain=5/2,spare=(guint64)1");
  assert_next_is (h, 25);
  fail_unless_equals_int (compiles, 1);

  gst_debug_unset_threshold_for_name ("surfacekernel");
  gst_debug_remove_log_function (count_compiles);
}
GST_END_TEST;

GST_START_TEST (a_source_and_its_params_are_swapped_in_together)
{
  g_autoptr (GstHarness) h = kernel_harness_new (
      GAIN_SOURCE, "params=p,gain=2");
  g_autoptr (GstStructure) params = gst_structure_from_string (
      "p,offset=7", NULL);

  assert_next_is (h, 20);
  g_object_set (test_child (h->element, "k"), "source", OFFSET_SOURCE, "params",
      params, NULL);
  assert_next_is (h, 17);
  test_expect_no_message (h->element, GST_MESSAGE_WARNING);

  /* One after the other, they are complete only after the second. */
  set (h, "source", GAIN_SOURCE);
  test_expect_message (h->element, GST_MESSAGE_WARNING, "gain", NULL);
  assert_next_is (h, 17);
  set (h, "params", "p,gain=4");
  assert_next_is (h, 40);
}
GST_END_TEST;

GST_START_TEST (the_old_kernel_outlives_a_bad_change)
{
  g_autoptr (GstHarness) h = kernel_harness_new (
      GAIN_SOURCE, "params=p,gain=2");

  assert_next_is (h, 20);
  set (h, "source", BROKEN_SOURCE);
  test_expect_message (
      h->element, GST_MESSAGE_WARNING, "keeps running", "mistake", NULL);
  assert_next_is (h, 20);

  /* It still follows params and caps, and there is no further warning. */
  set (h, "params", "p,gain=3");
  assert_next_is (h, 30);
  assert_gives (h, FORMAT (GRAY8), 33, 30);
  test_expect_no_message (h->element, GST_MESSAGE_WARNING);

  set (h, "params", "p,gain=high");
  test_expect_message (h->element, GST_MESSAGE_WARNING, "not a number", NULL);
  set (h, "location", "absent.kernel");
  test_expect_message (h->element, GST_MESSAGE_WARNING, "absent.kernel", NULL);
  assert_gives (h, FORMAT (GRAY8), 33, 30);
}
GST_END_TEST;

GST_START_TEST (a_change_before_the_first_frame_is_like_any_other)
{
  g_autoptr (GstHarness) bad = kernel_harness_new (
      GAIN_SOURCE, "params=p,gain=2");
  g_autoptr (GstHarness) good = kernel_harness_new (BROKEN_SOURCE, "");

  set (bad, "source", BROKEN_SOURCE);
  set (bad, "params", "p,gain=3");
  assert_next_is (bad, 30);
  test_expect_message (bad->element, GST_MESSAGE_WARNING, "mistake", NULL);

  set (good, "source", GAIN_SOURCE);
  set (good, "params", "p,gain=4");
  assert_next_is (good, 40);
  test_expect_no_message (good->element, GST_MESSAGE_WARNING);
}
GST_END_TEST;

static GstPadProbeReturn
limit_pool (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);

  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_query_add_allocation_pool (query, NULL, 0, 2, 2);
  return GST_PAD_PROBE_HANDLED;
}

static GstPadProbeReturn
note_memory (GstPad *pad, GstPadProbeInfo *info, gpointer memories)
{
  g_hash_table_add (
      memories, gst_buffer_peek_memory (GST_PAD_PROBE_INFO_BUFFER (info), 0));
  return GST_PAD_PROBE_OK;
}

static GstBufferPool *
take_pool_of_two (GstHarness *h)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->srcpad);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  GstStructure *config;
  GstBufferPool *pool;
  guint size;

  fail_unless (gst_pad_peer_query (h->srcpad, query));
  gst_query_parse_nth_allocation_pool (query, 0, &pool, &size, NULL, NULL);
  config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, caps, size, 2, 2);
  fail_unless (gst_buffer_pool_set_config (pool, config));
  fail_unless (gst_buffer_pool_set_active (pool, TRUE));
  return pool;
}

/* The slow kernel reads its input last, and has two buffers on either side. A
 * second kernel keeps every frame, so that the host never waits to read one. */
GST_START_TEST (a_slow_kernel_with_pools_of_two_keeps_each_frame_its_own)
{
  g_autofree gchar *copy = kernel_source (GAIN_SOURCE);
  g_autofree gchar *rest = g_strdup_printf (
      "params=p,turns=%d ! surfacekernel %s params=p,gain=1",
      kernel_backend_is_gpu () ? 100000 : 4000, copy);
  g_autoptr (GstHarness) h = kernel_harness_new (PIXEL
      "{\n"
      "  float two = x;\n"
      "  for (int i = 0; i < turns; i++)\n"
      "    two = two * 0.5f + 1.0f;\n"
      "  store(out, 0, load(in, 0, x, y + two - 1.5f));\n"
      "}",
      rest);
  g_autoptr (GstPad) between = gst_element_get_static_pad (
      test_child (h->element, "k"), "src");
  g_autoptr (GHashTable) memories = g_hash_table_new (NULL, NULL);
  g_autoptr (TestPicture) in = test_picture_new (FORMAT (GRAY16_LE), 64, 16);
  g_autoptr (GstBufferPool) pool = NULL;
  const guint n_frames = 40;

  gst_pad_add_probe (
      between, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, limit_pool, NULL, NULL);
  gst_pad_add_probe (
      between, GST_PAD_PROBE_TYPE_BUFFER, note_memory, memories, NULL);
  test_harness_set_caps_for (h, in);
  pool = take_pool_of_two (h);

  for (guint i = 1; i <= n_frames; i++) {
    GstBuffer *buffer;

    fail_unless_equals_int (
        gst_buffer_pool_acquire_buffer (pool, &buffer, NULL), GST_FLOW_OK);
    test_picture_fill (in, 0, i);
    test_picture_write (in, buffer);
    fail_unless_equals_int (gst_harness_push (h, buffer), GST_FLOW_OK);
  }
  for (guint i = 1; i <= n_frames; i++) {
    g_autoptr (TestPicture) out = test_harness_pull (h);

    test_assert_component_is (out, 0, i);
  }
  fail_unless (g_hash_table_size (memories) <= 2);
  gst_buffer_pool_set_active (pool, FALSE);
}
GST_END_TEST;

static void
change_properties (GstHarness *h, guint turn)
{
  g_autofree gchar *params = g_strdup_printf (
      "p,gain=%u,offset=%u", turn % 9 + 1, turn % 9 * 10);

  set (h, "params", params);
  if (turn % 50 == 49)
    set (h, "source", turn % 100 == 49 ? OFFSET_SOURCE : GAIN_SOURCE);
}

static GstPadProbeReturn
check_frame (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  guint16 values[64];

  gst_buffer_extract (
      GST_PAD_PROBE_INFO_BUFFER (info), 0, values, sizeof values);
  for (guint i = 0; i < G_N_ELEMENTS (values); i++) {
    if (values[i] != values[0] || values[i] % 10 != 0 || values[i] == 0)
      fail ("a frame has %u and %u", values[0], values[i]);
  }
  g_atomic_int_inc ((gint *) count);
  return GST_PAD_PROBE_DROP;
}

typedef struct
{
  GstHarness *h;
  gint frames, stop;
  GMutex lock; /* a restart must not come between a frame and its events */
} Stress;

static gpointer
push_frames (gpointer data)
{
  Stress *stress = data;
  g_autoptr (TestPicture) in = test_picture_new (FORMAT (GRAY16_LE), 32, 2);
  g_autoptr (GstCaps) caps = test_picture_caps (in);
  GstPad *pad = stress->h->srcpad;
  GstSegment segment;

  test_picture_fill (in, 0, 10);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  for (guint i = 0; !g_atomic_int_get (&stress->stop); i++) {
    g_mutex_lock (&stress->lock);
    gst_pad_push_event (pad, gst_event_new_stream_start ("stress"));
    gst_pad_push_event (pad, gst_event_new_caps (caps));
    gst_pad_push_event (pad, gst_event_new_segment (&segment));
    gst_pad_push (pad, test_picture_to_buffer (in, NULL));
    if (i % 8 == 7) {
      gst_pad_push_event (pad, gst_event_new_flush_start ());
      gst_pad_push_event (pad, gst_event_new_flush_stop (TRUE));
    }
    g_mutex_unlock (&stress->lock);
    g_usleep (200);
  }
  return NULL;
}

static gpointer
change_states (gpointer data)
{
  Stress *stress = data;

  for (guint i = 0; i < 6; i++) {
    gint target = g_atomic_int_get (&stress->frames) + 20;

    while (g_atomic_int_get (&stress->frames) < target)
      g_usleep (1000);
    gst_element_set_state (
        stress->h->element, i % 2 ? GST_STATE_READY : GST_STATE_NULL);
    g_mutex_lock (&stress->lock);
    gst_element_set_state (stress->h->element, GST_STATE_PLAYING);
    g_mutex_unlock (&stress->lock);
  }
  g_atomic_int_set (&stress->stop, TRUE);
  return NULL;
}

GST_START_TEST (states_flushes_and_properties_may_change_at_any_time)
{
  GstSurfaceCounters before, after;
  GThread *pusher, *changer;
  Stress stress = { .h = NULL };

  gst_surface_get_counters (&before);
  stress.h = kernel_harness_new (GAIN_SOURCE, "params=p,gain=1,offset=0");
  gst_pad_add_probe (stress.h->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, check_frame,
      &stress.frames, NULL);
  pusher = g_thread_new ("push", push_frames, &stress);
  changer = g_thread_new ("states", change_states, &stress);
  for (guint turn = 0; !g_atomic_int_get (&stress.stop); turn++) {
    change_properties (stress.h, turn);
    g_usleep (1000);
  }
  g_thread_join (pusher);
  g_thread_join (changer);

  test_expect_no_message (stress.h->element, GST_MESSAGE_ERROR);
  test_harness_free (stress.h);
  gst_surface_get_counters (&after);
  fail_unless_equals_int (after.live_bytes, before.live_bytes);
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST_NEEDS (new_values_and_sizes_apply_at_once_without_a_compile, COMPILING),
  TEST_NEEDS (a_source_and_its_params_are_swapped_in_together, COMPILING),
  TEST_NEEDS (the_old_kernel_outlives_a_bad_change, COMPILING),
  TEST_NEEDS (a_change_before_the_first_frame_is_like_any_other, COMPILING),
  /* Frames were silently mixed up when a pool reused one still in flight. */
  TEST_NEEDS (
      a_slow_kernel_with_pools_of_two_keeps_each_frame_its_own, COMPILING),
  TEST_NEEDS (states_flushes_and_properties_may_change_at_any_time, COMPILING),
};

TEST_MAIN (tests)
