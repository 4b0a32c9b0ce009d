/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Streams that share a device: their launches in batches, and small frames in
 * pinned memory. With the cpu backend they run on the lazy device. */

#include "support/faults.h"
#include "support/lazydevice.h"

#include <gst/surface/element/gstsurfacebinding.h>

#define N_STREAMS 12
#define ROUNDS_TO_SETTLE 24
#define FRAMES_HELD 3

/* Several ops, in frames of different sizes and pitches. */
static const gchar *const settings[] = { "mode=auto smoothing=0.5",
  "mode=window window-min=900 window-max=50000",
  "mode=auto invert=true low-percentile=10",
  "mode=window window-max=30000 signed=true" };

typedef struct
{
  GstHarness *h, *control; /* the same element on the CPU */
  guint width, height;
  GstBuffer *inputs[FRAMES_HELD]; /* on the device */
  guint pushed, pulled;
} Stream;

typedef struct
{
  TestFaultyDevice *device;
  Stream streams[N_STREAMS];
} Rig;

static GstSurfaceDevice *
open_real_device (void)
{
  g_setenv ("GST_SURFACE_OPENCL_BATCHES", "1", TRUE);
  return test_backend_is ("cpu") ? test_lazy_device_new () :
                                   test_open_device ();
}

static GstHarness *
harness_on (gpointer device, const gchar *description)
{
  g_autoptr (GstContext) context = gst_surface_device_context_new (device);
  GstHarness *h = test_harness_new ("%s", description);

  gst_element_set_state (h->element, GST_STATE_READY);
  gst_element_set_context (h->element, context);
  gst_element_set_state (h->element, GST_STATE_PLAYING);
  gst_pad_push_event (h->srcpad, gst_event_new_stream_start ("again"));
  test_harness_allow_video_meta (h);
  return h;
}

static TestPicture *
make_input (const Stream *stream, guint index)
{
  return test_picture_new_random (GST_VIDEO_FORMAT_GRAY16_LE, stream->width,
      stream->height, stream->width + index % FRAMES_HELD);
}

static GstFlowReturn
push (Stream *stream)
{
  return gst_harness_push (stream->h,
      gst_buffer_ref (stream->inputs[stream->pushed++ % FRAMES_HELD]));
}

/* Every frame so far, if @compare; else the control only keeps in step. */
static void
pull_all (Stream *stream, gboolean compare)
{
  for (; stream->pulled < stream->pushed; stream->pulled++) {
    g_autoptr (TestPicture) in = make_input (stream, stream->pulled);
    g_autoptr (TestPicture) expected = test_harness_process (
        stream->control, in, NULL);
    g_autoptr (GstBuffer) buffer = gst_harness_pull (stream->h);
    g_autoptr (TestPicture) out =
        compare ? test_harness_read (stream->h, buffer) : NULL;

    if (compare)
      test_assert_pictures_equal (out, expected);
  }
}

static void
stream_open (Stream *stream, gpointer device, guint i)
{
  g_autoptr (GstHarness) upload = harness_on (
      device, "surfaceupload backend=auto");
  g_autofree gchar *description = g_strdup_printf (
      "gray16convert backend=auto pitch-align=%u %s", 1 + i % 3 * 31,
      settings[i % G_N_ELEMENTS (settings)]);

  *stream = (Stream){ harness_on (device, description),
    test_harness_new (
        "gray16convert backend=cpu %s", settings[i % G_N_ELEMENTS (settings)]),
    20 + 53 * i, 30 - 2 * i };
  for (guint k = 0; k < FRAMES_HELD; k++) {
    g_autoptr (TestPicture) in = make_input (stream, k);

    test_harness_set_caps_for (stream->h, in);
    fail_unless_equals_int (test_harness_push (upload, in, NULL), GST_FLOW_OK);
    stream->inputs[k] = gst_harness_pull (upload);
  }
}

static void
stream_close (Stream *stream)
{
  g_clear_pointer (&stream->h, test_harness_free);
  g_clear_pointer (&stream->control, test_harness_free);
  for (guint k = 0; k < FRAMES_HELD; k++)
    gst_clear_buffer (&stream->inputs[k]);
}

static void
rig_clear (Rig *rig)
{
  for (guint i = 0; i < N_STREAMS; i++)
    stream_close (&rig->streams[i]);
  gst_clear_object (&rig->device);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rig, rig_clear)

static void
rig_init (Rig *rig)
{
  g_autoptr (GstSurfaceDevice) real = open_real_device ();

  rig->device = test_faulty_device_new (real, 0);
  for (guint i = 0; i < N_STREAMS; i++)
    stream_open (&rig->streams[i], rig->device, i);

  for (guint round = 0; round < ROUNDS_TO_SETTLE; round++) {
    for (guint i = 0; i < N_STREAMS; i++) {
      fail_unless_equals_int (push (&rig->streams[i]), GST_FLOW_OK);
      if (round % 4 == 3)
        pull_all (&rig->streams[i], FALSE);
    }
  }
  fail_unless (
      gst_surface_device_wait_idle ((GstSurfaceDevice *) rig->device, NULL));
}

