/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sessions between processes, and what happens when one dies or freezes. The
 * other process is this program again, running one of the peers below. */

#include "ends.h"

#include <gio/gio.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#define PATH_VARIABLE "EGLSTREAM_TEST_PEER_PATH"

#define N_FRAMES 10000
#define FRAMES_PER_FORMAT 1000

static void
get_format (guint index, GstVideoInfo *info)
{
  static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_NV12,
    GST_VIDEO_FORMAT_NV24, GST_VIDEO_FORMAT_GRAY8, GST_VIDEO_FORMAT_GRAY16_LE,
    GST_VIDEO_FORMAT_RGBA };
  guint run = index / FRAMES_PER_FORMAT;

  gst_video_info_set_format (
      info, formats[run / 2], run % 2 ? 131 : 64, run % 2 ? 27 : 48);
}

static void
say_ready (void)
{
  fail_unless (write (STDOUT_FILENO, "!", 1) == 1);
}

GST_START_TEST (check_all_frames)
{
  g_autoptr (TestPipeline) consumer = consumer_new (
      g_getenv (PATH_VARIABLE), "");

  consumer_wait_until_connected (consumer);
  assert_active_transport (test_child (consumer, "src"), test_transport ());
  say_ready ();

  for (guint i = 0; i < N_FRAMES; i++) {
    g_autoptr (GstSample) sample = consumer_pull (consumer);
    GstVideoInfo expected, actual;

    fail_unless_equals_int (check_frame (sample), i);
    get_format (i, &expected);
    gst_video_info_from_caps (&actual, gst_sample_get_caps (sample));
    fail_unless (actual.finfo == expected.finfo &&
        actual.width == expected.width && actual.height == expected.height);
  }
  consumer_expect_eos (consumer);
}
GST_END_TEST;

GST_START_TEST (hold_three_frames)
{
  g_autoptr (TestPipeline) consumer = consumer_new (
      g_getenv (PATH_VARIABLE), "");
  g_autoptr (GPtrArray) held = sample_array_new ();

  consumer_wait_until_connected (consumer);
  say_ready ();
  for (guint i = 0; i < 3; i++) {
    g_ptr_array_add (held, consumer_pull (consumer));
    say_ready ();
  }
  pause ();
}
GST_END_TEST;

GST_START_TEST (produce_for_ever)
{
  g_autoptr (Producer) producer = producer_new (g_getenv (PATH_VARIABLE), "");

  producer_use_pool (producer, 0, 0);
  for (guint i = 0;; i++)
    producer_push (producer, i);
}
GST_END_TEST;

GST_START_TEST (produce_three_frames)
{
  g_autoptr (Producer) producer = producer_new (g_getenv (PATH_VARIABLE), "");

  for (guint i = 0; i < 3; i++)
    producer_push (producer, 500 + i);
  producer_end (producer);
}
GST_END_TEST;

static const TestEntry peers[] = { TEST (check_all_frames),
  TEST (hold_three_frames), TEST (produce_for_ever),
  TEST (produce_three_frames) };

typedef GSubprocess Peer;

static Peer *
peer_start (const gchar *name, const gchar *path)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      G_SUBPROCESS_FLAGS_STDOUT_PIPE);
  g_autofree gchar *program = g_file_read_link ("/proc/self/exe", NULL);
  Peer *peer;

  g_subprocess_launcher_setenv (launcher, PATH_VARIABLE, path, TRUE);
  g_subprocess_launcher_setenv (launcher, "GST_CHECKS", name, TRUE);
  g_subprocess_launcher_setenv (launcher, "CK_FORK", "no", TRUE);
  /* A peer may exit with frames still lent, which is no leak. */
  g_subprocess_launcher_unsetenv (launcher, "GST_TRACERS");
  peer = g_subprocess_launcher_spawn (
      launcher, NULL, program, test_backend, NULL);
  fail_unless (peer != NULL);
  return peer;
}

static void
peer_wait_until_ready (Peer *peer)
{
  gchar word = 0;

  g_input_stream_read (
      g_subprocess_get_stdout_pipe (peer), &word, 1, NULL, NULL);
  fail_unless (word == '!', "the peer failed");
}

