/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Exchange with other CUDA code: stock elements, and applications. */

#include "support/frames.h"
#include "h264.h"

#include "ext/cuda/gstsurfacecudadevice.h"

#include <gmodule.h>
#include <gst/app/app.h>
#include <gst/surface/gstsurfacecuda.h>

#define cu gst_surface_cu
#define MUST(call) fail_unless_equals_int (cu.call, CUDA_SUCCESS)

#define CUDA_CAPS "capsfilter caps=\"video/x-raw(memory:CUDAMemory),format=%s\""
#define NEEDS_STOCK "on:cuda cuda-memory element:cudaupload"

/* Stock CUDA memory has this flag while its pixels are on the host. */
#define NEEDS_UPLOAD (GST_MEMORY_FLAG_LAST << 1)
#define MAP_CUDA (GST_MAP_FLAG_LAST << 1)

static GstPadProbeReturn
assert_only_on_device (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  GstMemory *memory = gst_buffer_peek_memory (info->data, 0);

  fail_unless (gst_memory_is_type (memory, "gst.cuda.memory"), "%s",
      memory->allocator->mem_type);
  fail_if (GST_MEMORY_FLAG_IS_SET (memory, NEEDS_UPLOAD));
  g_atomic_int_inc ((gint *) count);
  return GST_PAD_PROBE_OK;
}

static void
watch_sink_pad (GstElement *bin, const gchar *name, gint *count)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (
      test_child (bin, name), "sink");

  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_BUFFER, assert_only_on_device, count, NULL);
}

GST_START_TEST (gray16convert_feeds_cudaconvert_without_the_host)
{
  static const guint sizes[][2] = { { 1920, 1080 }, { 322, 242 } };

  for (guint s = 0; s < G_N_ELEMENTS (sizes); s++) {
    g_autoptr (GstHarness) h = test_harness_new (
        "gray16convert post-messages=false mode=window window-max=65280 ! "
        "cudaconvert name=stock ! " CUDA_CAPS
        " ! cudadownload ! capsfilter caps=video/x-raw",
        "I420");
    GstSurfaceCounters before = get_counters ();
    gint count = 0;

    watch_sink_pad (h->element, "stock", &count);
    for (guint i = 0; i < 12; i++) {
      g_autoptr (TestPicture) in = frame_new (sizes[s][0], sizes[s][1], i);
      g_autoptr (TestPicture) out = test_harness_process (h, in, NULL);
      g_autoptr (TestPicture) expected = test_picture_new (
          GST_VIDEO_FORMAT_I420, sizes[s][0], sizes[s][1]);
      gboolean limited = out->info.colorimetry.range ==
          GST_VIDEO_COLOR_RANGE_16_235;

      memset (expected->planes[0], 128, expected->size);
      for (gsize p = 0; p < in->size / 2; p++)
        expected->planes[0][p] = (limited ? 16 : 0) +
            (MIN (GST_READ_UINT16_LE (in->planes[0] + 2 * p), 65280) *
                    (limited ? 219 : 255) +
                32640) /
                65280;
      test_assert_pictures_close (out, expected, 1);
    }
    fail_unless_equals_int (count, 12);
    fail_unless_equals_uint64 (
        get_counters ().downloaded_bytes, before.downloaded_bytes);
  }
}
GST_END_TEST;

GST_START_TEST (cuda_memory_goes_only_to_a_peer_that_names_it)
{
  g_autoptr (GstHarness) h = test_harness_new (
      "gray16convert ! videoconvert ! capsfilter "
      "caps=\"video/x-raw(ANY),format=NV12\"");
  g_autoptr (GstCaps) caps = NULL;

  push_frame (h, 64, 48, 0);
  caps = gst_pad_get_current_caps (h->sinkpad);
  fail_if (gst_caps_features_contains (
      gst_caps_get_features (caps, 0), "memory:CUDAMemory"));
}
GST_END_TEST;

