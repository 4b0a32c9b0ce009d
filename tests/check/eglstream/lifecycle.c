/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Starting, stopping and misconfiguring the two elements. */

#include "ends.h"
#include "support/faults.h"
#include "support/faultydevice.h"
#include "support/lazydevice.h"

#include <gio/gunixsocketaddress.h>
#include <glib/gstdio.h>
#include <gst/surface/memory/gstsurface.h>

static void
expect_refusal (const gchar *element, const gchar *properties, const gchar *why)
{
  g_autoptr (TestPipeline) pipeline = element_new (
      "%s backend=%s %s", element, test_backend, properties);

  fail_unless_equals_int (gst_element_set_state (pipeline, GST_STATE_PAUSED),
      GST_STATE_CHANGE_FAILURE);
  test_expect_message (pipeline, GST_MESSAGE_ERROR, why, NULL);
}

GST_START_TEST (a_stale_socket_is_reused_and_nothing_else_is_touched)
{
  g_autoptr (SocketPath) path = socket_path_new ();
  g_autofree gchar *property = g_strdup_printf ("socket-path=%s", path);
  g_autoptr (GSocketAddress) address = g_unix_socket_address_new (path);
  g_autoptr (GSocket) other = g_socket_new (
      G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, NULL);
  g_autoptr (Producer) producer = NULL;
  g_autoptr (TestPipeline) consumer = NULL;
  g_autofree gchar *contents = NULL;
  GStatBuf status;

  fail_unless (g_file_set_contents (path, "precious", -1, NULL));
  expect_refusal ("eglstreamsink", property, "not a socket");
  fail_unless (g_file_get_contents (path, &contents, NULL, NULL));
  fail_unless_equals_string (contents, "precious");
  g_unlink (path);

  fail_unless (g_socket_bind (other, address, FALSE, NULL));
  fail_unless (g_socket_listen (other, NULL));
  expect_refusal ("eglstreamsink", property, "in use");
  g_socket_close (other, NULL);
  fail_unless (g_file_test (path, G_FILE_TEST_EXISTS));

  producer = producer_new (path, "");
  fail_unless_equals_int (g_stat (path, &status), 0);
  fail_unless_equals_int (status.st_mode & 0777, 0600);

  expect_refusal ("eglstreamsink", property, "in use");
  consumer = consumer_new (path, "");
  producer_push (producer, 1);
  consumer_expect (consumer, 1);
  test_expect_no_message (producer->sink, GST_MESSAGE_WARNING);

  change_state_promptly (producer->sink, GST_STATE_READY);
  fail_if (g_file_test (path, G_FILE_TEST_EXISTS));
}
GST_END_TEST;

GST_START_TEST (settings_that_cannot_work_are_errors_that_name_the_remedy)
{
  g_autoptr (SocketPath) path = socket_path_new ();
  g_autofree gchar *too_long = g_strdup_printf (
      "socket-path=%s%0100d", path, 0);
  g_autofree gchar *no_folder = g_strdup_printf ("socket-path=%s/a/b", path);
  g_autofree gchar *forced = g_strdup_printf (
      "socket-path=%s transport=eglstream", path);

  expect_refusal ("eglstreamsink", "", "socket-path");
  expect_refusal ("eglstreamsrc", "", "socket-path");
  expect_refusal ("eglstreamsink", too_long, "only 107");
  expect_refusal ("eglstreamsink", no_folder, "folder");
  expect_refusal ("eglstreamsink", forced, "transport=shm");
  expect_refusal ("eglstreamsrc", forced, "transport=shm");
}
GST_END_TEST;

GST_START_TEST (a_named_transport_never_falls_back)
{
  g_autoptr (SocketPath) path = socket_path_new ();
  g_autoptr (Producer) producer = producer_new (path, "");
  g_autoptr (TestPipeline) consumer = consumer_new (path, "transport=shm");

  test_expect_message (consumer, GST_MESSAGE_ERROR, "in common", NULL);
  test_expect_message (producer->sink, GST_MESSAGE_WARNING, "in common", NULL);
}
GST_END_TEST;

GST_START_TEST (a_source_waits_for_its_producer_until_the_timeout)
{
  g_autoptr (SocketPath) path = socket_path_new ();
  g_autoptr (TestPipeline) patient = consumer_new (path, "");
  g_autoptr (TestPipeline) hasty = consumer_new (path, "timeout=50000000");
  g_autoptr (Producer) producer = NULL;

  test_expect_message (hasty, GST_MESSAGE_ERROR, path, "0.05 s", NULL);
  gst_element_set_state (hasty, GST_STATE_NULL);

  producer = producer_new (path, "");
  producer_push (producer, 1);
  consumer_expect (patient, 1);
}
GST_END_TEST;