static gboolean
is_stopped (Peer *peer)
{
  g_autofree gchar *path = g_strdup_printf (
      "/proc/%s/stat", g_subprocess_get_identifier (peer));
  g_autofree gchar *status = NULL;

  return g_file_get_contents (path, &status, NULL, NULL) &&
      strstr (status, ") T ");
}

static void
peer_freeze (Peer *peer)
{
  g_subprocess_send_signal (peer, SIGSTOP);
  WAIT_UNTIL (is_stopped (peer));
}

static void
peer_kill (Peer *peer)
{
  g_subprocess_force_exit (peer);
  g_subprocess_wait (peer, NULL, NULL);
}

static void
peer_free (Peer *peer)
{
  peer_kill (peer);
  g_object_unref (peer);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Peer, peer_free)

static void
send_all_frames (guint n_consumers)
{
  g_autoptr (SocketPath) path = socket_path_new ();
  g_autoptr (GPtrArray) consumers = g_ptr_array_new_with_free_func (
      (GDestroyNotify) peer_free);
  g_autoptr (Producer) producer = NULL;

  for (guint i = 0; i < n_consumers; i++)
    g_ptr_array_add (consumers, peer_start ("check_all_frames", path));
  producer = producer_new (path, "");
  for (guint i = 0; i < n_consumers; i++)
    peer_wait_until_ready (consumers->pdata[i]);

  for (guint i = 0; i < N_FRAMES; i++) {
    if (i % FRAMES_PER_FORMAT == 0) {
      GstVideoInfo info;

      get_format (i, &info);
      producer_set_format (
          producer, GST_VIDEO_INFO_FORMAT (&info), info.width, info.height);
    }
    if (i % FRAMES_PER_FORMAT == FRAMES_PER_FORMAT / 4)
      producer_use_pool (producer, 0, 0);
    producer_push (producer, i);
  }
  producer_end (producer);
  test_expect_no_message (producer->sink, GST_MESSAGE_WARNING);

  for (guint i = 0; i < n_consumers; i++)
    fail_unless (g_subprocess_wait_check (consumers->pdata[i], NULL, NULL));
}

GST_START_TEST (ten_thousand_frames_cross_in_order_and_exact)
{
  send_all_frames (1);
}
GST_END_TEST;

GST_START_TEST (ten_thousand_frames_cross_to_two_consumers)
{
  send_all_frames (2);
}
GST_END_TEST;

/* Returns the frames that the peer holds. */
static GPtrArray *
lend_three_frames (Producer *producer, Peer *peer)
{
  GPtrArray *lent = g_ptr_array_new_with_free_func (
      (GDestroyNotify) gst_buffer_unref);

  peer_wait_until_ready (peer);
  producer_use_pool (producer, 0, 0);
  for (guint i = 0; i < 3; i++) {
    g_ptr_array_add (lent, producer_make (producer, i));
    gst_harness_push (producer->h, gst_buffer_ref (lent->pdata[i]));
    peer_wait_until_ready (peer);
    fail_if (gst_buffer_is_writable (lent->pdata[i]));
  }
  return lent;
}

static void
expect_reclaimed (GPtrArray *lent)
{
  for (guint i = 0; i < lent->len; i++)
    WAIT_UNTIL (gst_buffer_is_writable (lent->pdata[i]));
}

GST_START_TEST (a_killed_consumer_gives_its_frames_back_and_can_be_replaced)
{
  g_autoptr (SocketPath) path = socket_path_new ();
  g_autoptr (Peer) peer = peer_start ("hold_three_frames", path);
  g_autoptr (Producer) producer = producer_new (path, "");
  g_autoptr (GPtrArray) lent = lend_three_frames (producer, peer);
  g_autoptr (TestPipeline) consumer = consumer_new (path, "");

  consumer_wait_until_connected (consumer);
  g_subprocess_force_exit (peer);
  for (guint i = 3; i < 50; i++) {
    producer_push (producer, i);
    consumer_expect (consumer, i);
  }
  expect_reclaimed (lent);
  producer_end (producer);
  consumer_expect_eos (consumer);
}
GST_END_TEST;