GST_START_TEST (cuda_memory_passes_through_our_elements_exactly)
{
  static const gchar *const chains[] = {
    "surfaceupload name=ours ! capsfilter caps=video/x-raw ! "
    "surfaceupload",
    "planesplit name=ours backend=auto ours.src_y ! m.sink_y "
    "ours.src_u ! m.sink_u ours.src_v ! m.sink_v planemerge name=m",
    "planesplit name=ours backend=cpu ours.src_y ! m.sink_y "
    "ours.src_u ! m.sink_u ours.src_v ! m.sink_v planemerge name=m "
    "backend=auto",
  };
  static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_NV12,
    GST_VIDEO_FORMAT_I420, GST_VIDEO_FORMAT_P010_10LE, GST_VIDEO_FORMAT_Y444 };

  for (guint c = 0; c < G_N_ELEMENTS (chains); c++) {
    g_autoptr (GstHarness) h = test_harness_new (
        "cudaupload ! capsfilter caps=\"video/x-raw(memory:CUDAMemory)\" ! %s "
        "! capsfilter caps=\"video/x-raw(memory:CUDAMemory)\" ! "
        "cudadownload name=stock ! capsfilter caps=video/x-raw",
        chains[c]);
    GstSurfaceCounters before = get_counters ();
    gint count = 0;

    watch_sink_pad (h->element, "stock", &count);
    for (guint i = 0; i < 6 * G_N_ELEMENTS (formats); i++) {
      g_autoptr (TestPicture) in = test_picture_new_random (
          formats[i / 6], i % 6 < 3 ? 640 : 322, i % 6 < 3 ? 480 : 242, i);
      g_autoptr (TestPicture) out = test_harness_process (h, in, NULL);

      test_assert_pictures_equal (out, in);
    }
    fail_unless_equals_int (count, 6 * G_N_ELEMENTS (formats));
    if (c < 2)
      fail_unless (
          get_counters ().downloaded_bytes == before.downloaded_bytes &&
          get_counters ().uploaded_bytes == before.uploaded_bytes);
  }
}
GST_END_TEST;

#define N_CODED 20

static void
check_decoder (const gchar *decoder)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new (
      "appsrc name=in format=time "
      "caps=video/x-h264,stream-format=byte-stream,alignment=au,framerate=30/1 "
      "! h264parse ! %s ! tee name=t "
      "t. ! queue ! %s ! appsink name=whole sync=false t. ! queue ! planesplit "
      "name=s backend=auto "
      "s.src_y ! queue ! appsink name=0 sync=false s.src_u ! queue ! appsink "
      "name=1 sync=false s.src_v ! queue ! appsink name=2 sync=false",
      decoder,
      g_str_has_prefix (decoder, "nv") ? "cudadownload ! video/x-raw" :
                                         "identity");
  GstAppSrc *src = GST_APP_SRC (test_child (pipeline, "in"));
  GstSurfaceCounters before = get_counters ();
  gint count = 0;

  if (g_str_has_prefix (decoder, "nv"))
    watch_sink_pad (pipeline, "s", &count);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < N_CODED; i++) {
    g_autoptr (TestPicture) picture = test_picture_new_random (
        GST_VIDEO_FORMAT_I420, 336, 240, i);
    GstBuffer *buffer = h264_encode (picture, i);

    GST_BUFFER_PTS (buffer) = i * GST_SECOND / 30;
    gst_app_src_push_buffer (src, buffer);
  }
  gst_app_src_end_of_stream (src);

  for (guint i = 0; i < N_CODED; i++) {
    g_autoptr (TestPicture) coded = test_picture_new_random (
        GST_VIDEO_FORMAT_I420, 336, 240, i);
    g_autoptr (TestPicture) whole = test_pipeline_pull (pipeline, "whole");

    /* Until a plane is mapped, nothing has come down. */
    if (i == 0)
      fail_unless_equals_uint64 (
          get_counters ().downloaded_bytes, before.downloaded_bytes);

    for (guint c = 0; c < 3; c++) {
      g_autoptr (TestPicture) plane = test_pipeline_pull (
          pipeline, (gchar[]){ (gchar) ('0' + c), 0 });
      g_autoptr (TestPicture) stock = test_picture_extract (whole, c);
      g_autoptr (TestPicture) truth = test_picture_extract (coded, c);

      test_assert_pictures_equal (plane, stock);
      test_assert_pictures_equal (plane, truth);
    }
  }
  fail_unless_equals_uint64 (
      get_counters ().uploaded_bytes, before.uploaded_bytes);
  fail_unless_equals_int (
      count, g_str_has_prefix (decoder, "nv") ? N_CODED : 0);
}

