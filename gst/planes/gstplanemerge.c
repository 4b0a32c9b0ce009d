/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-planemerge
 * @title: planemerge
 *
 * Puts the planes that planesplit gave, or any grey streams, together as YUV
 * frames. There is one frame for each on `sink_y`, with its timestamp. Chroma
 * that is not linked is neutral, and chroma that is late repeats.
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

#include "gstplanemergecaps.h"

#include <gst/surface/memory/gstsurfacecaps.h>
#include <gst/surface/device/gstsurfaceerror.h>
#include <gst/surface/element/gstsurfaceinput.h>
#include <gst/surface/element/gstsurfacemetadata.h>
#include <gst/surface/element/gstsurfaceoutput.h>

GST_DEBUG_CATEGORY_STATIC (gst_plane_merge_debug);
#define GST_CAT_DEFAULT gst_plane_merge_debug

#define GST_TYPE_PLANE_MERGE_PAD (gst_plane_merge_pad_get_type ())
G_DECLARE_FINAL_TYPE (GstPlaneMergePad, gst_plane_merge_pad, GST,
    PLANE_MERGE_PAD, GstAggregatorPad)

struct _GstPlaneMergePad
{
  GstAggregatorPad parent;

  GstPlaneKind kind;

  /* The aggregating thread's. */
  GstCaps *caps;
  GstSurfaceInput input;
  GstBuffer *current; /* the plane for the next frame */
  gint is_stale; /* atomic: it is from before a flush */
};

G_DEFINE_TYPE (GstPlaneMergePad, gst_plane_merge_pad, GST_TYPE_AGGREGATOR_PAD);

static gboolean
reset_pad (GstElement *element, GstPad *pad, gpointer data)
{
  GstPlaneMergePad *self = GST_PLANE_MERGE_PAD (pad);

  gst_clear_buffer (&self->current);
  gst_clear_caps (&self->caps);
  gst_surface_input_clear (&self->input);
  return TRUE;
}

static GstFlowReturn
gst_plane_merge_pad_flush (GstAggregatorPad *pad, GstAggregator *aggregator)
{
  g_atomic_int_set (&GST_PLANE_MERGE_PAD (pad)->is_stale, TRUE);
  return GST_FLOW_OK;
}

static void
gst_plane_merge_pad_finalize (GObject *object)
{
  reset_pad (NULL, GST_PAD (object), NULL);
  G_OBJECT_CLASS (gst_plane_merge_pad_parent_class)->finalize (object);
}

static void
gst_plane_merge_pad_class_init (GstPlaneMergePadClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_plane_merge_pad_finalize;
  GST_AGGREGATOR_PAD_CLASS (klass)->flush = gst_plane_merge_pad_flush;
}

static void
gst_plane_merge_pad_init (GstPlaneMergePad *self)
{
}

struct _GstPlaneMerge
{
  GstAggregator parent;

  GstSurfaceBinding binding;
  GstSurfaceOutput output;
  gint renegotiate; /* atomic */
  gboolean needs_cuda; /* downstream takes nothing but CUDA memory */
};

#define parent_class gst_plane_merge_parent_class
G_DEFINE_TYPE (GstPlaneMerge, gst_plane_merge, GST_TYPE_AGGREGATOR);
GST_ELEMENT_REGISTER_DEFINE (
    planemerge, "planemerge", GST_RANK_NONE, GST_TYPE_PLANE_MERGE);

/* The sink pads at one moment, by kind. */
typedef struct
{
  GstPlaneMergePad *of[GST_PLANE_N_KINDS];
} Pads;

static Pads
get_pads (gpointer element)
{
  Pads pads = { { NULL } };

  GST_OBJECT_LOCK (element);
  for (GList *l = GST_ELEMENT (element)->sinkpads; l; l = l->next)
    pads.of[GST_PLANE_MERGE_PAD (l->data)->kind] = gst_object_ref (l->data);
  GST_OBJECT_UNLOCK (element);

  return pads;
}

static void
pads_clear (Pads *pads)
{
  for (GstPlaneKind kind = 0; kind < GST_PLANE_N_KINDS; kind++)
    gst_clear_object (&pads->of[kind]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pads, pads_clear)

static GstClockTime
get_running_time (GstPlaneMergePad *pad, GstBuffer *buffer)
{
  GstClockTime time = GST_CLOCK_TIME_NONE;

  GST_OBJECT_LOCK (pad);
  if (pad->parent.segment.format == GST_FORMAT_TIME &&
      GST_BUFFER_PTS_IS_VALID (buffer))
    time = gst_segment_to_running_time (
        &pad->parent.segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer));
  GST_OBJECT_UNLOCK (pad);

  return time;
}

