/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* NV12 frames between two processes, for our elements and for GStreamer's. The
 * consumer is this program again. What counts is the frames that reach it. */

#include "config.h"

#include <gio/gio.h>
#include <gst/allocators/allocators.h>
#include <gst/base/gstbasesink.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "support/bench.h"
#include "touch.h"

#define CONSUMER_ARGUMENT "--consumer"
#define BOARD_FD 3
#define N_LATENCIES 500
#define PATIENCE (10 * GST_SECOND)

typedef enum
{
  WORK_NONE, /* frames are only mapped */
  WORK_CPU,
  WORK_GPU
} Work;

/* Memory that both processes see. */
typedef struct
{
  Work work;
  gint waits_for_kernel; /* before it counts a frame */
  gint received;
} Board;

typedef struct
{
  const gchar *sink, *src; /* each ends with the name of its path property */
  const gchar *features;
  guint width, height;
  Work work;
  gboolean drops; /* it skips frames rather than hold up the producer */
} Setup;

typedef struct
{
  gdouble us, median_latency, p99_latency;
} Result;

typedef struct
{
  Board *board;
  GstVideoInfo info;
  GstSurfaceDevice *cpu;
  /* CUDA memory would not keep it, and its kernels, from frame to frame. */
  GstSurfaceDevice *device;

  GstPad *pad;
  GstBufferPool *pool;
  gboolean in_step; /* each frame waits for the last to be received */
  gboolean failed;
} Side;

static void
work_on (Side *side, GstBuffer *buffer, gboolean writes)
{
  GstMapInfo map;

  if (!side->device)
    side->device = gst_surface_buffer_find_device (buffer);

  if (side->board->work != WORK_NONE)
    touch_buffer (buffer, &side->info,
        side->board->work == WORK_CPU ? side->cpu : NULL, writes);
  else if (gst_buffer_map (buffer, &map, writes ? GST_MAP_WRITE : GST_MAP_READ))
    gst_buffer_unmap (buffer, &map);
}

static void
side_open (Side *side, int board_fd)
{
  side->board = mmap (
      NULL, sizeof (Board), PROT_READ | PROT_WRITE, MAP_SHARED, board_fd, 0);
  side->cpu = gst_surface_device_open (GST_SURFACE_BACKEND_CPU, -1, NULL);
}

static GstPadProbeReturn
on_consumer_data (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Side *side = data;
  GstCaps *caps;

  if (GST_IS_BUFFER (probe->data)) {
    work_on (side, probe->data, FALSE);
    if (side->device && g_atomic_int_get (&side->board->waits_for_kernel))
      gst_surface_device_wait_idle (side->device, NULL);
    g_atomic_int_inc (&side->board->received);
  } else if (GST_IS_EVENT (probe->data) &&
      GST_EVENT_TYPE (probe->data) == GST_EVENT_CAPS) {
    gst_event_parse_caps (probe->data, &caps);
    gst_video_info_from_caps (&side->info, caps);
  } else if (GST_IS_QUERY (probe->data) &&
      GST_QUERY_TYPE (probe->data) == GST_QUERY_ALLOCATION) {
    gst_query_add_allocation_meta (probe->data, GST_VIDEO_META_API_TYPE, NULL);
    return GST_PAD_PROBE_HANDLED;
  }
  return GST_PAD_PROBE_OK;
}

