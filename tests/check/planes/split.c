/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "support/harness.h"

#include <glib/gstdio.h>
#include <gst/surface/memory/gstsurface.h>

static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_NV12,
  GST_VIDEO_FORMAT_NV21, GST_VIDEO_FORMAT_NV16, GST_VIDEO_FORMAT_NV24,
  GST_VIDEO_FORMAT_I420, GST_VIDEO_FORMAT_Y444, GST_VIDEO_FORMAT_P010_10LE };

enum
{
  Y,
  U,
  V,
  UV,
  N_PADS
};
static const gchar *const pad_names[] = { "src_y", "src_u", "src_v", "src_uv" };

/* planesplit, with a harness on each pad. */
typedef struct
{
  GstHarness *in, *out[N_PADS];
  GstHarness *upload; /* if frames go to the device first */
} Rig;

static void
rig_request (Rig *rig, guint pad, gboolean video_meta)
{
  rig->out[pad] = gst_harness_new_with_element (
      rig->in->element, NULL, pad_names[pad]);
  if (video_meta)
    test_harness_allow_video_meta (rig->out[pad]);
}

/* Tearing a harness down would stop the element. */
static void
rig_release (Rig *rig, guint pad)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (rig->out[pad]->sinkpad);

  gst_element_release_request_pad (rig->in->element, peer);
}

static Rig
rig_new (guint pads, gboolean video_meta)
{
  g_autoptr (GstElement) element = gst_object_ref_sink (
      gst_element_factory_make ("planesplit", NULL));
  g_autoptr (GstBus) bus = gst_bus_new ();
  Rig rig = { NULL };

  gst_util_set_object_arg (G_OBJECT (element), "backend", test_backend);
  gst_element_set_bus (element, bus);
  rig.in = gst_harness_new_with_element (element, "sink", NULL);
  for (guint pad = 0; pad < N_PADS; pad++) {
    if (pads & 1 << pad)
      rig_request (&rig, pad, video_meta);
  }
  return rig;
}

static void
rig_clear (Rig *rig)
{
  for (guint pad = 0; pad < N_PADS; pad++)
    g_clear_pointer (&rig->out[pad], test_harness_free);
  g_clear_pointer (&rig->upload, test_harness_free);
  test_harness_free (rig->in);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rig, rig_clear)

static void
rig_push_from_device (Rig *rig, const TestPicture *picture)
{
  if (!rig->upload) {
    rig->upload = test_harness_new ("surfaceupload");
    test_harness_allow_video_meta (rig->upload);
  }
  test_harness_push (rig->upload, picture, NULL);
  test_harness_set_caps_for (rig->in, picture);
  fail_unless_equals_int (
      gst_harness_push (rig->in, gst_harness_pull (rig->upload)), GST_FLOW_OK);
}

static TestPicture *
expected_plane (const TestPicture *frame, guint pad)
{
  g_autoptr (TestPicture) u = NULL;
  g_autoptr (TestPicture) v = NULL;
  TestPicture *both;

  if (pad != UV)
    return test_picture_extract (frame, pad);

  u = test_picture_extract (frame, U);
  v = test_picture_extract (frame, V);
  both = test_picture_new (
      GST_VIDEO_FORMAT_GRAY16_LE, u->info.width, u->info.height);
  for (gsize i = 0; i < u->size; i++)
    GST_WRITE_UINT16_LE (
        both->planes[0] + 2 * i, u->planes[0][i] | v->planes[0][i] << 8);
  return both;
}

static void
expect_plane (Rig *rig, guint pad, const TestPicture *frame)
{
  g_autoptr (TestPicture) out = test_harness_pull (rig->out[pad]);
  g_autoptr (TestPicture) expected = expected_plane (frame, pad);

  test_assert_pictures_equal (out, expected);
}

static void
expect_planes (Rig *rig, const TestPicture *frame)
{
  for (guint pad = 0; pad < N_PADS; pad++) {
    if (rig->out[pad])
      expect_plane (rig, pad, frame);
  }
}

