/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-planesplit
 * @title: planesplit
 *
 * Takes YUV frames apart into grey streams, one for each requested pad. A plane
 * that already exists in the frame goes out as a read-only view of it; U and V
 * are separated in one pass, and only if their pads exist. As after a tee, each
 * branch that ends in a sink needs a queue.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc ! video/x-raw,format=NV12 ! planesplit name=s \
 *     s.src_y ! queue ! videoconvert ! autovideosink \
 *     s.src_u ! queue ! videoconvert ! autovideosink
 * ]|
 */

#include "config.h"

#include "gstplanemark.h"
#include "gstplanesplitcaps.h"

#include <gst/surface/device/gstsurfaceerror.h>
#include <gst/surface/element/gstsurfacemetadata.h>
#include <gst/surface/element/gstsurfaceinput.h>
#include <gst/surface/element/gstsurfaceoutput.h>

GST_DEBUG_CATEGORY_STATIC (gst_plane_split_debug);
#define GST_CAT_DEFAULT gst_plane_split_debug

#define GST_TYPE_PLANE_SPLIT_PAD (gst_plane_split_pad_get_type ())
G_DECLARE_FINAL_TYPE (
    GstPlaneSplitPad, gst_plane_split_pad, GST, PLANE_SPLIT_PAD, GstPad)

struct _GstPlaneSplitPad
{
  GstPad parent;

  GstPlaneKind kind;
  gboolean primed; /* it has had the sticky events */
  GstSurfaceOutput output;
};

G_DEFINE_TYPE (GstPlaneSplitPad, gst_plane_split_pad, GST_TYPE_PAD);

static void
gst_plane_split_pad_finalize (GObject *object)
{
  gst_surface_output_clear (&GST_PLANE_SPLIT_PAD (object)->output);
  G_OBJECT_CLASS (gst_plane_split_pad_parent_class)->finalize (object);
}

static void
gst_plane_split_pad_class_init (GstPlaneSplitPadClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_plane_split_pad_finalize;
}

static void
gst_plane_split_pad_init (GstPlaneSplitPad *self)
{
}

struct _GstPlaneSplit
{
  GstElement parent;

  GstPad *sinkpad;
  GstSurfaceBinding binding;
  GstSurfaceInput input;
  guint64 number; /* names it in the marks on its planes */
  guint group_id; /* for a stream that comes without one */

  /* Under the object lock. */
  GstPlaneSplitPad **pads; /* by kind; reference counted, and never changed */
  guint32 seek_seqnum;
};

#define parent_class gst_plane_split_parent_class
G_DEFINE_TYPE (GstPlaneSplit, gst_plane_split, GST_TYPE_ELEMENT);
GST_ELEMENT_REGISTER_DEFINE (
    planesplit, "planesplit", GST_RANK_NONE, GST_TYPE_PLANE_SPLIT);

/* The pads at one moment, and what one frame puts on them. */
typedef struct
{
  GstPlaneSplitPad **pads;
  GstBuffer *buffers[GST_PLANE_N_KINDS];
  gboolean is_linked[GST_PLANE_N_KINDS];
} Branches;

#define FOR_EACH_BRANCH(branches, kind)                               \
  for (GstPlaneKind (kind) = 0; (kind) < GST_PLANE_N_KINDS; (kind)++) \
    if ((branches)->pads[kind])

#define PADS_SIZE (GST_PLANE_N_KINDS * sizeof (GstPlaneSplitPad *))

static void
clear_pads (gpointer pads)
{
  for (GstPlaneKind kind = 0; kind < GST_PLANE_N_KINDS; kind++)
    gst_clear_object ((GstPlaneSplitPad **) pads + kind);
}

static void
set_pad (GstPlaneSplit *self, GstPlaneKind kind, GstPlaneSplitPad *pad)
{
  GstPlaneSplitPad **old;

  GST_OBJECT_LOCK (self);
  old = self->pads;
  self->pads = g_atomic_rc_box_dup (PADS_SIZE, old);
  self->pads[kind] = pad;
  FOR_EACH_BRANCH (self, each) {
    gst_object_ref (self->pads[each]);
  }
  GST_OBJECT_UNLOCK (self);

  g_atomic_rc_box_release_full (old, clear_pads);
}

static Branches
get_branches (GstPlaneSplit *self)
{
  Branches branches = { NULL };

  GST_OBJECT_LOCK (self);
  branches.pads = g_atomic_rc_box_acquire (self->pads);
  GST_OBJECT_UNLOCK (self);

  return branches;
}