static int
consume (const gchar *description)
{
  GstElement *pipeline = gst_parse_launch (description, NULL);
  GstElement *sink = gst_bin_get_by_name (GST_BIN (pipeline), "end");
  g_autoptr (GError) error = NULL;
  Side side = { NULL };

  side_open (&side, BOARD_FD);
  gst_pad_add_probe (GST_BASE_SINK_PAD (sink),
      GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM | GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
      on_consumer_data, &side, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  gst_message_parse_error (
      gst_bus_timed_pop_filtered (
          GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_ERROR),
      &error, NULL);
  g_printerr ("  the consumer failed: %s\n", error->message);
  return 1;
}

static gint
count_received (Side *side)
{
  return g_atomic_int_get (&side->board->received);
}

static void
push (Side *side)
{
  GstBuffer *buffer;

  if (gst_buffer_pool_acquire_buffer (side->pool, &buffer, NULL) != GST_FLOW_OK)
    g_error ("Could not get a frame");
  work_on (side, buffer, TRUE);
  side->failed |= gst_pad_push (side->pad, buffer) != GST_FLOW_OK;
}

static void
push_and_wait (Side *side, GstClockTime limit)
{
  GstClockTime deadline = gst_util_get_timestamp () + limit;
  gint before = count_received (side);

  push (side);
  while (
      count_received (side) == before && gst_util_get_timestamp () < deadline)
    g_thread_yield ();
}

static void
produce (guint first, guint n_frames, gpointer data)
{
  Side *side = data;
  GstClockTime deadline = gst_util_get_timestamp () + PATIENCE;
  gint goal = count_received (side) + (gint) n_frames;

  while (count_received (side) < goal && !side->failed) {
    if (side->in_step)
      push_and_wait (side, 20 * GST_MSECOND);
    else
      push (side);
    side->failed |= gst_util_get_timestamp () > deadline;
  }
}

static int
compare (const void *a, const void *b)
{
  gdouble x = *(const gdouble *) a, y = *(const gdouble *) b;

  return (x > y) - (x < y);
}

/* From before the producer's kernel until the end of the consumer's. */
static void
measure_latency (Side *side, Result *result)
{
  gdouble times[N_LATENCIES];

  g_atomic_int_set (&side->board->waits_for_kernel, TRUE);
  g_usleep (G_USEC_PER_SEC / 10);
  for (guint i = 0; i < N_LATENCIES; i++) {
    GstClockTime start = gst_util_get_timestamp ();

    push_and_wait (side, 20 * GST_MSECOND);
    times[i] = (gdouble) (gst_util_get_timestamp () - start) / GST_USECOND;
    g_usleep (1000);
  }
  qsort (times, N_LATENCIES, sizeof times[0], compare);
  result->median_latency = times[N_LATENCIES / 2];
  result->p99_latency = times[N_LATENCIES * 99 / 100];
}

/* What GstShmAllocator gives, which some builds of GStreamer lack. */
typedef GstBufferPool MemfdPool;
typedef GstBufferPoolClass MemfdPoolClass;
static GType memfd_pool_get_type (void);
G_DEFINE_TYPE (MemfdPool, memfd_pool, GST_TYPE_BUFFER_POOL);

static GstFlowReturn
memfd_pool_alloc_buffer (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  g_autoptr (GstStructure) config = gst_buffer_pool_get_config (pool);
  g_autoptr (GstAllocator) allocator = gst_fd_allocator_new ();
  int fd = memfd_create ("frame", MFD_CLOEXEC);
  GstMapInfo map;
  guint size;

  gst_buffer_pool_config_get_params (config, NULL, &size, NULL, NULL);
  if (ftruncate (fd, size) != 0)
    return GST_FLOW_ERROR;

  *buffer = gst_buffer_new ();
  gst_buffer_append_memory (*buffer,
      gst_fd_allocator_alloc (
          allocator, fd, size, GST_FD_MEMORY_FLAG_KEEP_MAPPED));
  if (gst_buffer_map (*buffer, &map, GST_MAP_READWRITE))
    gst_buffer_unmap (*buffer, &map);
  return GST_FLOW_OK;
}

static void
memfd_pool_class_init (MemfdPoolClass *klass)
{
  klass->alloc_buffer = memfd_pool_alloc_buffer;
}

static void
memfd_pool_init (MemfdPool *pool)
{
}

/* unixfdsink offers no pool, and has no queue: a pool's size holds it up. */
static GstBufferPool *
take_pool (GstPad *pad, GstCaps *caps, guint size)
{
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  GstBufferPool *pool = NULL;
  GstStructure *config;
  guint max = 0;

  gst_pad_peer_query (pad, query);
  if (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, &pool, &size, NULL, NULL);
  if (!pool) {
    pool = gst_object_ref_sink (g_object_new (memfd_pool_get_type (), NULL));
    max = 8;
  }

  config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, caps, size, 0, max);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  gst_buffer_pool_config_add_option (
      config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT);
  gst_buffer_pool_config_set_video_alignment (
      config, &(GstVideoAlignment){ 0 });
  gst_buffer_pool_set_config (pool, config);
  gst_buffer_pool_set_active (pool, TRUE);
  return pool;
}