GST_START_TEST (a_frozen_consumer_never_stalls_a_mailbox)
{
  g_autoptr (SocketPath) path = socket_path_new ();
  g_autoptr (Peer) peer = peer_start ("hold_three_frames", path);
  g_autoptr (Producer) producer = producer_new (path, "mode=mailbox");
  g_autoptr (GPtrArray) lent = lend_three_frames (producer, peer);
  g_autoptr (TestPipeline) consumer = consumer_new (path, "");

  peer_freeze (peer);
  consumer_wait_until_connected (consumer);
  for (guint i = 3; i < 200; i++) {
    if (i == 100)
      producer_set_format (producer, GST_VIDEO_FORMAT_RGBA, 32, 32);
    producer_push (producer, i);
    consumer_expect (consumer, i);
  }
  producer_end (producer);
  consumer_expect_eos (consumer);
  change_state_promptly (producer->sink, GST_STATE_NULL);

  peer_kill (peer);
  expect_reclaimed (lent);
}
GST_END_TEST;

static gpointer
push_until_flushed (gpointer data)
{
  Producer *producer = data;
  GstFlowReturn ret;

  while ((ret = gst_harness_push (producer->h, producer_make (producer, 0))) ==
      GST_FLOW_OK)
    ;
  return GINT_TO_POINTER (ret);
}

GST_START_TEST (a_fifo_with_a_frozen_consumer_stops_and_restarts_at_its_path)
{
  g_autoptr (SocketPath) path = socket_path_new ();
  g_autoptr (Peer) peer = peer_start ("hold_three_frames", path);
  g_autoptr (Producer) producer = producer_new (path, "");
  g_autoptr (GPtrArray) lent = lend_three_frames (producer, peer);
  g_autoptr (Producer) successor = NULL;
  g_autoptr (TestPipeline) consumer = NULL;
  GThread *thread;

  peer_freeze (peer);
  thread = g_thread_new ("push", push_until_flushed, producer);
  g_usleep (100000);
  change_state_promptly (producer->sink, GST_STATE_PAUSED);
  change_state_promptly (producer->sink, GST_STATE_NULL);
  fail_unless_equals_int (
      GPOINTER_TO_INT (g_thread_join (thread)), GST_FLOW_FLUSHING);

  successor = producer_new (path, "");
  consumer = consumer_new (path, "");
  producer_push (successor, 77);
  consumer_expect (consumer, 77);

  peer_kill (peer);
  expect_reclaimed (lent);
}
GST_END_TEST;

static GPtrArray *
hold_frames (GstElement *consumer)
{
  GPtrArray *held = sample_array_new ();

  for (guint i = 0; i < 3; i++)
    g_ptr_array_add (held, consumer_pull (consumer));
  return held;
}

static void
check_held (GPtrArray *held)
{
  for (guint i = 0; i < held->len; i++)
    fail_unless_equals_int (check_frame (held->pdata[i]), i);
}

GST_START_TEST (a_killed_producer_is_an_error_and_its_frames_stay_valid)
{
  g_autoptr (SocketPath) path = socket_path_new ();
  g_autoptr (Peer) peer = peer_start ("produce_for_ever", path);
  g_autoptr (TestPipeline) consumer = consumer_new (path, "");
  g_autoptr (GPtrArray) held = hold_frames (consumer);

  peer_kill (peer);
  g_object_set (test_child (consumer, "out"), "max-buffers", 0, NULL);
  test_expect_message (consumer, GST_MESSAGE_ERROR, "died", "reconnect", NULL);
  change_state_promptly (consumer, GST_STATE_NULL);
  check_held (held);
}
GST_END_TEST;