/* Among the sizes is an odd one, which gets a green edge elsewhere. */
GST_START_TEST (every_subset_of_pads_gives_exact_planes)
{
  for (guint pads = 1; pads < 1 << N_PADS; pads++) {
    g_auto (Rig) rig = rig_new (pads, pads % 2);

    for (guint i = 0; i < 2 * (pads & 1 << UV ? 4 : G_N_ELEMENTS (formats));
         i++) {
      g_autoptr (TestPicture) in = test_picture_new_random (
          formats[i / 2], i % 2 ? 321 : 64, i % 2 ? 241 : 48, i);

      fail_unless_equals_int (
          test_harness_push (rig.in, in, NULL), GST_FLOW_OK);
      expect_planes (&rig, in);
      rig_push_from_device (&rig, in);
      expect_planes (&rig, in);
    }
  }
}
GST_END_TEST;

/* The video meta is ignored. */
GST_START_TEST (planes_in_two_memories_with_their_own_strides)
{
  g_auto (Rig) rig = rig_new (0xf, TRUE);
  g_autoptr (TestPicture) in = test_picture_new_random (
      GST_VIDEO_FORMAT_NV12, 64, 48, 1);

  test_harness_push (
      rig.in, in, &(TestPacking){ .pitches = { 128, 256 }, .separate = TRUE });
  expect_planes (&rig, in);
}
GST_END_TEST;

/* Colour is some rows off, as a decoder pads 1080 rows to 1088. */
GST_START_TEST (padded_rows_leave_chroma_in_place)
{
  g_autoptr (TestPicture) in = test_picture_new_random (
      GST_VIDEO_FORMAT_NV12, 1920, 1080, 1);

  for (guint video_meta = 0; video_meta < 2; video_meta++) {
    g_auto (Rig) rig = rig_new (0xf, video_meta);

    test_harness_push (rig.in, in,
        &(TestPacking){ .pitches = { 2048, 2048 }, .gap = 8 * 2048 });
    expect_planes (&rig, in);
  }
}
GST_END_TEST;

GST_START_TEST (views_copy_nothing_are_read_only_and_let_the_pool_recycle)
{
  g_auto (Rig) rig = rig_new (1 << Y | 1 << UV, TRUE);
  g_autoptr (TestPicture) in = test_picture_new_random (
      GST_VIDEO_FORMAT_NV12, 64, 48, 1);
  g_autoptr (GstCaps) caps = test_picture_caps (in);
  g_autoptr (GstBufferPool) pool = gst_video_buffer_pool_new ();
  GstBufferPoolAcquireParams no_wait = {
    .flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT
  };
  GstStructure *config = gst_buffer_pool_get_config (pool);
  GstSurfaceCounters before, after;
  GstBuffer *frame;

  gst_buffer_pool_config_set_params (config, caps, in->size, 1, 1);
  fail_unless (gst_buffer_pool_set_config (pool, config) &&
      gst_buffer_pool_set_active (pool, TRUE));
  test_harness_set_caps_for (rig.in, in);
  gst_surface_get_counters (&before);

  for (guint i = 0; i < 3; i++) {
    g_autoptr (GstBuffer) y = NULL;
    g_autoptr (GstBuffer) uv = NULL;
    const guint8 *pixels;
    GstMapInfo map;

    fail_unless_equals_int (
        gst_buffer_pool_acquire_buffer (pool, &frame, &no_wait), GST_FLOW_OK);
    fail_unless (i == 0 ||
        gst_mini_object_get_qdata (
            GST_MINI_OBJECT (frame), g_quark_from_string ("first")));
    gst_mini_object_set_qdata (
        GST_MINI_OBJECT (frame), g_quark_from_string ("first"), pool, NULL);
    gst_buffer_map (frame, &map, GST_MAP_READ);
    pixels = map.data;
    gst_buffer_unmap (frame, &map);
    gst_harness_push (rig.in, frame);

    y = gst_harness_pull (rig.out[Y]);
    uv = gst_harness_pull (rig.out[UV]);
    fail_unless (gst_buffer_map (uv, &map, GST_MAP_READ) &&
        map.data == pixels + 64 * 48);
    gst_buffer_unmap (uv, &map);
    fail_unless (GST_MEMORY_IS_READONLY (gst_buffer_peek_memory (y, 0)));
    fail_unless_equals_int (
        gst_buffer_pool_acquire_buffer (pool, &frame, &no_wait), GST_FLOW_EOS);
  }

  gst_surface_get_counters (&after);
  fail_unless_equals_uint64 (after.allocations, before.allocations);
  gst_buffer_pool_set_active (pool, FALSE);
}
GST_END_TEST;