static GstPadProbeReturn
count_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  g_atomic_int_inc ((gint *) count);
  return GST_PAD_PROBE_OK;
}

static void
expect_frames_then_eos (GstElement *consumer, guint n_frames)
{
  for (guint i = 0; i < n_frames; i++) {
    g_autoptr (GstSample) sample = consumer_pull (consumer);

    fail_unless_equals_int (
        GST_BUFFER_OFFSET (gst_sample_get_buffer (sample)), i);
  }
  consumer_expect_eos (consumer);
}

GST_START_TEST (a_full_fifo_holds_up_the_producer_but_no_state_change)
{
  g_autoptr (SocketPath) path = socket_path_new ();
  gint offered = 0;
  g_autoptr (TestPipeline) producer = test_pipeline_new (
      "videotestsrc num-buffers=12 ! video/x-raw,format=GRAY8 "
      "! eglstreamsink name=sink socket-path=%s sync=false fifo-length=3",
      path);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (
      test_child (producer, "sink"), "sink");
  g_autoptr (TestPipeline) consumer = NULL;

  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_BUFFER, count_buffer, &offered, NULL);
  gst_element_set_state (producer, GST_STATE_PLAYING);
  gst_element_get_state (producer, NULL, NULL, PATIENCE);
  change_state_promptly (producer, GST_STATE_PAUSED);
  change_state_promptly (producer, GST_STATE_PLAYING);
  fail_unless_equals_int (g_atomic_int_get (&offered), 1);

  /* Two at the appsink, three in the FIFO, and one that waits. */
  consumer = consumer_new (path, "");
  WAIT_UNTIL (g_atomic_int_get (&offered) >= 6);
  change_state_promptly (producer, GST_STATE_PAUSED);
  change_state_promptly (consumer, GST_STATE_PAUSED);
  change_state_promptly (producer, GST_STATE_PLAYING);
  change_state_promptly (consumer, GST_STATE_PLAYING);
  g_usleep (50000);
  fail_unless_equals_int (g_atomic_int_get (&offered), 6);

  expect_frames_then_eos (consumer, 12);
  test_pipeline_run (producer);
}
GST_END_TEST;

/* When a pause overtakes the streaming thread's waking, that thread comes to
 * wait for a consumer although the sink is paused. */
GST_START_TEST (playing_and_pausing_in_quick_succession_never_hangs)
{
  g_autoptr (SocketPath) path = socket_path_new ();
  g_autoptr (TestPipeline) producer = test_pipeline_new (
      "videotestsrc num-buffers=3 ! video/x-raw,format=GRAY8 "
      "! eglstreamsink socket-path=%s sync=false",
      path);
  g_autoptr (TestPipeline) consumer = NULL;

  change_state_promptly (producer, GST_STATE_PAUSED);
  for (guint i = 0; i < 1000; i++) {
    fail_unless_equals_int (
        gst_element_get_state (producer, NULL, NULL, PATIENCE),
        GST_STATE_CHANGE_SUCCESS);
    change_state_promptly (producer, GST_STATE_PLAYING);
    change_state_promptly (producer, GST_STATE_PAUSED);
    g_usleep (i % 4 * 100);
  }

  change_state_promptly (producer, GST_STATE_PLAYING);
  consumer = consumer_new (path, "");
  expect_frames_then_eos (consumer, 3);
}
GST_END_TEST;

static guint
count_descriptors (void)
{
  g_autoptr (GDir) dir = g_dir_open ("/proc/self/fd", 0, NULL);
  guint count = 0;

  while (g_dir_read_name (dir))
    count++;
  return count;
}

static gsize
count_live_bytes (void)
{
  GstSurfaceCounters counters;

  gst_surface_get_counters (&counters);
  return counters.live_bytes;
}

/* Frames are held while both ends stop, and the producer overwrites all that it
 * can. */