GST_START_TEST (reconnect_finds_a_new_producer_at_the_stale_path)
{
  g_autoptr (SocketPath) path = socket_path_new ();
  g_autoptr (Peer) peer = peer_start ("produce_for_ever", path);
  g_autoptr (TestPipeline) consumer = consumer_new (path, "reconnect=true");
  g_autoptr (GPtrArray) held = hold_frames (consumer);
  g_autoptr (Peer) successor = NULL;

  peer_kill (peer);
  fail_unless (g_file_test (path, G_FILE_TEST_EXISTS));
  successor = peer_start ("produce_three_frames", path);

  for (guint next = 3; next != 503; next++) {
    g_autoptr (GstSample) sample = consumer_pull (consumer);
    guint index = check_frame (sample);

    if (index == 500) {
      fail_unless (GST_BUFFER_IS_DISCONT (gst_sample_get_buffer (sample)));
      next = index;
    }
    fail_unless_equals_int (index, next);
  }
  consumer_expect_eos (consumer);
  fail_unless (g_subprocess_wait_check (successor, NULL, NULL));
  check_held (held);
}
GST_END_TEST;

GST_START_TEST (a_producer_exits_cleanly_while_its_frames_are_held)
{
  g_autoptr (SocketPath) path = socket_path_new ();
  g_autoptr (Peer) peer = peer_start ("produce_three_frames", path);
  g_autoptr (TestPipeline) consumer = consumer_new (path, "");
  g_autoptr (GPtrArray) held = hold_frames (consumer);

  consumer_expect_eos (consumer);
  fail_unless (g_subprocess_wait_check (peer, NULL, NULL));
  for (guint i = 0; i < held->len; i++)
    fail_unless_equals_int (check_frame (held->pdata[i]), 500 + i);
}
GST_END_TEST;

GST_START_TEST (a_frozen_producer_holds_up_no_state_change)
{
  g_autoptr (SocketPath) path = socket_path_new ();
  g_autoptr (Peer) peer = peer_start ("produce_for_ever", path);
  g_autoptr (TestPipeline) consumer = consumer_new (path, "");
  g_autoptr (GPtrArray) held = hold_frames (consumer);

  peer_freeze (peer);
  change_state_promptly (consumer, GST_STATE_PAUSED);
  change_state_promptly (consumer, GST_STATE_READY);
  check_held (held);

  g_object_set (test_child (consumer, "src"), "timeout", GST_SECOND / 10, NULL);
  change_state_promptly (consumer, GST_STATE_PLAYING);
  test_expect_message (consumer, GST_MESSAGE_ERROR, "No producer", NULL);
  change_state_promptly (consumer, GST_STATE_NULL);
}
GST_END_TEST;

#define BOTH_TRANSPORTS "on:cpu,cuda"

static const TestEntry tests[] = {
  TEST_NEEDS (ten_thousand_frames_cross_in_order_and_exact, BOTH_TRANSPORTS),
  TEST_NEEDS (ten_thousand_frames_cross_to_two_consumers, BOTH_TRANSPORTS),
  /* IPC elements hung, or could not start again, after a peer was killed or
   * frozen with frames held. */
  TEST_NEEDS (a_killed_consumer_gives_its_frames_back_and_can_be_replaced,
      BOTH_TRANSPORTS),
  TEST_NEEDS (a_frozen_consumer_never_stalls_a_mailbox, BOTH_TRANSPORTS),
  TEST_NEEDS (a_fifo_with_a_frozen_consumer_stops_and_restarts_at_its_path,
      BOTH_TRANSPORTS),
  TEST_NEEDS (
      a_killed_producer_is_an_error_and_its_frames_stay_valid, BOTH_TRANSPORTS),
  TEST_NEEDS (
      reconnect_finds_a_new_producer_at_the_stale_path, BOTH_TRANSPORTS),
  TEST_NEEDS (
      a_producer_exits_cleanly_while_its_frames_are_held, BOTH_TRANSPORTS),
  TEST_NEEDS (a_frozen_producer_holds_up_no_state_change, BOTH_TRANSPORTS),
};

int
main (int argc, char **argv)
{
  if (!g_getenv (PATH_VARIABLE))
    return test_main (argc, argv, tests, G_N_ELEMENTS (tests));

  prctl (PR_SET_PDEATHSIG, SIGKILL);
  return test_main (argc, argv, peers, G_N_ELEMENTS (peers));
}
