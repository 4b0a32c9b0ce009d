/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-planemerge
 * @title: planemerge
 *
 * Puts the planes that planesplit gave, or any grey streams, together as YUV
 * frames. There is one frame for each on `sink_y`, with its timestamp. Planes
 * that one planesplit parted come together again whatever their timestamps;
 * other streams pair by running time. Chroma that is not linked is neutral.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc ! video/x-raw,format=NV12 ! planesplit name=s \
 *     s.src_y ! queue ! videoflip method=horizontal-flip ! m.sink_y \
 *     s.src_uv ! queue ! m.sink_uv \
 *     planemerge name=m ! videoconvert ! autovideosink
 * ]|
 */

#include "config.h"

#include "gstplanemark.h"
#include "gstplanemergecaps.h"
#include "gstplaneticker.h"
#include "gstplanewriter.h"

#include <gst/surface/device/gstsurfaceerror.h>

GST_DEBUG_CATEGORY_STATIC (gst_plane_merge_debug);
#define GST_CAT_DEFAULT gst_plane_merge_debug

struct _GstPlaneMerge
{
  GstAggregator parent;

  GstSurfaceBinding binding;
  GstPlaneWriter writer;
  GstPlaneTicker *ticker;
  gint
      has_no_deadline; /* atomic: the next frame waits for a plane of its own */
};

#define parent_class gst_plane_merge_parent_class
G_DEFINE_TYPE (GstPlaneMerge, gst_plane_merge, GST_TYPE_AGGREGATOR);
GST_ELEMENT_REGISTER_DEFINE (
    planemerge, "planemerge", GST_RANK_NONE, GST_TYPE_PLANE_MERGE);

/* The base class sends its segment only before a buffer. */
static void
ensure_segment (GstPad *srcpad, GstPad *luma)
{
  g_autoptr (GstEvent) sent = gst_pad_get_sticky_event (
      srcpad, GST_EVENT_SEGMENT, 0);
  g_autoptr (GstEvent) received = gst_pad_get_sticky_event (
      luma, GST_EVENT_SEGMENT, 0);
  GstSegment segment, last;
  GstEvent *event;

  GST_OBJECT_LOCK (GST_OBJECT_PARENT (srcpad));
  segment = GST_AGGREGATOR_PAD (srcpad)->segment;
  GST_OBJECT_UNLOCK (GST_OBJECT_PARENT (srcpad));

  if (sent) {
    gst_event_copy_segment (sent, &last);
    last.position = segment.position;
    if (gst_segment_is_equal (&last, &segment))
      return;
  }
  event = gst_event_new_segment (&segment);
  if (received)
    gst_event_set_seqnum (event, gst_event_get_seqnum (received));
  gst_pad_push_event (srcpad, event);
}

/* Sinks preroll on a gap, once they have had what goes before a frame. */
static GstFlowReturn
push_gap (GstPlaneMerge *self, const GstPlaneMergePads *pads, GstBuffer *gap)
{
  GstPad *srcpad = self->parent.srcpad;

  if (!gst_pad_has_current_caps (srcpad)) {
    gst_plane_writer_negotiate (&self->writer, pads, NULL);
    g_atomic_int_set (&self->writer.renegotiate, TRUE);
  }
  /* This starts the stream, even if there are no caps yet. */
  gst_aggregator_set_src_caps (&self->parent, NULL);
  ensure_segment (srcpad, GST_PAD (pads->of[GST_PLANE_Y]));
  gst_pad_push_event (srcpad,
      gst_event_new_gap (GST_BUFFER_PTS (gap), GST_BUFFER_DURATION (gap)));
  return GST_FLOW_OK;
}

static GstFlowReturn
push_frame (GstPlaneMerge *self, const GstPlaneMergePads *pads)
{
  GstPlaneMergePad *luma = pads->of[GST_PLANE_Y];
  g_autoptr (GstBuffer) outbuf = NULL;
  g_autoptr (GError) error = NULL;
  GstFlowReturn ret = gst_plane_writer_write (
      &self->writer, pads, &outbuf, &error);

  gst_clear_buffer (&luma->current);
  if (error)
    GST_SURFACE_POST_ERROR (self, error);
  if (ret != GST_FLOW_OK)
    return ret;

  GST_OBJECT_LOCK (self);
  if (GST_BUFFER_PTS_IS_VALID (outbuf))
    GST_AGGREGATOR_PAD (self->parent.srcpad)->segment.position =
        GST_BUFFER_PTS (outbuf);
  GST_OBJECT_UNLOCK (self);
  return gst_aggregator_finish_buffer (
      &self->parent, g_steal_pointer (&outbuf));
}