static void
start_stream (Side *side, GstElement *sink, const Setup *setup)
{
  g_autoptr (GstCaps) caps = NULL;
  GstSegment segment;

  gst_video_info_set_format (
      &side->info, GST_VIDEO_FORMAT_NV12, setup->width, setup->height);
  caps = gst_video_info_to_caps (&side->info);
  if (setup->features)
    gst_caps_set_features (
        caps, 0, gst_caps_features_from_string (setup->features));

  side->pad = gst_object_ref_sink (gst_pad_new (NULL, GST_PAD_SRC));
  gst_pad_link (side->pad, GST_BASE_SINK_PAD (sink));
  gst_pad_set_active (side->pad, TRUE);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_push_event (side->pad, gst_event_new_stream_start ("bench"));
  gst_pad_push_event (side->pad, gst_event_new_caps (caps));
  gst_pad_push_event (side->pad, gst_event_new_segment (&segment));
  side->pool = take_pool (side->pad, caps, side->info.size);
}

static GSubprocess *
start_consumer (Side *side, const Setup *setup, const gchar *path)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (0);
  g_autofree gchar *description = g_strdup_printf (
      "%s=%s ! video/x-raw(%s) ! fakesink name=end sync=false "
      "enable-last-sample=false",
      setup->src, path,
      setup->features ? setup->features : "memory:SystemMemory");
  int fd = memfd_create ("board", MFD_CLOEXEC);

  if (ftruncate (fd, sizeof (Board)) != 0)
    g_error ("Could not make shared memory");
  side_open (side, fd);
  side->board->work = setup->work;
  g_subprocess_launcher_take_fd (launcher, fd, BOARD_FD);
  return g_subprocess_launcher_spawn (
      launcher, NULL, "/proc/self/exe", CONSUMER_ARGUMENT, description, NULL);
}

static Result
time_side (Side *side, const Setup *setup)
{
  Result result = { NAN, NAN, NAN };

  side->in_step = TRUE;
  produce (0, 20, side);
  if (setup->drops && !side->failed)
    result.us = bench_function (produce, side);

  side->in_step = FALSE;
  if (!side->failed)
    result.us = fmin (result.us, bench_function (produce, side));
  if (!side->failed && setup->work != WORK_CPU)
    measure_latency (side, &result);
  return side->failed ? (Result){ NAN, NAN, NAN } : result;
}

static Result
run (const Setup *setup)
{
  g_autofree gchar *folder = g_dir_make_tmp ("bench-XXXXXX", NULL);
  g_autofree gchar *path = g_build_filename (folder, "socket", NULL);
  g_autofree gchar *description = g_strdup_printf (
      "%s=%s sync=false async=false enable-last-sample=false", setup->sink,
      path);
  g_autoptr (GstElement) sink = gst_parse_launch_full (
      description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, NULL);
  g_autoptr (GstClock) clock = gst_system_clock_obtain ();
  Result result = { NAN, NAN, NAN };
  Side side = { NULL };

  if (sink && gst_element_set_clock (gst_object_ref_sink (sink), clock) &&
      gst_element_set_state (sink, GST_STATE_PLAYING) !=
          GST_STATE_CHANGE_FAILURE) {
    g_autoptr (GSubprocess) consumer = start_consumer (&side, setup, path);

    start_stream (&side, sink, setup);
    result = time_side (&side, setup);

    g_subprocess_force_exit (consumer);
    g_subprocess_wait (consumer, NULL, NULL);
    gst_buffer_pool_set_active (side.pool, FALSE);
    gst_object_unref (side.pool);
    gst_object_unref (side.pad);
    gst_object_unref (side.cpu);
    gst_clear_object (&side.device);
    munmap (side.board, sizeof (Board));
  }
  if (isnan (result.us))
    printf ("  could not run %s\n", description);

  if (sink)
    gst_element_set_state (sink, GST_STATE_NULL);
  unlink (path);
  rmdir (folder);
  return result;
}