GST_START_TEST (a_software_decoder_feeds_planesplit)
{
  check_decoder ("avdec_h264");
}
GST_END_TEST;

GST_START_TEST (nvh264dec_feeds_planesplit_without_the_host)
{
  check_decoder ("nvh264dec");
}
GST_END_TEST;

static void
count_release (gpointer count)
{
  g_atomic_int_inc ((gint *) count);
}

/* Downstream CUDA code writes into the chroma. */
GST_START_TEST (chroma_is_neutral_again_after_a_cuda_write)
{
  g_autoptr (GstSurfaceDevice) device = test_open_device ();
  g_auto (GstSurfaceCudaScope) scope G_GNUC_UNUSED = gst_surface_cuda_enter (
      device);
  g_autoptr (GstHarness) h = test_harness_new ("gray16convert ! " FULL_RANGE);
  GstVideoInfo info;
  CUstream stream;

  MUST (StreamCreate (&stream, CU_STREAM_NON_BLOCKING));
  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_NV24, 640, 480);
  for (guint i = 0; i < 40; i++) {
    g_autoptr (GstBuffer) out = NULL;
    g_autoptr (TestPicture) written = NULL;
    GstSurfaceCudaMap map;

    push_frame (h, 640, 480, i);
    out = gst_harness_pull (h);
    assert_buffer_is (h, out, i);

    /* Honest writers, and ones that say they only read. */
    fail_unless (gst_surface_cuda_buffer_map (
        out, &info, i % 2 ? GST_MAP_READ : GST_MAP_WRITE, stream, &map, NULL));
    MUST (MemsetD2D8Async ((guintptr) map.planes[1].data, map.planes[1].pitch,
        9, 1280, 480, stream));
    gst_surface_cuda_buffer_unmap (&map);
    if (i % 4 == 0) {
      written = test_harness_read (h, out);
      test_assert_component_is (written, 2, 9);
    }
  }
  MUST (StreamDestroy (stream));
}
GST_END_TEST;

GST_START_TEST (bad_planes_from_an_application_are_named_and_released)
{
  g_autoptr (GstSurfaceDevice) device G_GNUC_UNUSED = test_open_device ();
  g_autoptr (GError) error = NULL;
  GstVideoInfo info;
  gint released = 0;
  CUcontext leftover;

  /* Stock elements may have left theirs on this thread. */
  while (cu.CtxPopCurrent (&leftover) == CUDA_SUCCESS && leftover)
    continue;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_GRAY16_LE, 64, 48);
  fail_if (
      gst_surface_cuda_buffer_wrap (&info, &(GstSurfaceCudaPlane){ &info, 100 },
          NULL, count_release, &released, &error));
  fail_unless (strstr (error->message, "pitch of 100") != NULL);
  g_clear_error (&error);
  fail_if (
      gst_surface_cuda_buffer_wrap (&info, &(GstSurfaceCudaPlane){ &info, 128 },
          NULL, count_release, &released, &error));
  fail_unless (strstr (error->message, "no current CUDA context") != NULL);
  fail_unless_equals_int (released, 2);
}
GST_END_TEST;

GST_START_TEST (formats_that_are_not_plain_rows_cannot_be_mapped)
{
  g_autoptr (GstBuffer) buffer = gst_buffer_new_allocate (NULL, 65536, NULL);
  g_autoptr (GError) error = NULL;
  GstSurfaceCudaMap map;
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_v210, 64, 48);
  fail_if (gst_surface_cuda_buffer_map (
      buffer, &info, GST_MAP_READ, NULL, &map, &error));
  fail_unless (strstr (error->message, "v210") != NULL);
}
GST_END_TEST;

/* Holds a stream until the test lets go, or for so long that it has failed. */
static void
hold_stream (void *gate)
{
  g_async_queue_timeout_pop (gate, 10 * G_TIME_SPAN_SECOND);
}