static gboolean
is_gap (GstBuffer *buffer)
{
  return gst_buffer_n_memory (buffer) == 0 &&
      GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP);
}

/* Makes the newest chroma that is not after @time current, give or take @slack.
 * Returns whether a better one could still come. */
static gboolean
advance (GstPlaneMergePad *pad, GstClockTime time, GstClockTime slack)
{
  GstClockTime own;

  if (g_atomic_int_compare_and_exchange (&pad->is_stale, TRUE, FALSE))
    gst_clear_buffer (&pad->current);

  own = pad->current ? get_running_time (pad, pad->current) :
                       GST_CLOCK_TIME_NONE;
  while (!GST_CLOCK_TIME_IS_VALID (time) || !GST_CLOCK_TIME_IS_VALID (own) ||
      own + slack < time) {
    g_autoptr (GstBuffer) next = gst_aggregator_pad_peek_buffer (&pad->parent);

    if (!next)
      return !gst_aggregator_pad_is_eos (&pad->parent);

    own = get_running_time (pad, next);
    if (GST_CLOCK_TIME_IS_VALID (time) && GST_CLOCK_TIME_IS_VALID (own) &&
        own > time + slack)
      break;

    if (!is_gap (next))
      gst_buffer_replace (&pad->current, next);
    gst_aggregator_pad_drop_buffer (&pad->parent);

    /* Without timestamps, planes pair up in order. */
    if (!GST_CLOCK_TIME_IS_VALID (time) || !GST_CLOCK_TIME_IS_VALID (own))
      break;
  }
  return FALSE;
}

static GstCaps *
choose_caps (
    GstPlaneMerge *self, const GstCaps *candidates, GstSurfaceDevice *device)
{
  GstPad *srcpad = self->parent.srcpad;

  for (guint i = 0; i < gst_caps_get_size (candidates); i++) {
    g_autoptr (GstCaps) one = gst_caps_copy_nth (candidates, i);
    g_autoptr (GstCaps) offer = gst_surface_caps_for_pad (srcpad, one);
    g_autoptr (GstCaps) allowed = gst_pad_peer_query_caps (srcpad, offer);
    g_autoptr (GstCaps) ranked = gst_surface_caps_rank (
        srcpad, allowed, device);

    if (!gst_caps_is_empty (ranked))
      return gst_caps_fixate (g_steal_pointer (&ranked));
  }
  return NULL;
}

static gboolean
negotiate (GstPlaneMerge *self, const Pads *pads, GError **error)
{
  GstCaps *planes[GST_PLANE_N_KINDS];
  g_autoptr (GstCaps) candidates = NULL;
  g_autoptr (GstCaps) caps = NULL;

  for (GstPlaneKind kind = 0; kind < GST_PLANE_N_KINDS; kind++)
    planes[kind] = pads->of[kind] ? pads->of[kind]->caps : NULL;
  if (!planes[GST_PLANE_Y])
    return GST_SURFACE_FAIL (
        error, CORE, NEGOTIATION, "sink_y got a buffer before any caps");

  candidates = gst_plane_merge_find_caps (planes, error);
  if (!candidates)
    return FALSE;

  caps = choose_caps (self, candidates, NULL);
  self->needs_cuda = caps == NULL;
  if (self->needs_cuda &&
      self->binding.device->backend != GST_SURFACE_BACKEND_CUDA) {
    g_autoptr (GstSurfaceDevice) cuda = gst_surface_binding_find_cuda (
        &self->binding);

    if (cuda)
      gst_surface_binding_follow (&self->binding, cuda);
  }
  if (self->binding.device->backend == GST_SURFACE_BACKEND_CUDA) {
    gst_clear_caps (&caps);
    caps = choose_caps (self, candidates, self->binding.device);
  }

  if (!caps) {
    g_autofree gchar *text = gst_caps_to_string (candidates);

    return GST_SURFACE_FAIL (error, CORE, NEGOTIATION,
        "Downstream takes none of what these planes make: %s", text);
  }

  GST_DEBUG_OBJECT (self, "making %" GST_PTR_FORMAT, caps);
  gst_aggregator_set_src_caps (&self->parent, caps);
  return gst_surface_output_negotiate (
      &self->output, &self->binding, self->parent.srcpad, caps, error);
}

