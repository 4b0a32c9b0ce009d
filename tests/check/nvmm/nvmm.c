/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* memory:NVMM, against a stand-in for NVIDIA's library in one of its ABIs. */

#include "common.h"

#include <gst/surface/gstsurfacecuda.h>
#ifdef HAVE_NVMM_CUDA
#include <ext/cuda/gstsurfacecudadevice.h>
#endif

#define WIDTH 322
#define HEIGHT 45
#define N_FRAMES 20

#define TO_NV24                                                       \
  "gray16convert name=x %s ! " CAPS (NVMM ",format=NV24,colorimetry=" \
                                          "1:3:5:1") " ! " ENCODER

#define FOR_EACH_BOARD(board)                                                 \
  StandInBoard boards[3];                                                     \
  for (StandInBoard * (board) = boards, *last = boards + board_list (boards); \
       (board) < last; (board)++)

static const GstVideoFormat formats[] = {
  GST_VIDEO_FORMAT_NV24,
  GST_VIDEO_FORMAT_Y444,
  GST_VIDEO_FORMAT_NV12,
  GST_VIDEO_FORMAT_I420,
  GST_VIDEO_FORMAT_P010_10LE,
  GST_VIDEO_FORMAT_RGBA,
  GST_VIDEO_FORMAT_GRAY8,
#if LATER_ABI
  GST_VIDEO_FORMAT_GRAY16_LE,
#endif
};

static void
convert_frames (GstHarness *h)
{
  for (guint i = 0; i < N_FRAMES; i++) {
    g_autoptr (TestPicture) out = NULL;

    push_frame (h, WIDTH, HEIGHT, i);
    out = test_harness_pull (h);
    assert_frame_is (out, i);
  }
}

/* A quarter of the frame has each of two levels at its ends, so the automatic
 * window is exactly theirs, 255 counts wide. */
static TestPicture *
scene_new (guint index, TestPicture **expected)
{
  TestPicture *scene = test_picture_new (
      GST_VIDEO_FORMAT_GRAY16_LE, WIDTH, HEIGHT);

  *expected = test_picture_new (GST_VIDEO_FORMAT_NV24, WIDTH, HEIGHT);
  test_picture_fill (*expected, 1, 128);
  test_picture_fill (*expected, 2, 128);
  for (guint y = 0; y < HEIGHT; y++) {
    for (guint x = 0; x < WIDTH; x++) {
      guint luma = y % 2 ? (x + 3 * y + 7 * index) % 256 : x % 2 * 255;

      test_picture_set (scene, 0, x, y, 4096 + luma);
      test_picture_set (*expected, 0, x, y, luma);
    }
  }
  return scene;
}

typedef GstBuffer *(*ToBufferFunc) (const TestPicture *picture);

static GstBuffer *
to_host_buffer (const TestPicture *picture)
{
  return test_picture_to_buffer (picture, NULL);
}

static void
encode_scenes (StandInBoard board, ToBufferFunc to_buffer)
{
  GstHarness *h;

  board_begin ((StandInSetup){ board });
  h = test_harness_new (TO_NV24, "mode=auto");
  for (guint i = 0; i < N_FRAMES; i++) {
    g_autoptr (TestPicture) expected = NULL;
    g_autoptr (TestPicture) scene = scene_new (i, &expected);
    g_autoptr (TestPicture) out = NULL;

    test_harness_set_caps_for (h, scene);
    assert_flows (h, gst_harness_push (h, to_buffer (scene)));
    out = test_harness_pull (h);
    test_assert_pictures_equal (out, expected);
  }

  assert_route (h, board_route (board));
  /* The encoder's four, and those of a device's pipeline. */
  fail_unless (
      stand_in_count ().created <= 7 && stand_in_count ().attached <= 7,
      "%d surfaces and %d mappings were made", stand_in_count ().created,
      stand_in_count ().attached);
  test_harness_free (h);
  board_end ();
}