static void
map_and_compare (GstSurfaceDevice *device, GstBuffer *buffer,
    const TestPicture *picture, CUstream stream)
{
  g_autofree guint8 *pixels = g_malloc (picture->size);
  GstSurfaceCudaMap map;

  fail_unless (gst_surface_cuda_buffer_map (
      buffer, &picture->info, GST_MAP_READ, stream, &map, NULL));
  MUST (Memcpy2DAsync (&(CUDA_MEMCPY2D){ .srcMemoryType = CU_MEMORYTYPE_DEVICE,
                           .srcDevice = (guintptr) map.planes[0].data,
                           .srcPitch = map.planes[0].pitch,
                           .dstMemoryType = CU_MEMORYTYPE_HOST,
                           .dstHost = pixels,
                           .dstPitch = picture->row_bytes[0],
                           .WidthInBytes = picture->row_bytes[0],
                           .Height = picture->rows[0] },
      stream));
  gst_surface_cuda_buffer_unmap (&map);
  MUST (StreamSynchronize (stream));
  fail_unless (memcmp (pixels, picture->planes[0], picture->size) == 0);
  fail_unless (gst_surface_device_wait_idle (device, NULL));
  gst_surface_release_settle (device);
}

GST_START_TEST (mapping_a_host_buffer_reuses_its_copy_and_does_not_wait)
{
  g_autoptr (GstSurfaceDevice) device = test_open_device ();
  g_auto (GstSurfaceCudaScope) scope G_GNUC_UNUSED = gst_surface_cuda_enter (
      device);
  g_autoptr (GAsyncQueue) gate = g_async_queue_new ();
  g_autoptr (TestPicture) in = frame_new (640, 480, 0);
  g_autoptr (GstBuffer) buffer = test_picture_to_buffer (in, NULL);
  CUresult (*launch_host_func) (CUstream, CUhostFn, void *);
  gsize allocations = 0;
  GstSurfaceCudaMap map;
  CUstream stream;
  gint64 start;

  MUST (StreamCreate (&stream, CU_STREAM_NON_BLOCKING));
  for (guint i = 0; i < 12; i++) {
    allocations = i == 6 ? get_counters ().allocations : allocations;
    map_and_compare (device, buffer, in, stream);
  }
  fail_unless_equals_uint64 (get_counters ().allocations, allocations);

  fail_unless (g_module_symbol (g_module_open ("libcuda.so.1", 0),
      "cuLaunchHostFunc", (gpointer *) &launch_host_func));
  fail_unless (gst_surface_cuda_buffer_map (
      buffer, &in->info, GST_MAP_READ, stream, &map, NULL));
  fail_unless (launch_host_func (stream, hold_stream, gate) == CUDA_SUCCESS);
  start = g_get_monotonic_time ();
  gst_surface_cuda_buffer_unmap (&map);
  gst_clear_buffer (&buffer);
  fail_unless (g_get_monotonic_time () - start < 9 * G_TIME_SPAN_SECOND,
      "the host waited for the stream");

  g_async_queue_push (gate, gate);
  MUST (StreamSynchronize (stream));
  fail_unless (gst_surface_device_wait_idle (device, NULL));
  gst_surface_release_settle (device);
  MUST (StreamDestroy (stream));
}
GST_END_TEST;

static void
run_and_stop (const gchar *backend)
{
  g_autoptr (GstHarness) h = test_harness_new (
      "gray16convert backend=%s ! " FULL_RANGE, backend);

  for (guint i = 0; i < 40; i++) {
    g_autoptr (TestPicture) out = NULL;

    push_frame (h, 640, 480, i);
    out = test_harness_pull (h);
    assert_frame_is (out, i);
  }
}

/* While nothing can be freed. */
static void
assert_memory_is_reused_if_allowed (GstSurfaceDevice *device)
{
  const GstSurfaceDeviceClass *klass = GST_SURFACE_DEVICE_GET_CLASS (device);
  const gsize size = 12345;
  gpointer first = klass->alloc (device, size, NULL), second;

  klass->free (device, first, size);
  fail_unless (klass->alloc (device, size, NULL) == first);
  klass->free (device, first, 0);
  second = klass->alloc (device, size, NULL);
  fail_unless (second && second != first);
  klass->free (device, second, size);
}