static void
branches_clear (Branches *branches)
{
  FOR_EACH_BRANCH (branches, kind) {
    gst_clear_buffer (&branches->buffers[kind]);
  }
  g_atomic_rc_box_release_full (branches->pads, clear_pads);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Branches, branches_clear)

static GstEvent *
make_stream_start (GstPlaneSplit *self, GstPlaneKind kind, GstEvent *upstream)
{
  g_autofree gchar *id = NULL;
  const gchar *upstream_id;
  GstStreamFlags flags;
  GstEvent *event;
  guint group_id;

  gst_event_parse_stream_start (upstream, &upstream_id);
  gst_event_parse_stream_flags (upstream, &flags);
  id = g_strconcat (upstream_id, "/", gst_plane_kind_get_name (kind), NULL);
  event = gst_event_new_stream_start (id);
  gst_event_set_stream_flags (event, flags);
  gst_event_set_group_id (event,
      gst_event_parse_group_id (upstream, &group_id) ? group_id :
                                                       self->group_id);
  return event;
}

static gboolean
push_event (GstPlaneSplit *self, GstPlaneSplitPad *pad, GstEvent *event)
{
  g_autoptr (GstCaps) caps = NULL;
  GstCaps *frame_caps;

  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START)
    return gst_pad_push_event (
        GST_PAD (pad), make_stream_start (self, pad->kind, event));
  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS)
    return gst_pad_push_event (GST_PAD (pad), gst_event_ref (event));

  gst_event_parse_caps (event, &frame_caps);
  caps = gst_plane_caps_from_frame (pad->kind, frame_caps);
  gst_pad_mark_reconfigure (GST_PAD (pad));
  return gst_pad_push_event (GST_PAD (pad), gst_event_new_caps (caps));
}

static gboolean
replay_event (GstPad *sinkpad, GstEvent **event, gpointer pad)
{
  push_event (GST_PLANE_SPLIT (GST_OBJECT_PARENT (sinkpad)), pad, *event);
  return TRUE;
}

/* A pad can be requested at any point of the stream. */
static void
prime (GstPlaneSplit *self, GstPlaneSplitPad *pad)
{
  if (!pad->primed)
    gst_pad_sticky_events_foreach (self->sinkpad, replay_event, pad);
  pad->primed = TRUE;
}

static gboolean
negotiate (GstPlaneSplit *self, GstPlaneSplitPad *pad, GError **error)
{
  const GstVideoFormatInfo *finfo = self->input.info.finfo;
  g_autoptr (GstCaps) frame_caps = NULL;
  g_autoptr (GstCaps) caps = NULL;

  prime (self, pad);
  if (!gst_pad_check_reconfigure (GST_PAD (pad)))
    return TRUE;

  frame_caps = gst_video_info_to_caps (&self->input.info);
  caps = gst_pad_get_current_caps (GST_PAD (pad));
  if (!caps)
    caps = gst_plane_caps_from_frame (pad->kind, frame_caps);

  if (!gst_planes_has_kind (finfo, pad->kind))
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "src_uv is for NV12, NV21, NV16 and NV24; for %s use src_u and src_v",
        finfo->name);
  else if (gst_surface_output_negotiate (
               &pad->output, &self->binding, GST_PAD (pad), caps, error))
    return TRUE;

  gst_pad_mark_reconfigure (GST_PAD (pad));
  return FALSE;
}

/* The plane of the frame that holds exactly this kind, or -1. */
static gint
find_plane (const GstVideoFormatInfo *finfo, GstPlaneKind kind)
{
  if (kind == GST_PLANE_UV)
    return gst_planes_is_swapped (finfo) ? -1 : 1;
  return kind == GST_PLANE_Y || !gst_planes_is_interleaved (finfo) ?
      (gint) finfo->plane[kind] :
      -1;
}

/* Writes the planes that are no views. */
static gboolean
fill_planes (GstPlaneSplit *self, GstSurfaceFrame *in,
    const GstSurfacePlane *const *planes, GError **error)
{
  const GstVideoFormatInfo *finfo = self->input.info.finfo;
  GstSurfaceDevice *device = self->binding.device;
  gboolean separates = gst_planes_is_interleaved (finfo) &&
      (planes[GST_PLANE_U] || planes[GST_PLANE_V]);
  gboolean swaps = gst_planes_is_swapped (finfo) && planes[GST_PLANE_UV];

  for (GstPlaneKind kind = 0; kind < GST_PLANE_N_KINDS; kind++) {
    gint index = find_plane (finfo, kind);

    if (planes[kind] && index >= 0 &&
        !gst_surface_plane_copy (planes[kind], &in->planes[index], error))
      return FALSE;
  }

  if ((separates || swaps) &&
      !gst_surface_input_stage (&self->input, in, 1 << 1, device, error))
    return FALSE;
  return (!separates ||
             gst_planes_separate (device, finfo, &in->planes[1],
                 planes[GST_PLANE_U], planes[GST_PLANE_V], error)) &&
      (!swaps ||
          gst_planes_swap (
              device, planes[GST_PLANE_UV], &in->planes[1], error));
}