GST_START_TEST (an_encoder_gets_exact_nv24_from_a_reused_pool)
{
  FOR_EACH_BOARD (board)
  encode_scenes (*board, to_host_buffer);
}
GST_END_TEST;

GST_START_TEST (constant_chroma_is_written_for_every_frame)
{
  FOR_EACH_BOARD (board)
  {
    GstHarness *h;

    board_begin ((StandInSetup){ *board });
    h = test_harness_new (TO_NV24, "");
    convert_frames (h);
    test_harness_free (h);
    board_end ();
  }
}
GST_END_TEST;

static void
pass_every_format (const gchar *description)
{
  FOR_EACH_BOARD (board)
  {
    GstHarness *h;

    board_begin ((StandInSetup){ *board });
    h = test_harness_new ("%s", description);
    for (guint i = 0; i < 3 * G_N_ELEMENTS (formats); i++)
      assert_passes (h, formats[i / 3], i);
    assert_route (h, board_route (*board));
    test_harness_free (h);
    board_end ();
  }
}

GST_START_TEST (every_format_is_written_at_an_odd_size)
{
  pass_every_format ("surfaceupload name=x ! " ENCODER);
}
GST_END_TEST;

GST_START_TEST (every_format_is_read_at_an_odd_size)
{
  pass_every_format (
      PRODUCER " ! surfaceupload name=x ! " CAPS ("video/x-raw"));
}
GST_END_TEST;

GST_START_TEST (our_own_surfaces_are_read_by_any_backend)
{
  pass_every_format ("surfaceupload name=x ! " CAPS (
      NVMM) " ! surfaceupload backend=cpu ! " CAPS ("video/x-raw"));
}
GST_END_TEST;

GST_START_TEST (a_producers_surface_is_mapped_once)
{
  GstHarness *h;

  board_begin ((StandInSetup){ STAND_IN_ORIN });
  h = test_harness_new (PRODUCER " ! surfaceupload ! " CAPS ("video/x-raw"));
  for (guint i = 0; i < N_FRAMES; i++)
    assert_passes (h, GST_VIDEO_FORMAT_NV12, i);
  fail_unless_equals_int (
      stand_in_count ().attached, stand_in_count ().created);
  test_harness_free (h);
  board_end ();
}
GST_END_TEST;

GST_START_TEST (what_lies_between_mapped_planes_is_never_passed_on)
{
  g_autoptr (TestPicture) in = test_picture_new_random (
      GST_VIDEO_FORMAT_I420, 64, 32, 1);
  g_autoptr (TestPicture) out = NULL;
  GstBuffer *buffer, *copy;
  GstHarness *h;

  board_begin ((StandInSetup){ STAND_IN_ORIN });
  h = test_harness_new (PRODUCER " ! surfaceupload ! " CAPS ("video/x-raw"));
  test_harness_allow_video_meta (h);
  assert_flows (h, test_harness_push (h, in, NULL));
  buffer = gst_harness_pull (h);
  copy = gst_buffer_copy_deep (buffer);
  out = test_harness_read (h, copy);
  test_assert_pictures_equal (out, in);
  gst_buffer_unref (copy);
  gst_buffer_unref (buffer);
  test_harness_free (h);
  board_end ();
}
GST_END_TEST;

GST_START_TEST (planes_are_split_from_and_merged_into_nvmm)
{
  GstHarness *h;

  board_begin ((StandInSetup){ STAND_IN_ORIN });
  h = test_harness_new (
      PRODUCER " ! planesplit name=s s.src_y ! queue ! m.sink_y "
               "s.src_uv ! queue ! m.sink_uv planemerge name=m ! " ENCODER);
  for (guint i = 0; i < 6; i++)
    assert_passes (h, GST_VIDEO_FORMAT_NV24, i);
  test_harness_free (h);
  board_end ();
}
GST_END_TEST;