/* The application's stream holds up a frame on its way into a pipeline. */
GST_START_TEST (a_stalled_stream_delays_no_other_pipeline_nor_its_stop)
{
  g_autoptr (GstSurfaceDevice) device = test_open_device ();
  g_auto (GstSurfaceCudaScope) scope G_GNUC_UNUSED = gst_surface_cuda_enter (
      device);
  g_autoptr (GAsyncQueue) gate = g_async_queue_new ();
  g_autoptr (GstHarness) upload = test_harness_new ("surfaceupload");
  g_autoptr (GstHarness) stalled = test_harness_new (
      "gray16convert ! " FULL_RANGE);
  g_autoptr (TestPicture) in = frame_new (640, 480, 7);
  CUresult (*launch_host_func) (CUstream, CUhostFn, void *);
  CUstream stream;

  fail_unless (g_module_symbol (g_module_open ("libcuda.so.1", 0),
      "cuLaunchHostFunc", (gpointer *) &launch_host_func));
  MUST (StreamCreate (&stream, CU_STREAM_NON_BLOCKING));
  test_harness_set_caps_for (stalled, in);
  run_and_stop ("cuda");
  /* A stall that began while its memory was being freed would hold up all. */
  g_usleep (G_USEC_PER_SEC / 2);

  for (guint i = 0; i <= 20; i++) {
    gint64 start = g_get_monotonic_time ();
    g_autoptr (TestPicture) out = NULL;
    GstSurfaceCudaMap map;
    GstBuffer *buffer;

    fail_unless_equals_int (test_harness_push (upload, in, NULL), GST_FLOW_OK);
    buffer = gst_harness_pull (upload);
    fail_unless (gst_surface_cuda_buffer_map (
        buffer, &in->info, GST_MAP_READWRITE, stream, &map, NULL));
    if (i == 20)
      fail_unless (
          launch_host_func (stream, hold_stream, gate) == CUDA_SUCCESS);
    gst_surface_cuda_buffer_unmap (&map);
    fail_unless_equals_int (gst_harness_push (stalled, buffer), GST_FLOW_OK);

    if (i == 20) {
      run_and_stop ("cuda");
      run_and_stop ("cpu");
      assert_memory_is_reused_if_allowed (device);
      fail_unless (g_get_monotonic_time () - start < 9 * G_TIME_SPAN_SECOND,
          "the other pipelines ended only after the stall");
      g_async_queue_push (gate, gate);
    }
    out = test_harness_pull (stalled);
    assert_frame_is (out, 7);
  }
  MUST (StreamSynchronize (stream));
  MUST (StreamDestroy (stream));
}
GST_END_TEST;

/* A stock element copies a plane that cannot be bound to a texture. */
GST_START_TEST (planes_of_exported_cuda_memory_can_be_textures)
{
  g_autoptr (GstHarness) h = test_harness_new (
      "gray16convert ! capsfilter caps=video/x-raw,format=NV12,"
      "colorimetry=1:3:5:1 ! surfaceupload ! " CUDA_CAPS,
      "NV12");

  for (guint i = 0; i < 6; i++) {
    g_autoptr (GstBuffer) out = NULL;
    GstMemory *memory;
    GstMapInfo map;

    push_frame (h, 640, 514, i);
    out = gst_harness_pull (h);
    memory = gst_buffer_peek_memory (out, 0);
    fail_unless (gst_memory_map (memory, &map, GST_MAP_READ | MAP_CUDA));
    for (guint p = 0; p < 2; p++)
      fail_unless_equals_int (
          (guintptr) (map.data + gst_buffer_get_video_meta (out)->offset[p]) %
              512,
          0);
    gst_memory_unmap (memory, &map);
    assert_buffer_is (h, out, i);
  }
}
GST_END_TEST;

static gsize
get_free_memory (GstSurfaceDevice *device)
{
  g_auto (GstSurfaceCudaScope) scope G_GNUC_UNUSED = gst_surface_cuda_enter (
      device);
  size_t available, total;

  MUST (MemGetInfo (&available, &total));
  return available;
}