static gboolean
copy_or_fill (const GstSurfacePlane *dst, const GstSurfacePlane *src,
    const GstVideoFormatInfo *finfo, GError **error)
{
  return src ?
      gst_surface_plane_copy (dst, src, error) :
      gst_surface_plane_fill (dst, gst_planes_get_neutral (finfo), error);
}

static gboolean
write_frame (GstPlaneMerge *self, const Pads *pads, GstSurfaceFrame *frames,
    const GstSurfaceFrame *out, GError **error)
{
  const GstVideoFormatInfo *finfo = self->output.info.finfo;
  GstSurfaceDevice *device = self->binding.device;
  gboolean interleaved = gst_planes_is_interleaved (finfo);
  const GstSurfacePlane *in[GST_PLANE_N_KINDS] = { NULL };

  for (GstPlaneKind kind = 0; kind < GST_PLANE_N_KINDS; kind++) {
    GstPlaneMergePad *pad = pads->of[kind];
    gboolean needs_kernel = kind == GST_PLANE_UV ?
        !interleaved || gst_planes_is_swapped (finfo) :
        kind != GST_PLANE_Y && interleaved;

    if (!pad || !pad->current || !pad->caps)
      continue;
    if (!gst_surface_input_open (&pad->input, GST_ELEMENT (self), pad->current,
            &frames[kind], error) ||
        (needs_kernel &&
            !gst_surface_input_stage (
                &pad->input, &frames[kind], 1, device, error)))
      return FALSE;
    in[kind] = &frames[kind].planes[0];
  }

  if (!copy_or_fill (&out->planes[0], in[GST_PLANE_Y], finfo, error))
    return FALSE;

  if (!interleaved && in[GST_PLANE_UV])
    return gst_planes_separate (device, finfo, in[GST_PLANE_UV],
        &out->planes[1], &out->planes[2], error);
  if (!interleaved)
    return copy_or_fill (&out->planes[1], in[GST_PLANE_U], finfo, error) &&
        copy_or_fill (&out->planes[2], in[GST_PLANE_V], finfo, error);
  if (in[GST_PLANE_U] || in[GST_PLANE_V])
    return gst_planes_interleave (device, finfo, &out->planes[1],
        in[GST_PLANE_U], in[GST_PLANE_V], error);
  if (in[GST_PLANE_UV] && gst_planes_is_swapped (finfo))
    return gst_planes_swap (device, &out->planes[1], in[GST_PLANE_UV], error);
  return copy_or_fill (&out->planes[1], in[GST_PLANE_UV], finfo, error);
}

static GstFlowReturn
merge (
    GstPlaneMerge *self, const Pads *pads, GstBuffer **outbuf, GError **error)
{
  GstPlaneMergePad *luma = pads->of[GST_PLANE_Y];
  g_autoptr (GstSurfaceDevice) device = gst_surface_buffer_find_device (
      luma->current);
  GstSurfaceFrame frames[GST_PLANE_N_KINDS] = { { NULL } };
  g_auto (GstSurfaceFrame) out = { NULL };
  gboolean may_follow = !self->needs_cuda ||
      (device && device->backend == GST_SURFACE_BACKEND_CUDA);
  gboolean moved = may_follow &&
      gst_surface_binding_follow (&self->binding, device);
  GstFlowReturn ret;

  if ((g_atomic_int_compare_and_exchange (&self->renegotiate, TRUE, FALSE) ||
          moved) &&
      !negotiate (self, pads, error)) {
    g_atomic_int_set (&self->renegotiate, TRUE);
    if (!GST_PAD_IS_FLUSHING (self->parent.srcpad))
      return GST_FLOW_NOT_NEGOTIATED;
    g_clear_error (error);
    return GST_FLOW_FLUSHING;
  }

  ret = gst_surface_output_acquire (&self->output, outbuf);
  if (ret == GST_FLOW_OK &&
      !(gst_surface_frame_open (
            &out, *outbuf, &self->output.info, 0, GST_MAP_WRITE, error) &&
          write_frame (self, pads, frames, &out, error) &&
          gst_surface_frame_publish (&out, error)))
    ret = GST_FLOW_ERROR;
  if (ret == GST_FLOW_OK)
    gst_surface_buffer_copy_metadata (
        *outbuf, &self->output.info, luma->current, &luma->input.info);

  for (GstPlaneKind kind = 0; kind < GST_PLANE_N_KINDS; kind++)
    gst_surface_frame_close (&frames[kind]);
  return ret;
}