static gpointer
push_from_thread (gpointer stream)
{
  return GINT_TO_POINTER (push (stream));
}

/* Holds stream 1 in its launch, and has the others push frames meanwhile. None
 * of them may have to wait. */
static GThread *
pile_up (Rig *rig)
{
  GThread *thread;

  test_faulty_device_hold (rig->device, TRUE);
  thread = g_thread_new ("first", push_from_thread, &rig->streams[1]);
  test_faulty_device_wait_until_holding (rig->device);
  for (guint i = 0; i < FRAMES_HELD * N_STREAMS; i++) {
    if (i % N_STREAMS != 1)
      fail_unless_equals_int (push (&rig->streams[i % N_STREAMS]), GST_FLOW_OK);
  }
  return thread;
}

static void
let_go (Rig *rig, GThread *thread)
{
  test_faulty_device_hold (rig->device, FALSE);
  fail_unless_equals_int (
      GPOINTER_TO_INT (g_thread_join (thread)), GST_FLOW_OK);
}

GST_START_TEST (frames_of_different_sizes_and_settings_are_exact_in_a_batch)
{
  g_auto (Rig) rig = { NULL };
  GstSurfaceCounters before, after;

  rig_init (&rig);
  before = get_counters ();
  let_go (&rig, pile_up (&rig));
  for (guint i = 0; i < N_STREAMS; i++)
    pull_all (&rig.streams[i], TRUE);

  after = get_counters ();
  fail_unless (after.batched_launches - before.batched_launches >
          3 * (after.batches - before.batches),
      "%zu launches went as %zu",
      after.batched_launches - before.batched_launches,
      after.batches - before.batches);
}
GST_END_TEST;

GST_START_TEST (a_stream_that_fails_in_a_batch_harms_no_other)
{
  g_auto (Rig) rig = { NULL };
  Stream *bad = &rig.streams[5];
  g_autoptr (GstBuffer) spoilt = NULL;
  GstMapInfo map;

  rig_init (&rig);
  test_faulty_device_refuse_width (rig.device, bad->width);
  let_go (&rig, pile_up (&rig));
  for (guint i = 0; i < N_STREAMS; i++) {
    if (&rig.streams[i] != bad)
      pull_all (&rig.streams[i], TRUE);
  }

  spoilt = gst_harness_pull (bad->h);
  fail_if (gst_buffer_map (spoilt, &map, GST_MAP_READ),
      "a frame that was never made can be read");
  test_expect_message (bad->h->element, GST_MESSAGE_ERROR, TEST_FAULT, NULL);
  fail_unless_equals_int (push (bad), GST_FLOW_ERROR);
}
GST_END_TEST;

static gpointer
close_from_thread (gpointer stream)
{
  stream_close (stream);
  return NULL;
}

GST_START_TEST (a_stream_that_stops_in_a_batch_harms_no_other)
{
  g_auto (Rig) rig = { NULL };
  GThread *first, *stopping;

  rig_init (&rig);
  first = pile_up (&rig);
  stopping = g_thread_new ("stopping", close_from_thread, &rig.streams[4]);
  g_usleep (20 * G_TIME_SPAN_MILLISECOND);
  let_go (&rig, first);
  g_thread_join (stopping);

  for (guint i = 0; i < N_STREAMS; i++) {
    if (rig.streams[i].h)
      pull_all (&rig.streams[i], TRUE);
  }
}
GST_END_TEST;

static gpointer
run_freely (gpointer data)
{
  Stream *stream = data;

  for (guint i = 1; i <= 300; i++) {
    fail_unless_equals_int (push (stream), GST_FLOW_OK);
    if (i % 4 == 0)
      pull_all (stream, i % 60 == 0);
  }
  return NULL;
}

GST_START_TEST (streams_that_race_are_exact)
{
  g_auto (Rig) rig = { NULL };
  GThread *threads[N_STREAMS];

  rig_init (&rig);
  for (guint i = 0; i < N_STREAMS; i++)
    threads[i] = g_thread_new ("stream", run_freely, &rig.streams[i]);
  for (guint i = 0; i < N_STREAMS; i++)
    g_thread_join (threads[i]);
}
GST_END_TEST;

/* Host to host, with frames in flight. Returns the allocations of surfaces. */
static gsize
run_through (GstSurfaceDevice *device)
{
  gsize before = get_counters ().allocations;
  g_autoptr (GstHarness) h = harness_on (device,
      "gray16convert backend=auto mode=pack ! gray16unpack backend=auto ! "
      "gray16convert backend=auto mode=window ! " FULL_RANGE);
  g_autoptr (GstHarness) control = test_harness_new (
      "gray16convert backend=cpu mode=window ! " FULL_RANGE);

  for (guint i = 0; i < 60; i++) {
    g_autoptr (TestPicture) expected = NULL;
    g_autoptr (TestPicture) out = NULL;

    push_frame (h, 101, 13, i);
    push_frame (control, 101, 13, i);
    if (i < 2)
      continue;
    expected = test_harness_pull (control);
    out = test_harness_pull (h);
    test_assert_pictures_equal (out, expected);
  }
  return get_counters ().allocations - before;
}