GST_START_TEST (the_colour_format_follows_the_colorimetry)
{
  static const struct
  {
    const gchar *caps;
    gint color;
  } cases[] = {
    { "NV24,colorimetry=bt601", 52 },
    { "NV24,colorimetry=1:4:0:0", 55 },
    { "NV24,colorimetry=bt709", 57 },
    { "NV24,colorimetry=1:3:5:1", 59 },
    { "NV24,colorimetry=bt2020", LATER_ABI ? 104 : 57 },
    { "Y444,colorimetry=bt709", 72 },
    { "NV12,colorimetry=bt2020", 36 },
    { "NV12,colorimetry=1:6:11:7", 34 },
    { "I420,colorimetry=1:4:0:0", 4 },
    { "P010_10LE,colorimetry=bt709", 38 },
    { "GRAY8", LATER_ABI ? 88 : 1 },
  };

  board_begin ((StandInSetup){ STAND_IN_ORIN });
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstHarness) h = test_harness_new (
        "surfaceupload ! " CAPS (NVMM));
    g_autofree gchar *caps = g_strdup_printf (
        "video/x-raw,width=16,height=16,format=%s", cases[i].caps);

    gst_harness_set_src_caps_str (h, caps);
    assert_flows (h, gst_harness_push (h, gst_harness_create_buffer (h, 768)));
    fail_unless (stand_in_count ().color == cases[i].color, "%s became %d",
        cases[i].caps, stand_in_count ().color);
  }
  board_end ();
}
GST_END_TEST;

GST_START_TEST (a_copy_of_a_buffer_keeps_its_pixels)
{
  GstHarness *h, *encoder;
  GstBuffer *copies[N_FRAMES];

  board_begin ((StandInSetup){ STAND_IN_ORIN });
  h = test_harness_new (
      "gray16convert ! " CAPS (NVMM ",format=NV24,colorimetry=1:3:5:1"));
  for (guint i = 0; i < N_FRAMES; i++) {
    g_autoptr (GstBuffer) buffer = NULL;

    push_frame (h, WIDTH, HEIGHT, i);
    buffer = gst_harness_pull (h);
    copies[i] = i % 2 ? gst_buffer_copy (buffer) :
                        gst_buffer_copy_deep (buffer);
  }

  encoder = test_harness_new (ENCODER);
  gst_harness_set_src_caps (encoder, gst_pad_get_current_caps (h->sinkpad));
  test_harness_free (h);
  for (guint i = 0; i < N_FRAMES; i++) {
    g_autoptr (GstBuffer) out = gst_harness_push_and_pull (encoder, copies[i]);

    assert_buffer_is (encoder, out, i);
  }
  test_harness_free (encoder);
  board_end ();
}
GST_END_TEST;

GST_START_TEST (a_failing_call_is_named_and_leaks_nothing)
{
  static const StandInSetup setups[] = {
    { .failing = "Create" },
    { .failing = "Create", .n_spared = 2 },
    { .failing = "Map", .n_spared = 1 },
    { .failing = "SyncForCpu" },
    { .failing = "SyncForDevice" },
  };
  g_autoptr (TestPicture) frame = frame_new (WIDTH, HEIGHT, 0);

  for (guint i = 0; i < G_N_ELEMENTS (setups); i++) {
    g_autofree gchar *call = g_strconcat (
        "NvBufSurface", setups[i].failing, " ", NULL);
    GstHarness *h;

    /* Without a GPU, so that every backend takes the CPU's mapping. */
    register_stand_in ();
    stand_in_set_up (&setups[i]);
    h = test_harness_new (TO_NV24, "");
    fail_if (test_harness_push (h, frame, NULL) == GST_FLOW_OK);
    test_expect_message (h->element, GST_MESSAGE_ERROR, call, NULL);
    test_harness_free (h);
    board_end ();
  }
}
GST_END_TEST;