static void
report_latency (const gchar *name, const Result *result)
{
  printf ("  %-44s %10.2f us median, %.2f us 99th percentile\n", name,
      result->median_latency, result->p99_latency);
}

static void
bench_eglstream (void)
{
#ifdef HAVE_EGLSTREAM_DRIVER
  Setup ours = { .sink = "eglstreamsink transport=eglstream socket-path",
    .src = "eglstreamsrc transport=eglstream socket-path",
    .width = 3840,
    .height = 2160,
    .work = WORK_GPU };
  Setup theirs = { "cudaipcsink ipc-mode=legacy address",
    "cudaipcsrc io-mode=import address", "memory:CUDAMemory", 3840, 2160,
    WORK_GPU, TRUE };
  Result large, small, legacy, mapped, *best;

  if (!bench_have_backend ("cuda"))
    return;

  large = run (&ours);
  if (isnan (large.us))
    return;
  bench_report_at_most ("4K NV12, fifo, a kernel on each side", large.us,
      "a bare EGLStream loop", bare_time (ours.width, ours.height), 1.3);

  ours.width = 640;
  ours.height = 480;
  small = run (&ours);
  bench_report_at_most ("the same", large.us, "640x480", small.us, 1.25);

  legacy = run (&theirs);
  theirs.sink = "cudaipcsink ipc-mode=mmap address";
  mapped = run (&theirs);
  best = mapped.us < legacy.us || isnan (legacy.us) ? &mapped : &legacy;
  bench_report_faster (
      "the same", large.us, "cudaipc at its best", best->us, 2);

  report_latency ("latency, 4K", &large);
  report_latency ("latency, 640x480", &small);
  report_latency ("latency, 4K, cudaipc", best);
#else
  printf ("  skipped: this build has no EGLStream transport\n");
#endif
}

static void
bench_shm (void)
{
  Setup ours = { .sink = "eglstreamsink backend=cpu transport=shm socket-path",
    .src = "eglstreamsrc backend=cpu transport=shm socket-path",
    .width = 3840,
    .height = 2160,
    .work = WORK_CPU };
  Setup theirs = ours;
  Result us, them;

  theirs.sink = "unixfdsink socket-path";
  theirs.src = "unixfdsrc socket-path";
  us = run (&ours);
  bench_report_faster ("4K NV12, written and read by the CPU", us.us, "unixfd",
      run (&theirs).us, 1);

  ours.work = theirs.work = WORK_NONE;
  us = run (&ours);
  them = run (&theirs);
  bench_report_faster ("4K NV12, only mapped", us.us, "unixfd", them.us, 1);
  report_latency ("latency, only mapped", &us);
  report_latency ("latency, only mapped, unixfd", &them);
}

int
main (int argc, char **argv)
{
  static const BenchGroup groups[] = { { "eglstream", bench_eglstream },
    { "shm", bench_shm } };

  if (argc < 2 || !g_str_has_prefix (argv[1], CONSUMER_ARGUMENT))
    return bench_main (argc, argv, groups, G_N_ELEMENTS (groups));

  prctl (PR_SET_PDEATHSIG, SIGKILL);
  gst_init (NULL, NULL);
#ifdef HAVE_EGLSTREAM_DRIVER
  if (g_str_equal (argv[1], BARE_ARGUMENT))
    return bare_consume ();
#endif
  return consume (argv[2]);
}