static void
hold_frames_while_stopping (gboolean consumer_first)
{
  g_autoptr (SocketPath) path = socket_path_new ();
  g_autoptr (GPtrArray) held = sample_array_new ();
  Producer *producer = producer_new (path, "");
  GstElement *consumer = consumer_new (path, "");

  producer_use_pool (producer, 0, 0);
  for (guint i = 0; i < 6; i++) {
    producer_push (producer, i);
    g_ptr_array_add (held, consumer_pull (consumer));
  }

  if (consumer_first) {
    change_state_promptly (consumer, GST_STATE_NULL);
    g_object_set (producer->sink, "wait-for-connection", FALSE, NULL);
    for (guint i = 0; i < 20; i++)
      producer_push (producer, 1000 + i);
  }
  change_state_promptly (producer->sink, GST_STATE_NULL);
  for (guint i = 0; i < 20; i++)
    gst_buffer_unref (producer_make (producer, 2000 + i));
  producer_free (producer);
  test_pipeline_free (consumer);

  for (guint i = 0; i < held->len; i++)
    fail_unless_equals_int (check_frame (held->pdata[i]), i);
}

GST_START_TEST (held_frames_outlive_both_elements_and_are_then_freed)
{
  guint descriptors;
  gsize bytes;

  /* This opens what the driver and the device keep. */
  hold_frames_while_stopping (FALSE);
  wait_for_sessions_to_end ();
  descriptors = count_descriptors ();
  bytes = count_live_bytes ();

  hold_frames_while_stopping (TRUE);
  hold_frames_while_stopping (FALSE);
  wait_for_sessions_to_end ();
  fail_unless_equals_int (count_descriptors (), descriptors);
  fail_unless_equals_uint64 (count_live_bytes (), bytes);
}
GST_END_TEST;

GST_START_TEST (streams_of_old_caps_are_retired)
{
  g_autoptr (SocketPath) path = socket_path_new ();
  g_autoptr (Producer) producer = producer_new (path, "");
  g_autoptr (TestPipeline) consumer = consumer_new (path, "");
  g_autoptr (GstSample) oldest = NULL;
  guint descriptors;

  producer_push (producer, 1000);
  oldest = consumer_pull (consumer);
  descriptors = count_descriptors ();

  for (guint i = 0; i < 60; i++) {
    producer_set_format (producer, GST_VIDEO_FORMAT_GRAY8, 200 + i % 3, 100);
    producer_use_pool (producer, 0, 0);
    producer_push (producer, i);
    consumer_expect (consumer, i);
  }
  fail_unless_equals_int (check_frame (oldest), 1000);
  WAIT_UNTIL (count_descriptors () < descriptors + 30);
}
GST_END_TEST;

static gint n_pushed;

static GstBuffer *
count_push (GstHarness *h, gpointer buffer)
{
  g_atomic_int_inc (&n_pushed);
  return gst_buffer_ref (buffer);
}

GST_START_TEST (state_changes_flushes_and_properties_race_harmlessly)
{
  g_autoptr (SocketPath) path = socket_path_new ();
  g_autoptr (Producer) producer = producer_new (path, "fifo-length=2");
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (producer->h->srcpad);
  g_autoptr (GstBuffer) buffer = producer_make (producer, 7);
  g_autoptr (GstElement) src = element_new (
      "eglstreamsrc socket-path=%s backend=%s reconnect=true", path,
      test_backend);
  g_autoptr (GstHarness) h = gst_harness_new_with_element (src, NULL, "src");
  g_auto (GValue) no = G_VALUE_INIT;
  g_autoptr (TestPipeline) consumer = NULL;
  GstHarnessThread *restarter, *setter;
  GstSegment segment;

  gst_harness_set_drop_buffers (h, TRUE);
  gst_harness_play (h);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  g_value_init (&no, G_TYPE_BOOLEAN);
  restarter = gst_harness_stress_statechange_start_full (h, 37000);
  setter = gst_harness_stress_property_start_full (
      producer->h, "wait-for-connection", &no, 5000);

  for (guint i = 0; i < 60; i++) {
    gint pushed = g_atomic_int_get (&n_pushed);
    GstHarnessThread *pusher =
        gst_harness_stress_push_buffer_with_cb_start_full (
            producer->h, caps, &segment, count_push, buffer, NULL, 100);

    /* The pusher asserts that the sink takes its opening events. */
    WAIT_UNTIL (g_atomic_int_get (&n_pushed) > pushed);
    g_usleep (500 * i);
    g_object_set (producer->sink, "wait-for-connection", TRUE, NULL);
    change_state_promptly (producer->sink, GST_STATE_PAUSED);
    change_state_promptly (producer->sink, GST_STATE_PLAYING);
    g_usleep (10000);

    if (i % 3 == 0)
      change_state_promptly (producer->sink, GST_STATE_NULL);
    gst_harness_push_event (producer->h, gst_event_new_flush_start ());
    gst_harness_stress_thread_stop (pusher);
    gst_pad_set_active (producer->h->srcpad, FALSE);
    gst_pad_set_active (producer->h->srcpad, TRUE);
    gst_harness_play (producer->h);
    gst_harness_push_event (producer->h, gst_event_new_flush_stop (TRUE));
  }
  gst_harness_stress_thread_stop (setter);
  gst_harness_stress_thread_stop (restarter);
  gst_element_set_state (src, GST_STATE_NULL);
  test_expect_no_message (producer->sink, GST_MESSAGE_ERROR);
  test_expect_no_message (src, GST_MESSAGE_ERROR);
  fail_unless (gst_harness_buffers_received (h) > 0);

  gst_harness_push_event (producer->h, gst_event_new_stream_start ("again"));
  gst_harness_set_src_caps (producer->h, gst_caps_ref (caps));
  consumer = consumer_new (path, "");
  consumer_wait_until_connected (consumer);
  producer_push (producer, 8);
  consumer_expect (consumer, 8);
}
GST_END_TEST;