/* A branch that is flushing, or not linked, gets no buffer. */
static gboolean
split (
    GstPlaneSplit *self, GstBuffer *inbuf, Branches *branches, GError **error)
{
  GST_SURFACE_IN_LANE (gst_surface_binding_get_lane (&self->binding));
  const GstSurfacePlane *planes[GST_PLANE_N_KINDS] = { NULL };
  GstSurfaceFrame frames[GST_PLANE_N_KINDS];
  g_auto (GstSurfaceFrame) in = { NULL };
  g_autoptr (GstPlaneOrigin) origin = gst_plane_origin_new (self->number);
  gboolean ok = gst_surface_input_open (
      &self->input, &self->binding, inbuf, &in, error);

  FOR_EACH_BRANCH (branches, kind) {
    GstPlaneSplitPad *pad = branches->pads[kind];
    GstBuffer **buffer = &branches->buffers[kind];
    gint index = find_plane (self->input.info.finfo, kind);

    branches->is_linked[kind] = gst_pad_is_linked (GST_PAD (pad));
    if (!branches->is_linked[kind])
      continue;

    ok = ok && negotiate (self, pad, error);
    if (ok && index >= 0)
      *buffer = gst_surface_output_view (
          &pad->output, &in, index, GST_ELEMENT (self));
    if (ok && !*buffer &&
        gst_surface_output_acquire (&pad->output, buffer) == GST_FLOW_OK) {
      planes[kind] = &frames[kind].planes[0];
      ok = gst_surface_frame_open (
          &frames[kind], *buffer, &pad->output.info, 0, GST_MAP_WRITE, error);
    }
  }

  ok = ok && fill_planes (self, &in, planes, error);

  FOR_EACH_BRANCH (branches, kind) {
    if (planes[kind]) {
      ok = ok && gst_surface_frame_publish (&frames[kind], error);
      gst_surface_frame_close (&frames[kind]);
    }
    if (ok && branches->buffers[kind]) {
      gst_surface_buffer_copy_metadata (branches->buffers[kind],
          &branches->pads[kind]->output.info, inbuf, &self->input.info);
      gst_plane_mark_add (branches->buffers[kind], origin, kind);
    }
  }
  return ok;
}

static gboolean
is_released (GstPlaneSplit *self, GstPlaneSplitPad *pad)
{
  gboolean released;

  GST_OBJECT_LOCK (self);
  released = self->pads[pad->kind] != pad;
  GST_OBJECT_UNLOCK (self);

  return released;
}

/* Frames go on while any branch takes them, so that one can be flushed alone.
 */
static GstFlowReturn
push_planes (GstPlaneSplit *self, Branches *branches)
{
  GstFlowReturn combined = GST_FLOW_NOT_LINKED;
  gboolean any = FALSE, taken = FALSE;

  FOR_EACH_BRANCH (branches, kind) {
    GstPad *pad = GST_PAD (branches->pads[kind]);
    GstFlowReturn ret = GST_FLOW_NOT_LINKED;

    if (branches->buffers[kind])
      ret = gst_pad_push (pad, g_steal_pointer (&branches->buffers[kind]));
    else if (branches->is_linked[kind])
      ret = GST_FLOW_FLUSHING;

    /* A pad that was released meanwhile cannot stop the others. */
    if (ret != GST_FLOW_OK && is_released (self, branches->pads[kind]))
      continue;

    if (ret == GST_FLOW_NOT_NEGOTIATED)
      GST_ELEMENT_ERROR (self, CORE, NEGOTIATION,
          ("What follows %s does not take that plane of %dx%d %s",
              GST_PAD_NAME (pad), self->input.info.width,
              self->input.info.height, GST_VIDEO_INFO_NAME (&self->input.info)),
          (NULL));
    if (ret < GST_FLOW_EOS)
      return ret;
    if (ret != GST_FLOW_NOT_LINKED && combined != GST_FLOW_FLUSHING)
      combined = ret;
    taken |= ret >= GST_FLOW_OK;
    any = TRUE;
  }
  return taken || !any ? GST_FLOW_OK : combined;
}

