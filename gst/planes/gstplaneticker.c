/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstplaneticker.h"

/* The most that a dropped plane delays its frame. */
#define INTERVAL (5 * G_TIME_SPAN_MILLISECOND)
/* The timestamp that tells a tick from a gap. */
#define TICK_TIME ((GstClockTime) G_MAXINT64)

#define BASE_CLASS \
  GST_AGGREGATOR_CLASS (g_type_class_peek (GST_TYPE_AGGREGATOR))

struct _GstPlaneTicker
{
  GstAggregator *merge;
  GThread *thread;
  GAsyncQueue *requests; /* the merger for a tick, or the ticker to end */
  gint is_armed; /* atomic */
};

static gpointer
run (gpointer data)
{
  GstPlaneTicker *self = data;

  while (g_async_queue_pop (self->requests) != self) {
    g_auto (GstPlaneMergePads) pads = { { NULL } };

    g_usleep (INTERVAL);
    g_atomic_int_set (&self->is_armed, FALSE);
    pads = gst_plane_merge_pads_get (self->merge);
    FOR_EACH_PAD_FROM (GST_PLANE_Y, &pads, pad) {
      if (g_atomic_int_get (&pad->wants_tick))
        gst_plane_tick_send (self->merge, pad);
    }
  }
  return NULL;
}

GstPlaneTicker *
gst_plane_ticker_new (GstAggregator *merge)
{
  GstPlaneTicker *self = g_new0 (GstPlaneTicker, 1);

  self->merge = merge;
  self->requests = g_async_queue_new ();
  self->thread = g_thread_new ("planemerge-tick", run, self);
  return self;
}

void
gst_plane_ticker_free (GstPlaneTicker *self)
{
  g_async_queue_push (self->requests, self);
  g_thread_join (self->thread);
  g_async_queue_unref (self->requests);
  g_free (self);
}

void
gst_plane_ticker_arm (GstPlaneTicker *self)
{
  if (g_atomic_int_compare_and_exchange (&self->is_armed, FALSE, TRUE))
    g_async_queue_push (self->requests, self->merge);
}

/* Straight into the pad's queue, which never blocks. */
void
gst_plane_tick_send (GstAggregator *merge, GstPlaneMergePad *pad)
{
  BASE_CLASS->sink_event_pre_queue (
      merge, &pad->parent, gst_event_new_gap (TICK_TIME, GST_CLOCK_TIME_NONE));
}

static void
swap_segment (GstPlaneMergePad *pad, GstSegment *segment)
{
  GstSegment old;

  GST_OBJECT_LOCK (pad);
  old = pad->parent.segment;
  pad->parent.segment = *segment;
  GST_OBJECT_UNLOCK (pad);
  *segment = old;
}

gboolean
gst_plane_tick_receive (
    GstAggregator *merge, GstPlaneMergePad *pad, GstEvent *event)
{
  GstClockTime time = 0;
  GstSegment segment;

  if (GST_EVENT_TYPE (event) == GST_EVENT_GAP)
    gst_event_parse_gap (event, &time, NULL);
  if (time != TICK_TIME)
    return FALSE;

  if (!g_atomic_int_compare_and_exchange (&pad->wants_tick, TRUE, FALSE)) {
    gst_event_unref (event);
    return TRUE;
  }

  /* The base class clips gaps to the pad's segment, if it has one or not. */
  gst_segment_init (&segment, GST_FORMAT_TIME);
  swap_segment (pad, &segment);
  BASE_CLASS->sink_event (merge, &pad->parent, event);
  swap_segment (pad, &segment);
  return TRUE;
}

gboolean
gst_plane_is_tick (GstBuffer *buffer)
{
  return GST_BUFFER_PTS (buffer) == TICK_TIME;
}

gboolean
gst_plane_tick_drop (GstPlaneMergePad *pad)
{
  g_autoptr (GstBuffer) head = gst_aggregator_pad_peek_buffer (&pad->parent);

  g_atomic_int_set (&pad->wants_tick, FALSE);
  return head && gst_plane_is_tick (head) &&
      gst_aggregator_pad_drop_buffer (&pad->parent);
}