GST_START_TEST (an_allocation_that_fails_while_playing_is_an_error)
{
  g_autoptr (TestPicture) frame = frame_new (WIDTH, HEIGHT, 0);
  GstHarness *h;

  board_begin ((StandInSetup){ .failing = "Create", .n_spared = 5 });
  h = test_harness_new ("gray16convert ! " CAPS (NVMM ",format=NV24"));
  for (guint i = 0; i < 5; i++)
    assert_flows (h, test_harness_push (h, frame, NULL));
  fail_unless_equals_int (test_harness_push (h, frame, NULL), GST_FLOW_ERROR);
  test_expect_message (
      h->element, GST_MESSAGE_ERROR, "no 322x45 NV24 surface", NULL);
  test_harness_free (h);
  board_end ();
}
GST_END_TEST;

static void
expect_refusal (GstBuffer *buffer, const gchar *fields, const gchar *cause,
    const gchar *remedy)
{
  g_autoptr (GstHarness) h = test_harness_new (
      "surfaceupload ! " CAPS ("video/x-raw"));
  g_autofree gchar *caps = g_strconcat (NVMM ",height=32,", fields, NULL);

  gst_harness_set_src_caps_str (h, caps);
  fail_unless_equals_int (gst_harness_push (h, buffer), GST_FLOW_ERROR);
  test_expect_message (h->element, GST_MESSAGE_ERROR, cause, remedy, NULL);
}

static GstBuffer *
bytes_new (gsize size, guint8 value)
{
  return gst_buffer_new_wrapped (memset (g_malloc (size), value, size), size);
}

static GstBuffer *
nv12_new (gboolean block_linear)
{
  GstBuffer *buffer = gst_buffer_new ();
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_NV12, 64, 32);
  gst_buffer_append_memory (buffer, stand_in_memory_new (&info, block_linear));
  return buffer;
}

GST_START_TEST (what_cannot_be_read_is_refused_with_the_remedy)
{
  const gchar *nv12 = "format=NV12,width=64";
  const gsize size = LATER_ABI ? 72 : 64;
  guint32 *batch = g_malloc0 (size);

  stand_in_set_up (&(StandInSetup){ STAND_IN_ORIN });
  expect_refusal (
      bytes_new (3072, 1), nv12, "3072 bytes", "if these are pixels");
  expect_refusal (bytes_new (136 - size, 0), nv12, "bytes", "for this JetPack");
  expect_refusal (bytes_new (size, 0), nv12, "no NvBufSurface", "pixels");
  expect_refusal (bytes_new (size, 0x80), nv12, "no NvBufSurface", "pixels");
  expect_refusal (gst_buffer_new (), nv12, "empty", "NVMM");
  expect_refusal (nv12_new (FALSE), "format=NV12,width=66", "64x32", "66x32");
  expect_refusal (nv12_new (FALSE), "format=NV24,width=32", "format 6", "NV24");
  expect_refusal (nv12_new (TRUE), nv12, "Block-linear", "bl-output=false");

  batch[1] = batch[2] = 4;
  batch[6] = 4096;
  expect_refusal (gst_buffer_new_wrapped (batch, size), nv12, "batch of 4",
      "nvstreamdemux");
  board_end ();
}
GST_END_TEST;

#if !LATER_ABI
GST_START_TEST (gray16_is_refused_where_the_library_lacks_it)
{
  g_autoptr (TestPicture) frame = frame_new (WIDTH, HEIGHT, 0);
  g_autoptr (GstHarness) h = test_harness_new ("surfaceupload ! " CAPS (NVMM));

  fail_if (test_harness_push (h, frame, NULL) == GST_FLOW_OK);
  test_expect_message (
      h->element, GST_MESSAGE_ERROR, "no GRAY16_LE before JetPack 7", NULL);
}
GST_END_TEST;
#endif

GST_START_TEST (nvmm_is_given_only_when_the_peer_names_it)
{
  GstHarness *h;

  board_begin ((StandInSetup){ STAND_IN_ORIN });
  h = test_harness_new ("gray16convert name=x ! surfaceupload");
  push_frame (h, WIDTH, HEIGHT, 0);
  assert_route (h, NULL);
  fail_unless_equals_int (stand_in_count ().created, 0);
  test_harness_free (h);
  board_end ();
}
GST_END_TEST;