static GstFlowReturn
gst_plane_split_chain (GstPad *sinkpad, GstObject *parent, GstBuffer *inbuf)
{
  GstPlaneSplit *self = GST_PLANE_SPLIT (parent);
  g_autoptr (GstSurfaceDevice) device = gst_surface_buffer_find_device (inbuf);
  g_auto (Branches) branches = get_branches (self);
  g_autoptr (GError) error = NULL;
  gboolean ok;

  if (!self->input.info.finfo) {
    gst_buffer_unref (inbuf);
    return GST_FLOW_NOT_NEGOTIATED;
  }

  if (gst_surface_binding_follow (&self->binding, device)) {
    FOR_EACH_BRANCH (&branches, kind) {
      gst_pad_mark_reconfigure (GST_PAD (branches.pads[kind]));
    }
  }

  ok = split (self, inbuf, &branches, &error);
  gst_buffer_unref (inbuf);
  if (!ok) {
    GST_SURFACE_POST_ERROR (self, error);
    return GST_FLOW_ERROR;
  }

  return push_planes (self, &branches);
}

static void
set_flushing (GstPlaneSplit *self, gboolean flushing)
{
  g_auto (Branches) branches = get_branches (self);

  FOR_EACH_BRANCH (&branches, kind) {
    gst_surface_output_set_flushing (&branches.pads[kind]->output, flushing);
  }
}

static gboolean
gst_plane_split_sink_event (GstPad *sinkpad, GstObject *parent, GstEvent *event)
{
  GstPlaneSplit *self = GST_PLANE_SPLIT (parent);
  g_auto (Branches) branches = get_branches (self);
  g_autoptr (GstEvent) owned = event;
  gboolean any = FALSE, taken = FALSE;
  GstCaps *caps;

  switch (GST_EVENT_TYPE (owned)) {
    case GST_EVENT_CAPS:
      gst_event_parse_caps (event, &caps);
      if (!gst_surface_input_set_caps (&self->input, caps))
        return FALSE;
      break;
    case GST_EVENT_STREAM_START:
      self->group_id = gst_util_group_id_next ();
      break;
    case GST_EVENT_FLUSH_START:
    case GST_EVENT_FLUSH_STOP:
      set_flushing (self, GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_START);
      break;
    default:
      break;
  }

  FOR_EACH_BRANCH (&branches, kind) {
    if (GST_EVENT_IS_SERIALIZED (event) &&
        GST_EVENT_TYPE (event) != GST_EVENT_FLUSH_STOP)
      prime (self, branches.pads[kind]);
    taken |= push_event (self, branches.pads[kind], event);
    any = TRUE;
  }
  return taken || !any;
}

static gboolean
gst_plane_split_sink_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstPlaneSplit *self = GST_PLANE_SPLIT (parent);
  g_auto (Branches) branches = get_branches (self);
  guint held = 0;

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    return gst_plane_split_query_caps (pad, (GstPad **) branches.pads, query);
  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return gst_surface_binding_query (&self->binding, query) ||
        gst_pad_query_default (pad, parent, query);

  /* Views keep upstream's buffers for as long as downstream keeps them. */
  FOR_EACH_BRANCH (&branches, kind) {
    if (gst_pad_has_current_caps (pad) &&
        negotiate (self, branches.pads[kind], NULL))
      held = MAX (held, branches.pads[kind]->output.peer_min_buffers);
  }
  return gst_surface_input_propose (
      &self->input, &self->binding, held, NULL, query);
}

static gboolean
gst_plane_split_src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstPlaneSplit *self = GST_PLANE_SPLIT (parent);

  return gst_plane_mark_answer (
             query, self->number, GST_PLANE_SPLIT_PAD (pad)->kind) ||
      gst_surface_binding_query (&self->binding, query) ||
      gst_pad_query_default (pad, parent, query);
}

static gboolean
gst_plane_split_src_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstPlaneSplit *self = GST_PLANE_SPLIT (parent);
  guint32 seqnum = gst_event_get_seqnum (event);
  gboolean is_seek = GST_EVENT_TYPE (event) == GST_EVENT_SEEK, repeated;

  /* One seek arrives through every branch. */
  GST_OBJECT_LOCK (self);
  repeated = is_seek && self->seek_seqnum == seqnum;
  GST_OBJECT_UNLOCK (self);
  if (repeated) {
    gst_event_unref (event);
    return TRUE;
  }

  if (!gst_pad_push_event (self->sinkpad, event))
    return FALSE;

  GST_OBJECT_LOCK (self);
  self->seek_seqnum = is_seek ? seqnum : self->seek_seqnum;
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