static GstFlowReturn
gst_plane_merge_aggregate (GstAggregator *aggregator, gboolean timeout)
{
  GstPlaneMerge *self = GST_PLANE_MERGE (aggregator);
  g_auto (GstPlaneMergePads) pads = gst_plane_merge_pads_get (self);
  GstPlaneMergePad *luma = pads.of[GST_PLANE_Y];
  GstPlaneWait wait = GST_PLANE_WAIT_NONE;
  g_autoptr (GstBuffer) head = NULL;
  gboolean is_gap;

  if (!luma) {
    GST_ELEMENT_ERROR (self, CORE, PAD,
        ("Frames are made for each buffer on sink_y, which is not linked"),
        (NULL));
    return GST_FLOW_ERROR;
  }

  /* A tick's deadline is not that of the frame behind it. */
  if (gst_plane_tick_drop (luma))
    timeout = FALSE;
  head = gst_aggregator_pad_peek_buffer (&luma->parent);
  if (!head && gst_aggregator_pad_is_eos (&luma->parent))
    return GST_FLOW_EOS;

  FOR_EACH_PAD_FROM (GST_PLANE_U, &pads, pad) {
    GstPlaneWait own;

    gst_plane_tick_drop (pad);
    own = gst_plane_merge_pad_pair (pad, luma, head);
    wait = MAX (wait, own);
  }
  g_atomic_int_set (&self->has_no_deadline, wait == GST_PLANE_WAIT_ARRIVAL);
  GST_LOG_OBJECT (self, "wait is %d for %" GST_PTR_FORMAT, wait, head);
  if (!head || wait > (timeout ? GST_PLANE_WAIT_DEADLINE : GST_PLANE_WAIT_NONE))
    return GST_AGGREGATOR_FLOW_NEED_DATA;

  /* A flush reaches luma first, and may since have taken its chroma. */
  if (GST_PAD_IS_FLUSHING (luma)) {
    gst_aggregator_pad_drop_buffer (&luma->parent);
    return GST_AGGREGATOR_FLOW_NEED_DATA;
  }

  /* What is missing from this frame is likely to be missing from the next. */
  FOR_EACH_PAD_FROM (GST_PLANE_U, &pads, pad) {
    if (!timeout && !gst_aggregator_pad_has_buffer (&pad->parent) &&
        !gst_aggregator_pad_is_eos (&pad->parent)) {
      g_atomic_int_set (&pad->wants_tick, TRUE);
      gst_plane_tick_send (aggregator, pad);
    }
  }

  is_gap = gst_plane_is_gap (head);
  gst_plane_merge_pads_advance (&pads, head);
  if (is_gap)
    return push_gap (self, &pads, head);
  gst_clear_buffer (&head);
  return push_frame (self, &pads);
}

/* The base class is about to wait, as some pad is empty. */
static GstClockTime
gst_plane_merge_get_next_time (GstAggregator *aggregator)
{
  GstPlaneMerge *self = GST_PLANE_MERGE (aggregator);
  g_auto (GstPlaneMergePads) pads = gst_plane_merge_pads_get (self);
  GstPlaneMergePad *luma = pads.of[GST_PLANE_Y];
  gboolean may_be_in_vain = luma && gst_aggregator_pad_is_eos (&luma->parent);
  GstClockTimeDiff time = GST_CLOCK_STIME_NONE;
  gboolean has_luma = FALSE;

  FOR_EACH_PAD_FROM (GST_PLANE_Y, &pads, pad) {
    g_autoptr (GstBuffer) head = gst_aggregator_pad_peek_buffer (&pad->parent);

    g_atomic_int_set (
        &pad->wants_tick, !head && !gst_aggregator_pad_is_eos (&pad->parent));
    has_luma |= head && pad == luma;
    may_be_in_vain |= head ?
        gst_plane_is_marked (head) || gst_plane_is_gap (head) :
        has_luma && !gst_pad_is_linked (GST_PAD (pad));
    if (head && pad == luma)
      time = gst_plane_is_tick (head) ?
          0 :
          gst_plane_merge_pad_get_running_time (luma, head);
  }
  if (luma && may_be_in_vain)
    gst_plane_ticker_arm (self->ticker);

  return !GST_CLOCK_STIME_IS_VALID (time) ||
          g_atomic_int_get (&self->has_no_deadline) ?
      GST_CLOCK_TIME_NONE :
      (GstClockTime) MAX (time, 0);
}

/* The caps depend on where the next frame is, so they wait for it. */
static gboolean
gst_plane_merge_negotiate (GstAggregator *aggregator)
{
  g_atomic_int_set (&GST_PLANE_MERGE (aggregator)->writer.renegotiate, TRUE);
  return TRUE;
}

/* The base class passes a flush on when every pad has had it, which a pad that
 * is not linked, or is behind a closed valve, never does. */
