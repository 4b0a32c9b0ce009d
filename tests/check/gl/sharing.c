/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* gltexturebridge: contexts, fences and the lives of textures. */

#include "gltest.h"

#include <gst/surface/memory/gstsurface.h>

#define N_ALTERNATIONS 1000

/* Big enough that a GPU is still busy with a frame when the next step starts;
 * small where it is software that renders. */
static guint
choose_side (GstGLContext *context)
{
  return test_gl_is_nvidia (context) ? 1024 : 64;
}

typedef struct
{
  GstBuffer *buffer;
  TestPicture *picture; /* receives the texture; if NULL that is painted */
  guint8 value;
} Use;

/* What an application does with a texture, in its own context. */
static void
use_texture (GstGLContext *context, gpointer data)
{
  const GstGLFuncs *gl = context->gl_vtable;
  Use *use = data;
  GstGLSyncMeta *sync = gst_buffer_get_gl_sync_meta (use->buffer);
  gfloat level = use->value / 255.0f;
  guint framebuffer;

  gst_gl_sync_meta_wait (sync, context);
  gl->GenFramebuffers (1, &framebuffer);
  gl->BindFramebuffer (GL_FRAMEBUFFER, framebuffer);
  gl->FramebufferTexture2D (GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D,
      test_gl_buffer_texture (use->buffer, 0), 0);
  if (use->picture) {
    gl->ReadPixels (0, 0, use->picture->info.width, use->picture->info.height,
        GL_RGBA, GL_UNSIGNED_BYTE, use->picture->planes[0]);
  } else {
    gl->ClearColor (level, level, level, level);
    gl->Clear (GL_COLOR_BUFFER_BIT);
  }
  gl->BindFramebuffer (GL_FRAMEBUFFER, 0);
  gl->DeleteFramebuffers (1, &framebuffer);
  gst_gl_sync_meta_set_sync_point (sync, context);
}

static void
assert_all_bytes (const TestPicture *picture, guint8 value, guint frame)
{
  const guint8 *bytes = picture->planes[0];

  fail_unless (bytes[0] == value, "frame %u is stale", frame);
  fail_if (
      memcmp (bytes, bytes + 1, picture->size - 1), "frame %u is torn", frame);
}

GST_START_TEST (a_shared_context_sees_no_stale_or_torn_frame)
{
  g_autoptr (GstGLContext) app = test_gl_context_new (GST_GL_API_ANY);
  g_autoptr (GstHarness) h = test_gl_harness_new (app, "gltexturebridge");
  guint side = choose_side (app);
  g_autoptr (TestPicture) picture = test_picture_new (
      GST_VIDEO_FORMAT_RGBA, side, side);

  for (guint i = 0; i < N_ALTERNATIONS; i++) {
    g_autoptr (GstBuffer) out = NULL;
    guint8 value = i % 2 ? 255 : 0;

    memset (picture->planes[0], value, picture->size);
    fail_unless_equals_int (test_harness_push (h, picture, NULL), GST_FLOW_OK);
    out = gst_harness_pull (h);
    fail_unless_equals_int (test_gl_count_sync_metas (out), 1);
    fail_if (test_gl_buffer_context (out) == app);

    memset (picture->planes[0], 7, picture->size);
    gst_gl_context_thread_add (app, use_texture, &(Use){ out, picture, 0 });
    assert_all_bytes (picture, value, i);
  }
}
GST_END_TEST;

/* Sends the caps of RGBA textures, and activates the pool that is offered. */
static GstBufferPool *
offer_textures (GstHarness *h, guint side)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (
      GL_CAPS ",format=RGBA,texture-target=2D,framerate=30/1");
  g_autoptr (GstQuery) query = NULL;
  GstBufferPool *pool = NULL;

  gst_caps_set_simple (
      caps, "width", G_TYPE_INT, side, "height", G_TYPE_INT, side, NULL);
  gst_harness_set_src_caps (h, gst_caps_ref (caps));
  query = gst_query_new_allocation (caps, TRUE);
  fail_unless (gst_pad_peer_query (h->srcpad, query));
  fail_unless (
      gst_query_find_allocation_meta (query, GST_GL_SYNC_META_API_TYPE, NULL));
  gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  fail_unless (gst_buffer_pool_set_active (pool, TRUE));
  return pool;
}