GST_START_TEST (pads_come_and_go_while_playing)
{
  g_auto (Rig) rig = rig_new (1 << Y, FALSE);
  g_autoptr (TestPicture) in = test_picture_new_random (
      GST_VIDEO_FORMAT_NV12, 66, 50, 1);
  guint groups[N_PADS];

  test_harness_push (rig.in, in, NULL);
  expect_planes (&rig, in);
  rig_request (&rig, V, FALSE);
  test_harness_push (rig.in, in, NULL);
  expect_planes (&rig, in);

  for (guint pad = Y; pad <= V; pad += V) {
    g_autoptr (GstEvent) start = gst_harness_pull_event (rig.out[pad]);
    g_autoptr (GstEvent) segment = gst_pad_get_sticky_event (
        rig.out[pad]->sinkpad, GST_EVENT_SEGMENT, 0);
    const gchar *id;

    gst_event_parse_stream_start (start, &id);
    fail_unless (segment && g_str_has_suffix (id, pad == Y ? "/y" : "/v") &&
        gst_event_parse_group_id (start, &groups[pad]));
  }
  fail_unless_equals_int (groups[Y], groups[V]);

  rig_release (&rig, Y);
  fail_unless_equals_int (test_harness_push (rig.in, in, NULL), GST_FLOW_OK);
  expect_plane (&rig, V, in);
  fail_unless_equals_int (gst_harness_buffers_in_queue (rig.out[Y]), 0);
}
GST_END_TEST;

GST_START_TEST (an_unlinked_pad_stops_nothing_until_all_are)
{
  g_auto (Rig) rig = rig_new (1 << Y | 1 << U, FALSE);
  g_autoptr (TestPicture) in = test_picture_new_random (
      GST_VIDEO_FORMAT_NV12, 64, 48, 1);

  for (guint pad = Y; pad <= U; pad++) {
    g_autoptr (GstPad) peer = gst_pad_get_peer (rig.out[pad]->sinkpad);

    gst_pad_unlink (peer, rig.out[pad]->sinkpad);
    fail_unless_equals_int (test_harness_push (rig.in, in, NULL),
        pad == Y ? GST_FLOW_OK : GST_FLOW_NOT_LINKED);
  }
}
GST_END_TEST;

GST_START_TEST (src_uv_on_a_planar_format_says_what_to_use)
{
  g_auto (Rig) rig = rig_new (1 << UV, FALSE);
  g_autoptr (TestPicture) in = test_picture_new (GST_VIDEO_FORMAT_I420, 64, 48);

  fail_unless_equals_int (test_harness_push (rig.in, in, NULL), GST_FLOW_ERROR);
  test_expect_message (rig.in->element, GST_MESSAGE_ERROR, "src_uv", "I420",
      "src_u and src_v", NULL);
}
GST_END_TEST;

static gpointer
split_many_frames (gpointer seed)
{
  g_auto (Rig) rig = rig_new (0xf, TRUE);
  g_autoptr (TestPicture) previous = NULL;

  for (guint i = 0; i < 2500; i++) {
    TestPicture *in = test_picture_new_random (
        GST_VIDEO_FORMAT_NV12, 48, 16, GPOINTER_TO_UINT (seed) + i);

    rig_push_from_device (&rig, in);
    if (previous)
      expect_planes (&rig, previous);
    g_clear_pointer (&previous, test_picture_free);
    previous = in;
  }
  expect_planes (&rig, previous);
  return NULL;
}

/* A split is corrupt now and then, when nothing orders its kernels. */
GST_START_TEST (four_elements_split_ten_thousand_frames_exactly)
{
  GThread *threads[4];

  for (guint i = 0; i < 4; i++)
    threads[i] = g_thread_new (
        NULL, split_many_frames, GUINT_TO_POINTER (i * 2500));
  for (guint i = 0; i < 4; i++)
    g_thread_join (threads[i]);
}
GST_END_TEST;

