/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The joining of calls that wait for one GL thread. Only CUDA's calls are ever
 * joined, but it can be checked on any driver. */

#include "gltest.h"

#include <ext/gl/gstsurfaceglbatch.h>

#define N_STREAMS 12
#define N_ROUNDS 50

typedef struct
{
  GstSurfaceGLFrame frame;
  guint number;
  guint runs, largest_batch;
} Stream;

/* Every third stream fails. */
static void
count_calls (GstSurfaceGLCall **calls, guint n_calls)
{
  for (guint i = 0; i < n_calls; i++) {
    Stream *stream = calls[i]->data;

    g_assert_true (gst_gl_context_get_current () == calls[i]->frame->context);
    g_assert_true (calls[i]->key == calls[0]->key);
    for (guint j = 0; j < i; j++)
      g_assert_true (calls[i]->frame->textures[0].memory !=
          calls[j]->frame->textures[0].memory);

    stream->runs++;
    stream->largest_batch = MAX (stream->largest_batch, n_calls);
    if (stream->number % 3 == 0)
      g_set_error_literal (
          &calls[i]->error, GST_CORE_ERROR, (gint) stream->number, "Refused");
  }
  /* The others queue up meanwhile. */
  g_usleep (G_TIME_SPAN_MILLISECOND);
}

static gpointer
make_calls (gpointer data)
{
  static const gchar keys[2];
  Stream *stream = data;

  for (guint i = 0; i < N_ROUNDS; i++) {
    GstSurfaceGLCall call = {
      .frame = &stream->frame,
      .flags = GST_MAP_READ,
      .func = count_calls,
      .key = &keys[stream->number < 4],
      .data = stream,
    };
    g_autoptr (GError) error = NULL;
    gboolean ok = gst_surface_gl_batch_run (&call, &error);

    g_assert_cmpuint (stream->runs, ==, i + 1);
    g_assert_cmpint (ok, ==, stream->number % 3 != 0);
    if (!ok)
      g_assert_error (error, GST_CORE_ERROR, (gint) stream->number);
  }
  return NULL;
}

/* Streams read each frame in pairs, and the last pair has its own context. */
GST_START_TEST (calls_join_where_they_can_and_each_gets_its_own_result)
{
  g_autoptr (GstHarness) most = test_harness_new ("gltexturebridge");
  g_autoptr (GstHarness) last = test_harness_new ("gltexturebridge");
  g_autoptr (TestPicture) picture = test_picture_new (
      GST_VIDEO_FORMAT_NV12, 16, 16);
  g_autoptr (GPtrArray) held = g_ptr_array_new_with_free_func (
      (GDestroyNotify) gst_buffer_unref);
  Stream streams[N_STREAMS];
  GThread *threads[N_STREAMS];
  guint largest_batch = 0;

  for (guint i = 0; i < N_STREAMS; i++) {
    GstHarness *h = i < N_STREAMS - 2 ? most : last;

    if (i % 2 == 0) {
      fail_unless_equals_int (
          test_harness_push (h, picture, NULL), GST_FLOW_OK);
      g_ptr_array_add (held, gst_harness_pull (h));
    }
    streams[i] = (Stream){ .number = i };
    fail_unless (gst_surface_gl_frame_open (
        &streams[i].frame, held->pdata[i / 2], &picture->info, NULL));
  }

  for (guint i = 0; i < N_STREAMS; i++)
    threads[i] = g_thread_new (NULL, make_calls, &streams[i]);
  for (guint i = 0; i < N_STREAMS; i++) {
    g_thread_join (threads[i]);
    largest_batch = MAX (largest_batch, streams[i].largest_batch);
  }
  fail_unless (largest_batch > 1);
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST_GL_NEEDS (
      calls_join_where_they_can_and_each_gets_its_own_result, "on:cpu"),
};

TEST_GL_MAIN (tests)