static void
flush_absent_pads (
    GstAggregator *aggregator, const GstPlaneMergePads *pads, GstEvent *event)
{
  gboolean is_seeking = GST_PAD_IS_FLUSHING (aggregator->srcpad);

  FOR_EACH_PAD_FROM (GST_PLANE_U, pads, pad) {
    gboolean is_due_with_luma = !gst_pad_has_current_caps (GST_PAD (pad)) ||
        g_atomic_int_get (&pad->relation) == GST_PLANE_RELATION_SIBLING;

    if (!gst_pad_is_linked (GST_PAD (pad)) ||
        (is_seeking && is_due_with_luma && !GST_PAD_IS_FLUSHING (pad)))
      GST_AGGREGATOR_CLASS (parent_class)
          ->sink_event (aggregator, &pad->parent, gst_event_ref (event));
  }
}

static gboolean
handle_flush (GstPlaneMerge *self, GstPlaneMergePad *pad, GstEvent *event)
{
  g_auto (GstPlaneMergePads) pads = gst_plane_merge_pads_get (self);
  gboolean handled;

  if (pad->kind == GST_PLANE_Y)
    flush_absent_pads (&self->parent, &pads, event);
  handled = GST_AGGREGATOR_CLASS (parent_class)
                ->sink_event (&self->parent, &pad->parent, event);

  /* If this pad alone was flushed, the others may be waiting for it. */
  g_atomic_int_set (&self->has_no_deadline, FALSE);
  if (pads.of[GST_PLANE_Y])
    gst_plane_tick_send (&self->parent, pads.of[GST_PLANE_Y]);
  return handled;
}

/* Only a flush that goes downstream concerns the output. */
static GstPadProbeReturn
flush_output (GstPad *srcpad, GstPadProbeInfo *info, gpointer output)
{
  GstEventType type = GST_EVENT_TYPE (info->data);

  if (type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP)
    gst_surface_output_set_flushing (output, type == GST_EVENT_FLUSH_START);
  return GST_PAD_PROBE_OK;
}

static gboolean
gst_plane_merge_sink_event (GstAggregator *aggregator,
    GstAggregatorPad *aggregator_pad, GstEvent *event)
{
  GstPlaneMerge *self = GST_PLANE_MERGE (aggregator);
  GstPlaneMergePad *pad = GST_PLANE_MERGE_PAD (aggregator_pad);
  const GstSegment *segment;
  GstCaps *caps;

  if (gst_plane_tick_receive (aggregator, pad, event))
    return TRUE;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      gst_event_parse_caps (event, &caps);
      if (!pad->caps || !gst_caps_is_equal (caps, pad->caps))
        gst_clear_buffer (&pad->current);
      gst_caps_replace (&pad->caps,
          gst_surface_input_set_caps (&pad->input, caps) ? caps : NULL);
      g_atomic_int_set (&self->writer.renegotiate, TRUE);
      break;
    case GST_EVENT_SEGMENT:
      gst_event_parse_segment (event, &segment);
      pad->last_time = GST_CLOCK_STIME_NONE;
      if (pad->kind == GST_PLANE_Y && segment->format == GST_FORMAT_TIME)
        gst_aggregator_update_segment (aggregator, segment);
      break;
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_INSTANT_RATE_CHANGE:
      /* The output's timeline is luma's. */
      if (pad->kind == GST_PLANE_Y)
        break;
      gst_event_unref (event);
      return TRUE;
    case GST_EVENT_FLUSH_START:
    case GST_EVENT_FLUSH_STOP:
      return handle_flush (self, pad, event);
    default:
      break;
  }
  return GST_AGGREGATOR_CLASS (parent_class)
      ->sink_event (aggregator, aggregator_pad, event);
}

static gboolean
gst_plane_merge_src_event (GstAggregator *aggregator, GstEvent *event)
{
  g_auto (GstPlaneMergePads) pads = gst_plane_merge_pads_get (aggregator);
  GstSeekFlags flags = GST_SEEK_FLAG_FLUSH;

  /* Filters drop frames that are late, which must not part their planes. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_QOS && pads.of[GST_PLANE_Y])
    return gst_pad_push_event (GST_PAD (pads.of[GST_PLANE_Y]), event);

  /* The base class would apply it to the segment of frames that are queued. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK)
    gst_event_parse_seek (event, NULL, NULL, &flags, NULL, NULL, NULL, NULL);
  if (!(flags & GST_SEEK_FLAG_FLUSH))
    return gst_pad_event_default (
        aggregator->srcpad, GST_OBJECT (aggregator), event);

  return GST_AGGREGATOR_CLASS (parent_class)->src_event (aggregator, event);
}

/* Answered before the queue: none depends on the frames that are in it. */
static gboolean
gst_plane_merge_sink_query_pre_queue (GstAggregator *aggregator,
    GstAggregatorPad *aggregator_pad, GstQuery *query)
{
  GstSurfaceBinding *binding = &GST_PLANE_MERGE (aggregator)->binding;
  GstPlaneMergePad *pad = GST_PLANE_MERGE_PAD (aggregator_pad);

  /* Each pad holds the next plane, and chroma also the last, to repeat it. */
  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)
    return gst_surface_input_propose (
        &pad->input, binding, pad->kind == GST_PLANE_Y ? 1 : 2, NULL, query);
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    return gst_plane_merge_query_caps (
        GST_PAD (pad), pad->kind, aggregator->srcpad, query);
  return gst_surface_binding_query (binding, query) ||
      GST_AGGREGATOR_CLASS (parent_class)
          ->sink_query_pre_queue (aggregator, aggregator_pad, query);
}