static void
compare_with_ffmpeg (const TestPicture *frame, const gchar *pixel_format)
{
  g_autofree gchar *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree gchar *input = g_build_filename (folder, "in", NULL),
                   *output = g_build_filename (folder, "out", NULL);
  g_auto (Rig) rig = rig_new (1 << Y | 1 << U | 1 << V, TRUE);
  /* Left to itself, FFmpeg puts the ten bits at either end, by version. */
  gboolean is_p010 = frame->info.finfo->bits > 8;

  g_file_set_contents (
      input, (const gchar *) frame->planes[0], (gssize) frame->size, NULL);
  test_harness_push (
      rig.in, frame, &(TestPacking){ .tight = TRUE, .no_meta = TRUE });

  for (guint pad = Y; pad <= V; pad++) {
    g_autofree gchar *command = g_strdup_printf (
        "ffmpeg -v error -y -f rawvideo -pix_fmt %s -s %dx%d -i '%s' -vf "
        "%sextractplanes=%c -f rawvideo '%s'",
        pixel_format, frame->info.width, frame->info.height, input,
        is_p010 ? "format=yuv420p10le," : "", "yuv"[pad], output);
    g_autoptr (TestPicture) ours = test_harness_pull (rig.out[pad]);
    g_autoptr (TestPicture) theirs = NULL;
    gint status;

    fail_unless (
        g_spawn_command_line_sync (command, NULL, NULL, &status, NULL) &&
        status == 0);
    theirs = test_picture_new_from_file (output,
        GST_VIDEO_INFO_FORMAT (&ours->info), ours->info.width,
        ours->info.height, 0);
    for (gsize i = 0; is_p010 && i < theirs->size; i += 2)
      GST_WRITE_UINT16_LE (theirs->planes[0] + i,
          GST_READ_UINT16_LE (theirs->planes[0] + i) << 6);
    test_assert_pictures_equal (ours, theirs);
  }
  g_remove (input);
  g_remove (output);
  g_rmdir (folder);
}

GST_START_TEST (planes_equal_those_of_ffmpeg)
{
  /* NV16 has a test of its own. */
  static const gchar *const names[] = { "nv12", "nv21", NULL, "nv24", "yuv420p",
    "yuv444p", "p010le" };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autoptr (TestPicture) frame = test_picture_new_random (
        formats[i], 66, 50, i);

    /* It clears P010's unused bits, which planesplit leaves as they are. */
    for (gsize j = 0; frame->info.finfo->bits > 8 && j < frame->size; j += 2)
      frame->planes[0][j] &= 0xc0;

    if (names[i])
      compare_with_ffmpeg (frame, names[i]);
  }
}
GST_END_TEST;

static const gchar *
probe_ffmpeg_reads_nv16 (void)
{
  g_autofree gchar *list = NULL;

  return g_spawn_command_line_sync (
             "ffmpeg -v error -pix_fmts", &list, NULL, NULL, NULL) &&
          g_regex_match_simple ("^I\\S+ nv16 ", list, G_REGEX_MULTILINE, 0) ?
      NULL :
      "ffmpeg-nv16 is missing: this FFmpeg is too old to read NV16";
}

GST_START_TEST (nv16_planes_equal_those_of_ffmpeg)
{
  g_autoptr (TestPicture) frame = test_picture_new_random (
      GST_VIDEO_FORMAT_NV16, 66, 50, 1);

  compare_with_ffmpeg (frame, "nv16");
}
GST_END_TEST;

GST_START_TEST (a_real_odd_sized_photo_splits_as_with_ffmpeg)
{
  g_autofree gchar *path = test_sample_path ("chelsea_451x299.nv12");
  g_autoptr (TestPicture) frame = test_picture_new_from_file (
      path, GST_VIDEO_FORMAT_NV12, 451, 299, 0);

  compare_with_ffmpeg (frame, "nv12");
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST (every_subset_of_pads_gives_exact_planes),
  TEST (planes_in_two_memories_with_their_own_strides),
  TEST (padded_rows_leave_chroma_in_place),
  TEST (views_copy_nothing_are_read_only_and_let_the_pool_recycle),
  TEST (pads_come_and_go_while_playing),
  TEST (an_unlinked_pad_stops_nothing_until_all_are),
  TEST (src_uv_on_a_planar_format_says_what_to_use),
  TEST (four_elements_split_ten_thousand_frames_exactly),
  TEST_NEEDS (planes_equal_those_of_ffmpeg, "program:ffmpeg"),
  TEST_PROBED (nv16_planes_equal_those_of_ffmpeg, "program:ffmpeg",
      probe_ffmpeg_reads_nv16),
  TEST_NEEDS (
      a_real_odd_sized_photo_splits_as_with_ffmpeg, "program:ffmpeg samples"),
};

TEST_MAIN (tests)