GST_START_TEST (a_late_or_failing_device_gives_right_frames_or_an_error)
{
  /* The sink lends the first's frames as they are, and copies the second's. */
  static const gchar *const links[] = { "", "! identity drop-allocation=true" };
  g_autoptr (SocketPath) path = socket_path_new ();

  for (guint i = 0; i < G_N_ELEMENTS (links); i++) {
    g_autofree gchar *chain = g_strdup_printf (
        "gray16convert backend=auto mode=pack %s ! eglstreamsink "
        "socket-path=%s sync=false async=false "
        "eglstreamsrc socket-path=%s ! gray16unpack ! gray16convert "
        "! " FULL_RANGE,
        links[i], path, path);

    test_chain_without_faults (chain);
    test_chain_with_each_fault (chain);
  }
}
GST_END_TEST;

/* A consumer's error alone would leave the producer waiting for the next. */
GST_START_TEST (a_frame_that_cannot_be_downloaded_is_the_sinks_error)
{
  g_autoptr (GstSurfaceDevice) lazy = test_lazy_device_new ();
  gboolean reached = FALSE;
  TestFault fault = TEST_FAULT_FATAL;

  for (guint failing = 1; fault != TEST_FAULT_NOT_REACHED; failing++) {
    g_autoptr (SocketPath) path = socket_path_new ();
    g_autoptr (TestFaultyDevice) device = test_faulty_device_new (
        lazy, failing);
    g_autoptr (TestPipeline) consumer = consumer_new (path, "");
    g_autoptr (TestPipeline) producer = test_pipeline_new (
        "videotestsrc num-buffers=1 ! video/x-raw,format=GRAY16_LE ! "
        "gray16convert backend=auto "
        "! eglstreamsink name=sink socket-path=%s sync=false",
        path);
    g_autoptr (GstMessage) end = NULL;

    test_faulty_device_offer (device, producer);
    gst_element_set_state (producer, GST_STATE_PLAYING);
    end = test_expect_end_for_fault (producer, device, failing, PATIENCE);
    fault = test_faulty_device_get_fault (device);
    if (GST_MESSAGE_SRC (end) == GST_OBJECT (test_child (producer, "sink"))) {
      test_expect_message (consumer, GST_MESSAGE_ERROR, TEST_FAULT, NULL);
      reached = TRUE;
    }
  }
  fail_unless (reached);
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST_NEEDS (
      a_late_or_failing_device_gives_right_frames_or_an_error, "on:cpu"),
  TEST_NEEDS (a_frame_that_cannot_be_downloaded_is_the_sinks_error,
      "on:cpu element:videotestsrc"),
  TEST_NEEDS (a_stale_socket_is_reused_and_nothing_else_is_touched, "on:cpu"),
  TEST_NEEDS (
      settings_that_cannot_work_are_errors_that_name_the_remedy, "on:cpu"),
  TEST_NEEDS (a_named_transport_never_falls_back, "on:cuda"),
  TEST_NEEDS (a_source_waits_for_its_producer_until_the_timeout, "on:cpu,cuda"),
  TEST_NEEDS (a_full_fifo_holds_up_the_producer_but_no_state_change,
      "on:cpu,cuda element:videotestsrc"),
  TEST_NEEDS (
      held_frames_outlive_both_elements_and_are_then_freed, "on:cpu,cuda"),
  TEST_NEEDS (playing_and_pausing_in_quick_succession_never_hangs,
      "on:cpu,cuda element:videotestsrc"),
  TEST_NEEDS (streams_of_old_caps_are_retired, "on:cpu,cuda"),
  TEST_NEEDS (
      state_changes_flushes_and_properties_race_harmlessly, "on:cpu,cuda"),
};

TEST_MAIN (tests)