GST_START_TEST (what_a_shared_context_paints_arrives_whole)
{
  g_autoptr (GstGLContext) app = test_gl_context_new (GST_GL_API_ANY);
  g_autoptr (GstHarness) h = test_gl_harness_new (app, "gltexturebridge");
  g_autoptr (GstBufferPool) pool = offer_textures (h, choose_side (app));

  /* Frames are read late, so the one texture is repainted as soon as can be. */
  for (guint i = 0; i < N_ALTERNATIONS; i += 4) {
    for (guint j = i; j < i + 4; j++) {
      GstBuffer *in;

      fail_unless_equals_int (
          gst_buffer_pool_acquire_buffer (pool, &in, NULL), GST_FLOW_OK);
      gst_gl_context_thread_add (
          app, use_texture, &(Use){ in, NULL, j % 2 ? 255 : 0 });
      fail_unless_equals_int (gst_harness_push (h, in), GST_FLOW_OK);
    }
    for (guint j = i; j < i + 4; j++) {
      g_autoptr (GstBuffer) out = gst_harness_pull (h);
      g_autoptr (TestPicture) picture = test_harness_read (h, out);

      fail_unless_equals_int (test_gl_count_sync_metas (out), 0);
      assert_all_bytes (picture, j % 2 ? 255 : 0, j);
    }
  }
  gst_buffer_pool_set_active (pool, FALSE);
}
GST_END_TEST;

GST_START_TEST (a_sync_meta_on_the_input_is_not_passed_on)
{
  g_autoptr (GstHarness) h = test_harness_new (
      "gltexturebridge ! gldownload ! video/x-raw ! gltexturebridge");
  g_autoptr (TestPicture) in = test_picture_new_random (
      GST_VIDEO_FORMAT_NV12, 64, 48, 1);

  for (guint i = 0; i < 4; i++) {
    g_autoptr (GstBuffer) out = NULL;
    g_autoptr (TestPicture) picture = NULL;

    fail_unless_equals_int (test_harness_push (h, in, NULL), GST_FLOW_OK);
    out = gst_harness_pull (h);
    fail_unless_equals_int (test_gl_count_sync_metas (out), 1);
    picture = test_harness_read (h, out);
    test_assert_pictures_equal (picture, in);
  }
}
GST_END_TEST;

GST_START_TEST (textures_of_an_unrelated_context_are_read)
{
  g_autoptr (GstHarness) there = test_harness_new ("gltexturebridge");
  g_autoptr (GstHarness) back = test_harness_new ("gltexturebridge");
  g_autoptr (TestPicture) in = test_picture_new_random (
      GST_VIDEO_FORMAT_NV12, 67, 41, 1);
  g_autoptr (TestPicture) out = NULL;

  fail_unless_equals_int (test_harness_push (there, in, NULL), GST_FLOW_OK);
  gst_harness_set_src_caps (back, gst_pad_get_current_caps (there->sinkpad));
  fail_unless_equals_int (
      gst_harness_push (back, gst_harness_pull (there)), GST_FLOW_OK);
  out = test_harness_pull (back);
  test_assert_pictures_equal (out, in);
}
GST_END_TEST;

typedef struct
{
  gint registered, unregistered;
} Tally;

static void
count_registrations (GstDebugCategory *category, GstDebugLevel level,
    const gchar *file, const gchar *function, gint line, GObject *object,
    GstDebugMessage *message, gpointer data)
{
  Tally *tally = data;

  if (g_str_has_prefix (gst_debug_message_get (message), "registered texture"))
    g_atomic_int_inc (&tally->registered);
  if (g_str_has_prefix (gst_debug_message_get (message), "unregistering"))
    g_atomic_int_inc (&tally->unregistered);
}