static gboolean
gst_plane_merge_src_query (GstAggregator *aggregator, GstQuery *query)
{
  return gst_surface_binding_query (
             &GST_PLANE_MERGE (aggregator)->binding, query) ||
      GST_AGGREGATOR_CLASS (parent_class)->src_query (aggregator, query);
}

static GstAggregatorPad *
gst_plane_merge_create_new_pad (GstAggregator *aggregator,
    GstPadTemplate *templ, const gchar *name, const GstCaps *caps)
{
  GstPlaneKind kind = gst_plane_kind_from_template (templ);
  g_auto (GstPlaneMergePads) pads = gst_plane_merge_pads_get (aggregator);
  GstPlaneMergePad *pad;

  if (pads.of[kind])
    return NULL;

  pad = GST_PLANE_MERGE_PAD (gst_pad_new_from_template (
      templ, GST_PAD_TEMPLATE_NAME_TEMPLATE (templ)));
  pad->kind = kind;
  GST_PAD_SET_ACCEPT_TEMPLATE (pad);
  return &pad->parent;
}

static GstStateChangeReturn
gst_plane_merge_change_state (GstElement *element, GstStateChange transition)
{
  GstPlaneMerge *self = GST_PLANE_MERGE (element);
  GstStateChangeReturn ret;

  if (transition == GST_STATE_CHANGE_NULL_TO_READY)
    self->ticker = gst_plane_ticker_new (&self->parent);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    g_clear_pointer (&self->ticker, gst_plane_ticker_free);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    gst_surface_output_set_flushing (&self->writer.output, TRUE);

  ret = gst_surface_binding_change_state (&self->binding,
      GST_ELEMENT_CLASS (parent_class)->change_state, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
    g_auto (GstPlaneMergePads) pads = gst_plane_merge_pads_get (self);

    FOR_EACH_PAD_FROM (GST_PLANE_Y, &pads, pad) {
      gst_plane_merge_pad_reset (pad);
    }
    gst_surface_output_clear (&self->writer.output);
    self->writer.needed = NULL;
    g_atomic_int_set (&self->has_no_deadline, FALSE);
  }
  return ret;
}

GST_SURFACE_BINDING_DEFINE_PROPERTIES (GstPlaneMerge, gst_plane_merge)

static void
gst_plane_merge_class_init (GstPlaneMergeClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstAggregatorClass *aggregator_class = GST_AGGREGATOR_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (
      gst_plane_merge_debug, "planemerge", 0, "Plane merger");

  object_class->set_property = gst_plane_merge_set_property;
  object_class->get_property = gst_plane_merge_get_property;
  gst_surface_binding_install_properties (object_class, TRUE);

  gst_element_class_set_static_metadata (element_class, "Plane merger",
      "Filter/Converter/Video",
      "Puts grey streams together as the planes of YUV frames",
      GST_SURFACE_AUTHOR);
  gst_planes_add_pad_templates (element_class, GST_PAD_SINK,
      GST_TYPE_PLANE_MERGE_PAD, GST_TYPE_AGGREGATOR_PAD);
  element_class->change_state = gst_plane_merge_change_state;

  aggregator_class->create_new_pad = gst_plane_merge_create_new_pad;
  aggregator_class->aggregate = gst_plane_merge_aggregate;
  aggregator_class->get_next_time = gst_plane_merge_get_next_time;
  aggregator_class->negotiate = gst_plane_merge_negotiate;
  aggregator_class->sink_event = gst_plane_merge_sink_event;
  aggregator_class->sink_query_pre_queue = gst_plane_merge_sink_query_pre_queue;
  aggregator_class->src_event = gst_plane_merge_src_event;
  aggregator_class->src_query = gst_plane_merge_src_query;
}

static void
gst_plane_merge_init (GstPlaneMerge *self)
{
  gst_surface_binding_init (&self->binding, GST_ELEMENT (self));
  self->binding.cheap = TRUE;
  self->writer.merge = &self->parent;
  self->writer.binding = &self->binding;
  gst_pad_add_probe (self->parent.srcpad,
      GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM | GST_PAD_PROBE_TYPE_EVENT_FLUSH,
      flush_output, &self->writer.output, NULL);
}