GST_START_TEST (frames_in_pinned_memory_are_exact_and_need_fewer_copies)
{
  g_autoptr (GstSurfaceDevice) real = open_real_device ();
  gsize allocations[3];

  for (guint mode = 0; mode < G_N_ELEMENTS (allocations); mode++) {
    g_autoptr (TestFaultyDevice) faulty = test_faulty_device_new (real, 0);
    GstSurfaceDevice *device = (GstSurfaceDevice *) faulty;
    gsize moved = get_counters ().uploaded_bytes +
        get_counters ().downloaded_bytes;

    device->max_in_place = mode == 1 ? 1 << 20 : 0;
    device->is_unified = mode == 2;
    allocations[mode] = run_through (device);
    moved = get_counters ().uploaded_bytes + get_counters ().downloaded_bytes -
        moved;
    fail_unless ((moved == 0) == device->is_unified, "%zu bytes moved", moved);
  }
  fail_unless (
      allocations[1] < allocations[0] && allocations[2] < allocations[1],
      "%zu with transfers, %zu in place, %zu in shared memory", allocations[0],
      allocations[1], allocations[2]);
}
GST_END_TEST;

/* Seconds on a GPU or a processor, unless its parameter is 0. */
#define SLOW_KERNEL                                                           \
  "surfacekernel backend=auto name=slow params=p,rounds=0 source=\"void "     \
  "pixel (image in, image out, int x, int y) { "                              \
  "uint v = 1; if (x == 0 && y == 0) for (int i = 0; i < rounds; i++) v = v " \
  "* v + i; "                                                                 \
  "store (out, 0, load (in, 0, x, y) + (v == 12345)); }\""

static gpointer
map_from_thread (gpointer data)
{
  GstBuffer **buffer = data;
  GstMapInfo map;

  fail_unless (gst_buffer_map (*buffer, &map, GST_MAP_READ));
  gst_buffer_unmap (*buffer, &map);
  gst_buffer_unref (g_atomic_pointer_get (buffer));
  g_atomic_pointer_set (buffer, NULL);
  return NULL;
}

static void
run_whole_pipeline (GstSurfaceDevice *device, guint width, guint height)
{
  g_autoptr (GstHarness) h = harness_on (
      device, "gray16convert backend=auto ! " FULL_RANGE);

  for (guint i = 0; i < (height > 100 ? 2 : 40); i++) {
    g_autoptr (TestPicture) out = NULL;

    push_frame (h, width, height, i);
    out = test_harness_pull (h);
    assert_frame_is (out, i);
  }
}

GST_START_TEST (a_slow_kernel_delays_no_other_pipeline)
{
  g_autoptr (GstSurfaceDevice) device = open_real_device ();
  g_autoptr (GstHarness) slow = harness_on (
      device, SLOW_KERNEL " ! gray16convert backend=auto mode=window");
  GstBuffer *pending;
  GThread *waiter;

  /* Every kernel has been loaded, as that may wait for the whole device. */
  run_whole_pipeline (device, 64, 8);
  for (guint i = 0; i < 12; i++) {
    push_frame (slow, 64, 8, i);
    test_picture_free (test_harness_pull (slow));
  }

  if (test_backend_is ("cpu"))
    test_lazy_device_stall (device, TRUE);
  gst_util_set_object_arg (G_OBJECT (test_child (slow->element, "slow")),
      "params", "p,rounds=200000000");
  push_frame (slow, 64, 8, 0);
  pending = gst_harness_pull (slow);
  waiter = g_thread_new ("waiter", map_from_thread, &pending);

  run_whole_pipeline (device, 64, 8);
  run_whole_pipeline (device, 1600, 900);
  fail_unless (g_atomic_pointer_get (&pending) != NULL,
      "the other pipelines ended only after the slow kernel");

  if (test_backend_is ("cpu"))
    test_lazy_device_stall (device, FALSE);
  g_thread_join (waiter);
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST (frames_of_different_sizes_and_settings_are_exact_in_a_batch),
  TEST (a_stream_that_fails_in_a_batch_harms_no_other),
  TEST (a_stream_that_stops_in_a_batch_harms_no_other),
  TEST (streams_that_race_are_exact),
  TEST_NEEDS (
      frames_in_pinned_memory_are_exact_and_need_fewer_copies, "on:cpu,cuda"),
  /* PoCL and NVIDIA's OpenCL both make others wait for such a kernel. */
  TEST_NEEDS (a_slow_kernel_delays_no_other_pipeline, "on:cpu,cuda"),
};

TEST_MAIN (tests)
