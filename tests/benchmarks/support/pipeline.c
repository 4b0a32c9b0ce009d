/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Times elements between two pads of our own. Frames are pushed from the
 * calling thread, so no source's or sink's cost is in the figure. */

#include "bench.h"

#include <gst/surface/memory/gstsurfaceframe.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

typedef struct _Chain Chain;

typedef struct
{
  Chain *chain;
  GstPad *pad;
  GQueue held; /* the newest outputs, so that the pool has to rotate */
  guint received;
} Outlet;

struct _Chain
{
  GstElement *pipeline;
  GPtrArray *inlets; /* GstPad */
  GPtrArray *outlets;
  guint n_held;
  gboolean map_output;
  guint pushed;
  gboolean failed;

  GMutex lock;
  GCond cond;
  gboolean draining; /* a signal is a system call, so it is sent only then */
};

static void
map_once (GstBuffer *buffer, GstMapFlags flags)
{
  GstMapInfo map;

  if (!gst_buffer_map (buffer, &map, flags))
    g_error ("Could not map a frame");
  gst_buffer_unmap (buffer, &map);
}

static GstFlowReturn
outlet_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  Outlet *outlet = gst_pad_get_element_private (pad);
  Chain *chain = outlet->chain;
  g_autoptr (GstBuffer) oldest = NULL;

  if (chain->map_output)
    map_once (buffer, GST_MAP_READ);

  g_mutex_lock (&chain->lock);
  g_queue_push_tail (&outlet->held, buffer);
  if (outlet->held.length > chain->n_held)
    oldest = g_queue_pop_head (&outlet->held);
  outlet->received++;
  if (chain->draining)
    g_cond_signal (&chain->cond);
  g_mutex_unlock (&chain->lock);
  return GST_FLOW_OK;
}

static gboolean
outlet_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return gst_pad_query_default (pad, parent, query);

  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

static gboolean
outlet_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  gst_event_unref (event);
  return TRUE;
}

static void
outlet_free (gpointer data)
{
  Outlet *outlet = data;

  g_queue_clear_full (&outlet->held, (GDestroyNotify) gst_buffer_unref);
  gst_object_unref (outlet->pad);
  g_free (outlet);
}

static void
chain_free (Chain *chain)
{
  gst_element_set_state (chain->pipeline, GST_STATE_NULL);
  g_ptr_array_unref (chain->outlets);
  g_ptr_array_unref (chain->inlets);
  gst_object_unref (chain->pipeline);
  g_mutex_clear (&chain->lock);
  g_cond_clear (&chain->cond);
  g_free (chain);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Chain, chain_free)

static GstPad *
attach (GstPad *theirs, GstPad *ours)
{
  gboolean is_src = GST_PAD_IS_SRC (ours);

  gst_pad_link_full (is_src ? ours : theirs, is_src ? theirs : ours,
      GST_PAD_LINK_CHECK_NOTHING);
  gst_pad_set_active (ours, TRUE);
  gst_object_unref (theirs);
  return gst_object_ref_sink (ours);
}

/* As an application would, it keeps no readings on the bus. */
static GstBusSyncReply
keep_errors (GstBus *bus, GstMessage *message, gpointer data)
{
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    return GST_BUS_PASS;
  gst_message_unref (message);
  return GST_BUS_DROP;
}

static void
set_backend (GstElement *pipeline, const gchar *backend)
{
  for (GList *l = GST_BIN_CHILDREN (pipeline); l; l = l->next) {
    if (g_object_class_find_property (G_OBJECT_GET_CLASS (l->data), "backend"))
      gst_util_set_object_arg (l->data, "backend", backend);
  }
}