static GstFlowReturn
gst_plane_merge_aggregate (GstAggregator *aggregator, gboolean timeout)
{
  g_auto (Pads) pads = get_pads (aggregator);
  GstPlaneMergePad *luma = pads.of[GST_PLANE_Y];
  g_autoptr (GstBuffer) head =
      luma ? gst_aggregator_pad_peek_buffer (&luma->parent) : NULL;
  g_autoptr (GstBuffer) outbuf = NULL;
  g_autoptr (GError) error = NULL;
  gboolean worth_waiting = FALSE;
  GstClockTime time, slack;
  GstFlowReturn ret;

  if (!luma) {
    GST_ELEMENT_ERROR (aggregator, CORE, PAD,
        ("Frames are made for each buffer on sink_y, which is not linked"),
        (NULL));
    return GST_FLOW_ERROR;
  }
  if (!head)
    return gst_aggregator_pad_is_eos (&luma->parent) ?
        GST_FLOW_EOS :
        GST_AGGREGATOR_FLOW_NEED_DATA;

  time = get_running_time (luma, head);
  slack = GST_BUFFER_DURATION_IS_VALID (head) ? GST_BUFFER_DURATION (head) / 2 :
                                                0;
  for (GstPlaneKind kind = GST_PLANE_U; kind < GST_PLANE_N_KINDS; kind++)
    worth_waiting |= pads.of[kind] && advance (pads.of[kind], time, slack);
  if (worth_waiting && !timeout)
    return GST_AGGREGATOR_FLOW_NEED_DATA;

  gst_aggregator_pad_drop_buffer (&luma->parent);
  if (is_gap (head)) {
    if (gst_pad_has_current_caps (aggregator->srcpad))
      gst_pad_push_event (aggregator->srcpad,
          gst_event_new_gap (
              GST_BUFFER_PTS (head), GST_BUFFER_DURATION (head)));
    return GST_FLOW_OK;
  }

  luma->current = g_steal_pointer (&head);
  ret = merge (GST_PLANE_MERGE (aggregator), &pads, &outbuf, &error);
  gst_clear_buffer (&luma->current);
  if (error)
    GST_SURFACE_POST_ERROR (aggregator, error);
  if (ret != GST_FLOW_OK)
    return ret;

  GST_OBJECT_LOCK (aggregator);
  if (GST_BUFFER_PTS_IS_VALID (outbuf))
    GST_AGGREGATOR_PAD (aggregator->srcpad)->segment.position = GST_BUFFER_PTS (
        outbuf);
  GST_OBJECT_UNLOCK (aggregator);
  return gst_aggregator_finish_buffer (aggregator, g_steal_pointer (&outbuf));
}

/* When live, luma that has arrived waits for chroma no longer than the latency.
 */
static GstClockTime
gst_plane_merge_get_next_time (GstAggregator *aggregator)
{
  g_auto (Pads) pads = get_pads (aggregator);
  GstPlaneMergePad *luma = pads.of[GST_PLANE_Y];
  g_autoptr (GstBuffer) head =
      luma ? gst_aggregator_pad_peek_buffer (&luma->parent) : NULL;

  return head ? get_running_time (luma, head) : GST_CLOCK_TIME_NONE;
}

/* The caps depend on where the next frame is, so they wait for it. */
static gboolean
gst_plane_merge_negotiate (GstAggregator *aggregator)
{
  g_atomic_int_set (&GST_PLANE_MERGE (aggregator)->renegotiate, TRUE);
  return TRUE;
}

/* The base class would wait for ever on a pad that is requested but not linked.
 * A stream that starts on it later undoes the EOS. */
static gboolean
end_if_unlinked (GstElement *element, GstPad *pad, gpointer data)
{
  if (GST_PLANE_MERGE_PAD (pad)->kind != GST_PLANE_Y &&
      !gst_pad_is_linked (pad) && !GST_PAD_IS_EOS (pad))
    gst_pad_send_event (pad, gst_event_new_eos ());
  return TRUE;
}

static GstFlowReturn
gst_plane_merge_sink_event_pre_queue (
    GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT &&
      GST_PLANE_MERGE_PAD (pad)->kind == GST_PLANE_Y)
    gst_element_foreach_sink_pad (
        GST_ELEMENT (aggregator), end_if_unlinked, NULL);
  return GST_AGGREGATOR_CLASS (parent_class)
      ->sink_event_pre_queue (aggregator, pad, event);
}