/* Teardown crashes or leaks when the context is somebody else's. */
GST_START_TEST (restarts_in_a_supplied_context_return_all_memory)
{
  g_autoptr (TestPipeline) owner = test_pipeline_new (
      "videotestsrc ! cudaupload name=u ! fakesink");
  g_autoptr (GstContext) context = NULL;
  g_autoptr (GstObject) object = NULL;
  g_autoptr (GstSurfaceDevice) primary = test_open_device ();
  gsize baseline = get_counters ().live_bytes, available = 0;
  guint references;

  gst_element_set_state (owner, GST_STATE_PAUSED);
  gst_element_get_state (owner, NULL, NULL, GST_CLOCK_TIME_NONE);
  context = gst_element_get_context (
      test_child (owner, "u"), "gst.cuda.context");
  object = g_value_dup_object (gst_structure_get_value (
      gst_context_get_structure (context), "gst.cuda.context"));
  references = GST_OBJECT_REFCOUNT_VALUE (object);

  for (guint i = 0; i < 50; i++) {
    GstElement *pipeline = test_pipeline_new (
        "appsrc name=in ! gray16convert backend=auto ! " FULL_RANGE
        " ! appsink name=out sync=false");
    g_autoptr (TestPicture) in = frame_new (640, 480, i);
    g_autoptr (GstCaps) caps = test_picture_caps (in);
    g_autoptr (GstSurfaceDevice) device = NULL;
    g_autoptr (GstObject) used = NULL;
    g_autoptr (GstSample) sample = NULL;
    g_autoptr (TestPicture) out = NULL;

    gst_element_set_context (pipeline, context);
    gst_app_src_set_caps (GST_APP_SRC (test_child (pipeline, "in")), caps);
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    gst_app_src_push_buffer (GST_APP_SRC (test_child (pipeline, "in")),
        test_picture_to_buffer (in, NULL));
    sample = gst_app_sink_pull_sample (
        GST_APP_SINK (test_child (pipeline, "out")));
    test_pipeline_free (pipeline);

    device = gst_surface_buffer_find_device (gst_sample_get_buffer (sample));
    used = gst_surface_cuda_device_get_owner (device);
    fail_unless (used == object && device != primary);
    out = test_picture_new_from_buffer (
        gst_sample_get_buffer (sample), gst_sample_get_caps (sample));
    assert_frame_is (out, i);
    available = i == 5 ? get_free_memory (primary) : available;
  }

  expect_released (baseline, object, references);
  /* Other processes move this figure, so it counts only on a GPU of our own. */
  if (g_getenv ("SURFACE_TEST_EXHAUST"))
    fail_unless (get_free_memory (primary) >= available);
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST_NEEDS (gray16convert_feeds_cudaconvert_without_the_host,
      NEEDS_STOCK " element:cudaconvert"),
  TEST_NEEDS (
      cuda_memory_goes_only_to_a_peer_that_names_it, "on:cuda cuda-memory"),
  TEST_NEEDS (cuda_memory_passes_through_our_elements_exactly, NEEDS_STOCK),
  TEST_NEEDS (a_software_decoder_feeds_planesplit,
      "on:cpu element:avdec_h264 element:h264parse"),
  TEST_NEEDS (nvh264dec_feeds_planesplit_without_the_host,
      NEEDS_STOCK " element:nvh264dec"),
  TEST_NEEDS (chroma_is_neutral_again_after_a_cuda_write, "on:cuda"),
  TEST_NEEDS (bad_planes_from_an_application_are_named_and_released, "on:cuda"),
  TEST_NEEDS (formats_that_are_not_plain_rows_cannot_be_mapped, "on:cpu"),
  TEST_NEEDS (
      mapping_a_host_buffer_reuses_its_copy_and_does_not_wait, "on:cuda"),
  TEST_NEEDS (
      a_stalled_stream_delays_no_other_pipeline_nor_its_stop, "on:cuda"),
  TEST_NEEDS (
      planes_of_exported_cuda_memory_can_be_textures, "on:cuda cuda-memory"),
  TEST_NEEDS (restarts_in_a_supplied_context_return_all_memory, NEEDS_STOCK),
};

TEST_MAIN (tests)