/* Every loose source pad gets an outlet. */
static Chain *
chain_new (const BenchCase *bench, const gchar *description,
    const gchar *request_pads, guint n_held)
{
  g_auto (GStrv) pad_names = g_strsplit (
      request_pads ? request_pads : "", " ", -1);
  g_autoptr (GError) error = NULL;
  GstElement *parsed = gst_parse_launch_full (
      description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  Chain *chain;
  GstPad *pad;

  if (!parsed) {
    printf ("  cannot run '%s': %s\n", description, error->message);
    return NULL;
  }

  chain = g_new0 (Chain, 1);
  chain->pipeline = gst_object_ref_sink (
      GST_IS_PIPELINE (parsed) ? parsed : gst_pipeline_new (NULL));
  if (chain->pipeline != parsed)
    gst_bin_add (GST_BIN (chain->pipeline), parsed);
  if (bench->backend)
    set_backend (chain->pipeline, bench->backend);
  if (bench->context)
    gst_element_set_context (chain->pipeline, bench->context);
  gst_bus_set_sync_handler (
      GST_ELEMENT_BUS (chain->pipeline), keep_errors, NULL, NULL);
  for (guint i = 0; pad_names[i]; i++)
    gst_object_unref (gst_element_request_pad_simple (parsed, pad_names[i]));
  chain->n_held = n_held;
  chain->inlets = g_ptr_array_new_with_free_func (gst_object_unref);
  chain->outlets = g_ptr_array_new_with_free_func (outlet_free);

  while ((pad = gst_bin_find_unlinked_pad (
              GST_BIN (chain->pipeline), GST_PAD_SINK)))
    g_ptr_array_add (
        chain->inlets, attach (pad, gst_pad_new (NULL, GST_PAD_SRC)));

  while ((pad = gst_bin_find_unlinked_pad (
              GST_BIN (chain->pipeline), GST_PAD_SRC))) {
    Outlet *outlet = g_new0 (Outlet, 1);

    outlet->chain = chain;
    outlet->pad = gst_pad_new (NULL, GST_PAD_SINK);
    gst_pad_set_element_private (outlet->pad, outlet);
    gst_pad_set_chain_function (outlet->pad, outlet_chain);
    gst_pad_set_query_function (outlet->pad, outlet_query);
    gst_pad_set_event_function (outlet->pad, outlet_event);
    attach (pad, outlet->pad);
    g_ptr_array_add (chain->outlets, outlet);
  }
  return chain;
}

static void
chain_start (Chain *chain, GstCaps *caps)
{
  GstPad *inlet = chain->inlets->pdata[0];
  GstSegment segment;

  gst_element_set_state (chain->pipeline, GST_STATE_PLAYING);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_push_event (inlet, gst_event_new_stream_start ("bench"));
  gst_pad_push_event (inlet, gst_event_new_caps (caps));
  gst_pad_push_event (inlet, gst_event_new_segment (&segment));
}

static void
chain_push (Chain *chain, GstBuffer *buffer)
{
  if (gst_pad_push (chain->inlets->pdata[0], buffer) != GST_FLOW_OK)
    chain->failed = TRUE;
  chain->pushed++;
}

/* Sets *@device to the one that has the last frame, if that is not the host. */
static void
find_device (Outlet *outlet, GstSurfaceDevice **device)
{
  GstBuffer *buffer = g_queue_peek_tail (&outlet->held);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (outlet->pad);
  g_autoptr (GstSurfaceDevice) found = gst_surface_buffer_find_device (buffer);
  GstSurfaceFrame frame = { NULL };
  GstVideoInfo info;

  if (!found)
    return;

  /* Opening CUDA memory makes the device's queue wait for the memory's stream.
   */
  if (gst_video_info_from_caps (&info, caps) &&
      !gst_surface_frame_open (&frame, buffer, &info, 0, GST_MAP_READ, NULL))
    g_error ("The device failed");
  gst_surface_frame_close (&frame);
  if (*device && *device != found)
    bench_wait_for_device (*device);
  g_set_object (device, found);
}

/* Waits for the frames to arrive. They are complete once *@device is idle. */
static void
chain_collect (Chain *chain, GstSurfaceDevice **device)
{
  gint64 deadline = g_get_monotonic_time () + 30 * G_TIME_SPAN_SECOND;

  for (guint i = 0; i < chain->outlets->len && !chain->failed; i++) {
    Outlet *outlet = chain->outlets->pdata[i];

    g_mutex_lock (&chain->lock);
    chain->draining = TRUE;
    while (outlet->received < chain->pushed && !chain->failed)
      chain->failed = !g_cond_wait_until (&chain->cond, &chain->lock, deadline);
    chain->draining = FALSE;
    g_mutex_unlock (&chain->lock);

    if (!chain->failed)
      find_device (outlet, device);
  }
}

static void
chain_drain (Chain *chain)
{
  g_autoptr (GstSurfaceDevice) device = NULL;

  chain_collect (chain, &device);
  if (device)
    bench_wait_for_device (device);
}

static gboolean
chain_check (Chain *chain)
{
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (
      GST_ELEMENT_BUS (chain->pipeline), GST_MESSAGE_ERROR);
  g_autoptr (GError) error = NULL;

  if (message)
    gst_message_parse_error (message, &error, NULL);
  if (message || chain->failed)
    printf ("  failed: %s\n",
        error ? error->message : "the frames did not come through");
  return !message && !chain->failed;
}

typedef struct
{
  const BenchCase *bench;
  Chain *preparer, *chain;
  GstBufferPool *pool;
  GPtrArray *inputs;
} Stream;

static void
fill (const BenchCase *bench, GstBuffer *buffer, guint index)
{
  GstMapInfo map;

  if (!gst_buffer_map (buffer, &map, GST_MAP_WRITE))
    g_error ("Could not map a frame");
  if (bench->frames)
    memcpy (map.data, bench->frames[index % bench->n_frames],
        2 * (gsize) bench->width * bench->height);
  else if (bench->constant)
    memset (map.data, 0x5a, map.size);
  else
    bench_fill_random (map.data, map.size);
  for (gsize i = 0; bench->spread > 0 && i < map.size / 2; i++)
    ((guint16 *) map.data)[i] = 3000 + bench->jumps * index % 2 * 1000 +
        ((guint16 *) map.data)[i] % bench->spread;
  gst_buffer_unmap (buffer, &map);
}

static gboolean
take_pool (Stream *stream, GstCaps *caps, guint n_frames)
{
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  GstStructure *config;
  guint size = 0;

  if (gst_pad_peer_query (stream->chain->inlets->pdata[0], query) &&
      gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (
        query, 0, &stream->pool, &size, NULL, NULL);
  if (!stream->pool)
    return FALSE;

  config = gst_buffer_pool_get_config (stream->pool);
  gst_buffer_pool_config_set_params (config, caps, size, n_frames, n_frames);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (!gst_buffer_pool_set_config (stream->pool, config) ||
      !gst_buffer_pool_set_active (stream->pool, TRUE))
    return FALSE;

  for (guint i = 0; i < n_frames; i++) {
    GstBuffer *buffer;

    gst_buffer_pool_acquire_buffer (stream->pool, &buffer, NULL);
    fill (stream->bench, buffer, i);
    g_ptr_array_add (stream->inputs, buffer);
  }
  g_ptr_array_set_size (stream->inputs, 0);
  return TRUE;
}

/* Replaces the inputs and their caps with what the preparing elements give. */
static gboolean
prepare_inputs (Stream *stream, gboolean uploads, GstCaps **caps)
{
  const gchar *prepare = stream->bench->prepare;
  g_autofree gchar *elements = g_strconcat (prepare ? prepare : "",
      prepare && uploads ? " ! " : "", uploads ? "surfaceupload" : "", NULL);
  g_autoptr (GPtrArray) raw = stream->inputs;
  Outlet *outlet;

  stream->inputs = g_ptr_array_new_with_free_func (
      (GDestroyNotify) gst_buffer_unref);
  stream->preparer = chain_new (stream->bench, elements, NULL, raw->len);
  if (!stream->preparer)
    return FALSE;

  chain_start (stream->preparer, *caps);
  for (guint i = 0; i < raw->len; i++)
    chain_push (stream->preparer, gst_buffer_ref (raw->pdata[i]));
  chain_drain (stream->preparer);
  if (!chain_check (stream->preparer))
    return FALSE;

  outlet = stream->preparer->outlets->pdata[0];
  for (GList *l = outlet->held.head; l; l = l->next)
    g_ptr_array_add (stream->inputs, gst_buffer_ref (l->data));
  gst_caps_take (caps, gst_pad_get_current_caps (outlet->pad));

  /* As in one pipeline, the elements on either side share their contexts. */
  for (GList *l = gst_element_get_contexts (stream->preparer->pipeline); l;
       l = g_list_delete_link (l, l)) {
    gst_element_set_context (stream->chain->pipeline, l->data);
    gst_context_unref (l->data);
  }
  return TRUE;
}

static void
push_frames (guint first, guint n_frames, gpointer data)
{
  Stream *stream = data;

  for (guint i = first; i < first + n_frames && !stream->chain->failed; i++) {
    GstBuffer *buffer;

    if (stream->pool) {
      gst_buffer_pool_acquire_buffer (stream->pool, &buffer, NULL);
      map_once (buffer, GST_MAP_WRITE);
    } else {
      buffer = gst_buffer_ref (stream->inputs->pdata[i % stream->inputs->len]);
    }
    chain_push (stream->chain, buffer);
  }
}

static void
run_stream (guint first, guint n_frames, gpointer data)
{
  push_frames (first, n_frames, data);
  chain_drain (((Stream *) data)->chain);
}

static gboolean
stream_open (Stream *stream, guint n_streams)
{
  const BenchCase *bench = stream->bench;
  const gboolean uploads = bench->backend && !bench->map_output;
  g_autoptr (GstCaps) caps = NULL;
  GstVideoInfo info;
  guint n_frames;

  gst_video_info_set_format (&info, bench->format, bench->width, bench->height);
  info.fps_n = 30;
  caps = gst_video_info_to_caps (&info);
  n_frames = bench_rotation (info.size * n_streams);
  stream->inputs = g_ptr_array_new_with_free_func (
      (GDestroyNotify) gst_buffer_unref);
  stream->chain = chain_new (
      bench, bench->chain, bench->request_pads, n_frames);
  if (!stream->chain)
    return FALSE;
  stream->chain->map_output = bench->map_output;

  for (guint i = 0; i < n_frames && !bench->use_pool; i++) {
    g_ptr_array_add (
        stream->inputs, gst_buffer_new_allocate (NULL, info.size, NULL));
    fill (bench, stream->inputs->pdata[i], i);
  }
  if ((bench->prepare || uploads) && !prepare_inputs (stream, uploads, &caps))
    return FALSE;

  chain_start (stream->chain, caps);
  if (bench->use_pool && !take_pool (stream, caps, n_frames))
    stream->chain->failed = TRUE;

  /* Every frame of every pool gets allocated before the clock starts. */
  run_stream (0, 2 * n_frames + 16, stream);
  return chain_check (stream->chain);
}

static void
stream_close (Stream *stream)
{
  g_clear_pointer (&stream->chain, chain_free);
  g_clear_pointer (&stream->inputs, g_ptr_array_unref);
  g_clear_pointer (&stream->preparer, chain_free);
  if (stream->pool)
    gst_buffer_pool_set_active (stream->pool, FALSE);
  gst_clear_object (&stream->pool);
}

/* Streams keep their threads from batch to batch, as pipelines do. */
typedef struct
{
  Stream *streams;
  GThreadPool *threads;
  GAsyncQueue *finished;
  guint first, n_frames;
} Crowd;

static void
run_in_crowd (gpointer stream, gpointer data)
{
  Crowd *crowd = data;

  push_frames (crowd->first, crowd->n_frames, stream);
  g_async_queue_push (crowd->finished, stream);
}

static void
run_crowd (guint first, guint n_frames, gpointer data)
{
  Crowd *crowd = data;
  const guint n_streams = crowd->streams->bench->n_streams;
  g_autoptr (GstSurfaceDevice) device = NULL;

  crowd->first = first;
  crowd->n_frames = n_frames;
  for (guint i = 0; i < n_streams; i++)
    g_thread_pool_push (crowd->threads, &crowd->streams[i], NULL);
  for (guint i = 0; i < n_streams; i++)
    g_async_queue_pop (crowd->finished);
  for (guint i = 0; i < n_streams; i++)
    chain_collect (crowd->streams[i].chain, &device);
  /* Once, as it visits every stream's lane. */
  if (device)
    bench_wait_for_device (device);
}

static gdouble
time_crowd (Stream *streams, guint n_streams)
{
  g_autoptr (GAsyncQueue) finished = g_async_queue_new ();
  Crowd crowd = { streams, .finished = finished };
  gdouble us;

  crowd.threads = g_thread_pool_new (
      run_in_crowd, &crowd, (gint) n_streams, TRUE, NULL);
  us = bench_function (run_crowd, &crowd) / n_streams;
  g_thread_pool_free (crowd.threads, FALSE, TRUE);
  return us;
}

static gdouble
get_resident_bytes (void)
{
  g_autofree gchar *statm = NULL;

  if (!g_file_get_contents ("/proc/self/statm", &statm, NULL, NULL))
    return NAN;
  return g_ascii_strtod (strchr (statm, ' '), NULL) *
      (gdouble) sysconf (_SC_PAGESIZE);
}

static void
watch_memory (
    Stream *stream, const GstSurfaceCounters *start, BenchMemory *memory)
{
  gdouble resident = get_resident_bytes ();
  GstSurfaceCounters before, after;

  gst_surface_get_counters (&before);
  run_stream (0, memory->n_frames, stream);
  gst_surface_get_counters (&after);

  memory->allocations = after.allocations - before.allocations;
  memory->resident_growth = get_resident_bytes () - resident;
  memory->bytes_per_allocation =
      (gdouble) (after.live_bytes - start->live_bytes) /
      (after.allocations - start->allocations);
}

gdouble
bench_pipeline (const BenchCase *bench)
{
  GstSurfaceCounters start;
  guint n_streams = MAX (bench->n_streams, 1);
  g_autofree Stream *streams = g_new0 (Stream, n_streams);
  gboolean ok = TRUE;
  gdouble us = NAN;

  gst_surface_get_counters (&start);

  for (guint i = 0; i < n_streams && ok; i++) {
    streams[i].bench = bench;
    ok = stream_open (&streams[i], n_streams);
  }
  if (ok)
    us = n_streams > 1 ? time_crowd (streams, n_streams) :
                         bench_function (run_stream, streams);
  if (ok && bench->live)
    bench_pace (bench->live, push_frames, streams, sizeof *streams, n_streams);
  if (ok && bench->memory)
    watch_memory (streams, &start, bench->memory);

  for (guint i = 0; i < n_streams; i++) {
    if (ok && !chain_check (streams[i].chain))
      us = NAN;
    stream_close (&streams[i]);
  }
  return us;
}