static gboolean
gst_plane_merge_sink_event (GstAggregator *aggregator,
    GstAggregatorPad *aggregator_pad, GstEvent *event)
{
  GstPlaneMerge *self = GST_PLANE_MERGE (aggregator);
  GstPlaneMergePad *pad = GST_PLANE_MERGE_PAD (aggregator_pad);
  const GstSegment *segment;
  GstCaps *caps;

  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    gst_clear_buffer (&pad->current);
    gst_caps_replace (&pad->caps,
        gst_surface_input_set_caps (&pad->input, caps) ? caps : NULL);
    g_atomic_int_set (&self->renegotiate, TRUE);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT &&
      pad->kind == GST_PLANE_Y) {
    gst_event_parse_segment (event, &segment);
    if (segment->format == GST_FORMAT_TIME)
      gst_aggregator_update_segment (aggregator, segment);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_START) {
    gst_surface_output_set_flushing (&self->output, TRUE);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP) {
    gst_surface_output_set_flushing (&self->output, FALSE);
  }
  return GST_AGGREGATOR_CLASS (parent_class)
      ->sink_event (aggregator, aggregator_pad, event);
}

/* Answered before the queue: neither depends on the frames that are in it. */
static gboolean
gst_plane_merge_sink_query_pre_queue (
    GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  GstSurfaceBinding *binding = &GST_PLANE_MERGE (aggregator)->binding;

  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)
    return gst_surface_input_propose (
        &GST_PLANE_MERGE_PAD (pad)->input, binding, query);
  return gst_surface_binding_query (binding, query) ||
      GST_AGGREGATOR_CLASS (parent_class)
          ->sink_query_pre_queue (aggregator, pad, query);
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
  g_auto (Pads) pads = get_pads (aggregator);
  GstPlaneMergePad *pad;

  if (pads.of[kind])
    return NULL;

  pad = GST_PLANE_MERGE_PAD (gst_pad_new_from_template (
      templ, GST_PAD_TEMPLATE_NAME_TEMPLATE (templ)));
  pad->kind = kind;
  return &pad->parent;
}

static GstStateChangeReturn
gst_plane_merge_change_state (GstElement *element, GstStateChange transition)
{
  GstPlaneMerge *self = GST_PLANE_MERGE (element);
  GstStateChangeReturn ret;

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    gst_surface_output_set_flushing (&self->output, TRUE);

  ret = gst_surface_binding_change_state (&self->binding,
      GST_ELEMENT_CLASS (parent_class)->change_state, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
    gst_element_foreach_sink_pad (element, reset_pad, NULL);
    gst_surface_output_clear (&self->output);
    self->needs_cuda = FALSE;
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
  g_autoptr (GstCaps) caps = gst_surface_caps_new (GST_PLANES_FORMATS);

  GST_DEBUG_CATEGORY_INIT (
      gst_plane_merge_debug, "planemerge", 0, "Plane merger");

  object_class->set_property = gst_plane_merge_set_property;
  object_class->get_property = gst_plane_merge_get_property;
  gst_surface_binding_install_properties (object_class, TRUE);

  gst_element_class_set_static_metadata (element_class, "Plane merger",
      "Filter/Converter/Video",
      "Puts grey streams together as the planes of YUV frames",
      GST_SURFACE_AUTHOR);
  gst_planes_add_pad_templates (
      element_class, GST_PAD_SINK, GST_TYPE_PLANE_MERGE_PAD);
  gst_element_class_add_pad_template (element_class,
      gst_pad_template_new_with_gtype (
          "src", GST_PAD_SRC, GST_PAD_ALWAYS, caps, GST_TYPE_AGGREGATOR_PAD));
  element_class->change_state = gst_plane_merge_change_state;

  aggregator_class->create_new_pad = gst_plane_merge_create_new_pad;
  aggregator_class->aggregate = gst_plane_merge_aggregate;
  aggregator_class->get_next_time = gst_plane_merge_get_next_time;
  aggregator_class->negotiate = gst_plane_merge_negotiate;
  aggregator_class->sink_event_pre_queue = gst_plane_merge_sink_event_pre_queue;
  aggregator_class->sink_event = gst_plane_merge_sink_event;
  aggregator_class->sink_query_pre_queue = gst_plane_merge_sink_query_pre_queue;
  aggregator_class->src_query = gst_plane_merge_src_query;
}

static void
gst_plane_merge_init (GstPlaneMerge *self)
{
  gst_surface_binding_init (&self->binding, GST_ELEMENT (self));
  self->binding.cheap = TRUE;
}