#ifdef HAVE_NVMM_CUDA
static void
free_on_gpu (gpointer pointer)
{
  g_autoptr (GstSurfaceDevice) gpu = test_open_device ();
  G_GNUC_UNUSED g_auto (GstSurfaceCudaScope) scope = gst_surface_cuda_enter (
      gpu);

  gst_surface_cu.MemFree ((guintptr) pointer);
}

static GstBuffer *
to_cuda_buffer (const TestPicture *picture)
{
  g_autoptr (GstSurfaceDevice) gpu = test_open_device ();
  G_GNUC_UNUSED g_auto (GstSurfaceCudaScope) scope = gst_surface_cuda_enter (
      gpu);
  CUDA_MEMCPY2D copy = { .srcMemoryType = CU_MEMORYTYPE_HOST,
    .srcHost = picture->planes[0],
    .srcPitch = picture->row_bytes[0],
    .dstMemoryType = CU_MEMORYTYPE_DEVICE,
    .dstPitch = 1536,
    .WidthInBytes = picture->row_bytes[0],
    .Height = picture->rows[0] };
  GstSurfaceCudaPlane plane = { .pitch = copy.dstPitch };

  fail_if (
      gst_surface_cu.MemAlloc (&copy.dstDevice, plane.pitch * copy.Height));
  fail_if (gst_surface_cu.Memcpy2DAsync (&copy, CU_STREAM_PER_THREAD));
  fail_if (gst_surface_cu.StreamSynchronize (CU_STREAM_PER_THREAD));
  plane.data = GSIZE_TO_POINTER (copy.dstDevice);
  return gst_surface_cuda_buffer_wrap (
      &picture->info, &plane, NULL, free_on_gpu, plane.data, NULL);
}

GST_START_TEST (an_applications_cuda_frames_never_visit_the_host)
{
  FOR_EACH_BOARD (board)
  {
    GstSurfaceCounters before = get_counters (), after;

    encode_scenes (*board, to_cuda_buffer);
    after = get_counters ();
    /* Tables and statistics may move, but all of them are less than a frame. */
    fail_unless (after.downloaded_bytes - before.downloaded_bytes +
                after.uploaded_bytes - before.uploaded_bytes <
            N_FRAMES * WIDTH * HEIGHT / 2,
        "%zu bytes went down and %zu up",
        after.downloaded_bytes - before.downloaded_bytes,
        after.uploaded_bytes - before.uploaded_bytes);
  }
}
GST_END_TEST;

GST_START_TEST (the_cpu_mapping_serves_when_cuda_is_refused)
{
  static const StandInSetup setups[] = {
    { STAND_IN_ORIN, .failing = "MapEglImage" },
    { STAND_IN_ORIN, .failing = "RegisterImage" },
#if LATER_ABI
    { STAND_IN_THOR, .failing = "MapCudaBuffer" },
#endif
  };

  for (guint i = 0; i < G_N_ELEMENTS (setups); i++) {
    GstHarness *h;

    board_begin (setups[i]);
    h = test_harness_new (TO_NV24, "");
    convert_frames (h);
    assert_route (h, "cpu-mapping");
    test_harness_free (h);
    board_end ();
  }
}
GST_END_TEST;

GST_START_TEST (the_cpu_writes_a_desktops_surfaces_through_cuda)
{
  GstHarness *h;

  board_begin ((StandInSetup){ STAND_IN_DESKTOP });
  h = test_harness_new (TO_NV24, "backend=cpu");
  convert_frames (h);
  assert_route (h, "cuda-pointer");
  test_harness_free (h);
  board_end ();
}
GST_END_TEST;