static GstPad *
gst_plane_split_request_new_pad (GstElement *element, GstPadTemplate *templ,
    const gchar *name, const GstCaps *caps)
{
  GstPlaneSplit *self = GST_PLANE_SPLIT (element);
  GstPlaneKind kind = gst_plane_kind_from_template (templ);
  g_autoptr (GstPad) pad = gst_object_ref_sink (gst_pad_new_from_template (
      templ, GST_PAD_TEMPLATE_NAME_TEMPLATE (templ)));
  g_autoptr (GstPad) existing = gst_element_get_static_pad (
      element, GST_PAD_NAME (pad));

  if (existing) {
    GST_WARNING_OBJECT (self, "%s is taken; use a tee", GST_PAD_NAME (pad));
    return NULL;
  }

  GST_PLANE_SPLIT_PAD (pad)->kind = kind;
  gst_pad_use_fixed_caps (pad);
  gst_pad_set_query_function (pad, gst_plane_split_src_query);
  gst_pad_set_event_function (pad, gst_plane_split_src_event);
  if (!gst_element_add_pad (element, pad))
    return NULL;

  set_pad (self, kind, GST_PLANE_SPLIT_PAD (pad));
  return pad;
}

static void
gst_plane_split_release_pad (GstElement *element, GstPad *pad)
{
  set_pad (GST_PLANE_SPLIT (element), GST_PLANE_SPLIT_PAD (pad)->kind, NULL);
  gst_surface_output_set_flushing (&GST_PLANE_SPLIT_PAD (pad)->output, TRUE);
  gst_pad_set_active (pad, FALSE);
  gst_element_remove_pad (element, pad);
}

static GstStateChangeReturn
gst_plane_split_change_state (GstElement *element, GstStateChange transition)
{
  GstPlaneSplit *self = GST_PLANE_SPLIT (element);
  GstStateChangeReturn ret;

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    set_flushing (self, TRUE);

  ret = gst_surface_binding_change_state (&self->binding,
      GST_ELEMENT_CLASS (parent_class)->change_state, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
    g_auto (Branches) branches = get_branches (self);

    gst_surface_input_clear (&self->input);
    self->input.info.finfo = NULL;
    FOR_EACH_BRANCH (&branches, kind) {
      gst_surface_output_clear (&branches.pads[kind]->output);
    }
    GST_OBJECT_LOCK (self);
    self->seek_seqnum = GST_SEQNUM_INVALID;
    GST_OBJECT_UNLOCK (self);
  }
  return ret;
}

static void
gst_plane_split_finalize (GObject *object)
{
  g_atomic_rc_box_release_full (GST_PLANE_SPLIT (object)->pads, clear_pads);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

GST_SURFACE_BINDING_DEFINE_PROPERTIES (GstPlaneSplit, gst_plane_split)

static void
gst_plane_split_class_init (GstPlaneSplitClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (
      gst_plane_split_debug, "planesplit", 0, "Plane splitter");

  object_class->finalize = gst_plane_split_finalize;
  object_class->set_property = gst_plane_split_set_property;
  object_class->get_property = gst_plane_split_get_property;
  gst_surface_binding_install_properties (object_class, TRUE);

  gst_element_class_set_static_metadata (element_class, "Plane splitter",
      "Filter/Converter/Video",
      "Takes YUV frames apart into one grey stream for each plane",
      GST_SURFACE_AUTHOR);
  gst_planes_add_pad_templates (
      element_class, GST_PAD_SRC, GST_TYPE_PLANE_SPLIT_PAD, GST_TYPE_PAD);

  element_class->request_new_pad = gst_plane_split_request_new_pad;
  element_class->release_pad = gst_plane_split_release_pad;
  element_class->change_state = gst_plane_split_change_state;
}

static void
gst_plane_split_init (GstPlaneSplit *self)
{
  gst_surface_binding_init (&self->binding, GST_ELEMENT (self));
  self->binding.cheap = TRUE;
  self->number = gst_plane_mark_next_number ();
  self->pads = g_atomic_rc_box_alloc0 (PADS_SIZE);

  self->sinkpad = gst_pad_new_from_template (
      gst_element_get_pad_template (GST_ELEMENT (self), "sink"), "sink");
  gst_pad_set_chain_function (self->sinkpad, gst_plane_split_chain);
  gst_pad_set_event_function (self->sinkpad, gst_plane_split_sink_event);
  gst_pad_set_query_function (self->sinkpad, gst_plane_split_sink_query);
  GST_PAD_SET_ACCEPT_TEMPLATE (self->sinkpad);
  gst_element_add_pad (GST_ELEMENT (self), self->sinkpad);
}