GST_START_TEST (a_texture_is_registered_once_and_unregistered_at_its_end)
{
  GstHarness *h = test_harness_new ("gltexturebridge ! gltexturebridge");
  g_autoptr (TestPicture) in = test_picture_new_random (
      GST_VIDEO_FORMAT_NV12, 64, 48, 1);
  static Tally tally;

  gst_debug_set_threshold_for_name ("gltexturebridge", GST_LEVEL_DEBUG);
  gst_debug_add_log_function (count_registrations, &tally, NULL);
  for (guint i = 0; i < 50; i++)
    test_picture_free (test_harness_process (h, in, NULL));
  fail_unless_equals_int (tally.registered, 2);
  fail_unless_equals_int (tally.unregistered, 0);

  test_harness_free (h);
  fail_unless_equals_int (tally.unregistered, 2);
  gst_debug_remove_log_function (count_registrations);
  gst_debug_unset_threshold_for_name ("gltexturebridge");
}
GST_END_TEST;

GST_START_TEST (a_texture_outlives_its_pipeline)
{
  g_autoptr (TestPicture) in = test_picture_new_random (
      GST_VIDEO_FORMAT_NV12, 67, 41, 1);
  g_autoptr (GstCaps) caps = test_picture_caps (in);
  g_autoptr (TestPicture) out = NULL;
  GstSurfaceCounters before, after;
  GstHarness *h;
  GstBuffer *held;

  gst_surface_get_counters (&before);
  h = test_harness_new ("gltexturebridge");
  fail_unless_equals_int (test_harness_push (h, in, NULL), GST_FLOW_OK);
  held = gst_harness_pull (h);
  test_harness_free (h);

  out = test_picture_new_from_buffer (held, caps);
  test_assert_pictures_equal (out, in);
  gst_buffer_unref (held);
  gst_surface_get_counters (&after);
  fail_unless_equals_uint64 (after.live_bytes, before.live_bytes);
}
GST_END_TEST;

GST_START_TEST (branches_of_a_tee_read_one_texture_at_once)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new (
      "videotestsrc pattern=snow num-buffers=60 ! "
      "video/x-raw,format=NV12,width=322,height=242 ! tee name=raw "
      "raw. ! queue ! appsink name=in sync=false "
      "raw. ! queue ! gltexturebridge ! " GL_CAPS " ! tee name=t "
      "t. ! queue ! gltexturebridge ! appsink name=a sync=false "
      "t. ! queue ! gltexturebridge ! appsink name=b sync=false");

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < 60; i++) {
    g_autoptr (TestPicture) in = test_pipeline_pull (pipeline, "in");
    g_autoptr (TestPicture) a = test_pipeline_pull (pipeline, "a");
    g_autoptr (TestPicture) b = test_pipeline_pull (pipeline, "b");

    test_assert_pictures_equal (a, in);
    test_assert_pictures_equal (b, in);
  }
}
GST_END_TEST;

static const TestEntry tests[] = {
  /* Stale frames in the application's context, and sync metas that pile up. */
  TEST_GL (a_shared_context_sees_no_stale_or_torn_frame),
  TEST_GL (what_a_shared_context_paints_arrives_whole),
  TEST_GL_NEEDS (
      a_sync_meta_on_the_input_is_not_passed_on, "element:gldownload"),
  TEST_GL (textures_of_an_unrelated_context_are_read),
  TEST_PROBED (a_texture_is_registered_once_and_unregistered_at_its_end,
      "on:cuda", test_probe_cuda_gl),
  TEST_GL (a_texture_outlives_its_pipeline),
  TEST_GL_NEEDS (
      branches_of_a_tee_read_one_texture_at_once, "element:videotestsrc"),
};

TEST_GL_MAIN (tests)