static void
read_block_linear (StandInSetup setup, GstVideoFormat format, guint n_frames)
{
  static const gchar *const backends[] = { "cuda", "cpu" };

  for (guint b = 0; b < G_N_ELEMENTS (backends); b++) {
    GstHarness *h;

    board_begin (setup);
    h = test_harness_new (
        "nvmmstandin bl-output=true ! " CAPS (
            NVMM) " ! surfaceupload name=x backend=%s ! " CAPS ("video/x-raw"),
        backends[b]);
    for (guint i = 0; i < n_frames; i++)
      assert_passes (h, format, i);
    assert_route (h, board_route (setup.board));
    test_harness_free (h);
    board_end ();
  }
}

GST_START_TEST (block_linear_is_read_through_arrays)
{
  read_block_linear ((StandInSetup){ STAND_IN_ORIN }, GST_VIDEO_FORMAT_NV12, 4);
  if (LATER_ABI)
    read_block_linear (
        (StandInSetup){ STAND_IN_THOR }, GST_VIDEO_FORMAT_RGBA, 4);
}
GST_END_TEST;

#if LATER_ABI
GST_START_TEST (block_linear_planes_are_found_in_one_array)
{
  read_block_linear ((StandInSetup){ STAND_IN_THOR }, GST_VIDEO_FORMAT_NV12, 4);
}
GST_END_TEST;
#endif

GST_START_TEST (a_real_egl_image_is_read)
{
  const StandInSetup setup = { STAND_IN_ORIN, .real_egl = TRUE };

  read_block_linear (setup, GST_VIDEO_FORMAT_GRAY8, 1);
  read_block_linear (setup, GST_VIDEO_FORMAT_RGBA, 1);
}
GST_END_TEST;
#endif

static const TestEntry tests[] = {
  TEST (an_encoder_gets_exact_nv24_from_a_reused_pool),
  TEST (constant_chroma_is_written_for_every_frame),
  TEST (every_format_is_written_at_an_odd_size),
  TEST (every_format_is_read_at_an_odd_size),
  TEST (our_own_surfaces_are_read_by_any_backend),
  TEST_NEEDS (a_producers_surface_is_mapped_once, "on:cpu,cuda"),
  TEST_NEEDS (what_lies_between_mapped_planes_is_never_passed_on, "on:cpu"),
  TEST_NEEDS (planes_are_split_from_and_merged_into_nvmm, "on:cpu,cuda"),
  TEST_NEEDS (the_colour_format_follows_the_colorimetry, "on:cpu"),
  TEST_NEEDS (a_copy_of_a_buffer_keeps_its_pixels, "on:cpu,cuda"),
  TEST (a_failing_call_is_named_and_leaks_nothing),
  TEST_NEEDS (
      an_allocation_that_fails_while_playing_is_an_error, "on:cpu,cuda"),
  TEST_NEEDS (what_cannot_be_read_is_refused_with_the_remedy, "on:cpu,cuda"),
  TEST_NEEDS (nvmm_is_given_only_when_the_peer_names_it, "on:cpu,cuda"),
#if !LATER_ABI
  TEST_NEEDS (gray16_is_refused_where_the_library_lacks_it, "on:cpu"),
#endif
#ifdef HAVE_NVMM_CUDA
  TEST_NEEDS (an_applications_cuda_frames_never_visit_the_host, "on:cuda"),
  TEST_NEEDS (the_cpu_mapping_serves_when_cuda_is_refused, "on:cuda"),
  TEST_NEEDS (the_cpu_writes_a_desktops_surfaces_through_cuda, "on:cuda"),
  TEST_NEEDS (block_linear_is_read_through_arrays, "on:cuda"),
  TEST_PROBED (a_real_egl_image_is_read, "on:cuda", stand_in_probe_egl),
#if LATER_ABI
  TEST_PROBED (block_linear_planes_are_found_in_one_array, "on:cuda",
      stand_in_probe_planar_arrays),
#endif
#endif
};

TEST_MAIN (tests)
