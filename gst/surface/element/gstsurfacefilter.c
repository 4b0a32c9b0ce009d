/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfacefilter.h"
#include <gst/surface/memory/gstsurfacepool.h>

GST_DEBUG_CATEGORY_STATIC (gst_surface_filter_debug);
#define GST_CAT_DEFAULT gst_surface_filter_debug

#define parent_class gst_surface_filter_parent_class
G_DEFINE_ABSTRACT_TYPE (
    GstSurfaceFilter, gst_surface_filter, GST_TYPE_BASE_TRANSFORM);

#define SUBCLASS(self) ((GstSurfaceFilterClass *) G_OBJECT_GET_CLASS (self))

static GstCaps *
gst_surface_filter_transform_caps (GstBaseTransform *trans,
    GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  g_autoptr (GstCaps) loose = gst_caps_copy (caps);
  g_autoptr (GstCaps) result = NULL;

  for (guint i = 0; i < gst_caps_get_size (loose); i++) {
    GstStructure *s = gst_caps_get_structure (loose, i);

    if (SUBCLASS (trans)->changes_format)
      gst_structure_remove_fields (
          s, "format", "colorimetry", "chroma-site", NULL);
    if (SUBCLASS (trans)->changes_size)
      gst_structure_remove_fields (s, "width", "height", NULL);
  }

  result = gst_surface_caps_for_pad (
      direction == GST_PAD_SINK ? trans->srcpad : trans->sinkpad, loose);
  return filter ?
      gst_caps_intersect_full (filter, result, GST_CAPS_INTERSECT_FIRST) :
      g_steal_pointer (&result);
}

static gboolean
has_same_format (const GstStructure *a, const GstStructure *b)
{
  return g_strcmp0 (gst_structure_get_string (a, "format"),
             gst_structure_get_string (b, "format")) == 0;
}

static gboolean
gst_surface_filter_default_fixate (
    GstSurfaceFilter *self, const GstStructure *input, GstStructure *candidate)
{
  if (!has_same_format (input, candidate))
    return FALSE;

  gst_surface_structure_prefer (candidate, "colorimetry",
      gst_structure_get_string (input, "colorimetry"));
  gst_surface_structure_prefer (candidate, "chroma-site",
      gst_structure_get_string (input, "chroma-site"));
  return TRUE;
}

static GstCaps *
gst_surface_filter_fixate_caps (GstBaseTransform *trans,
    GstPadDirection direction, GstCaps *caps, GstCaps *othercaps)
{
  GstSurfaceFilter *self = GST_SURFACE_FILTER (trans);
  const GstStructure *input = gst_caps_get_structure (caps, 0);
  g_autoptr (GstCaps) ranked = NULL;
  GstStructure *s;
  guint chosen = 0;
  gint size;

  if (direction == GST_PAD_SRC)
    return gst_caps_fixate (othercaps);

  ranked = gst_surface_caps_rank (
      trans->srcpad, othercaps, self->binding.device);
  /* Then only CUDA memory is left, and allocation says why it cannot be. */
  if (gst_caps_is_empty (ranked))
    return gst_caps_fixate (othercaps);
  gst_caps_unref (othercaps);

  for (guint i = 0; i < gst_caps_get_size (ranked); i++) {
    if (SUBCLASS (self)->fixate (
            self, input, gst_caps_get_structure (ranked, i))) {
      chosen = i;
      break;
    }
  }

  s = gst_caps_get_structure (ranked, chosen);
  if (gst_structure_get_int (input, "width", &size))
    gst_structure_fixate_field_nearest_int (s, "width", size);
  if (gst_structure_get_int (input, "height", &size))
    gst_structure_fixate_field_nearest_int (s, "height", size);
  if (gst_structure_has_field (s, "pixel-aspect-ratio"))
    gst_structure_fixate_field_nearest_fraction (s, "pixel-aspect-ratio", 1, 1);
  if (gst_structure_has_field (s, "interlace-mode"))
    gst_structure_fixate_field_string (s, "interlace-mode", "progressive");
  return gst_caps_fixate (gst_caps_copy_nth (ranked, chosen));
}

static gboolean
configure (GstSurfaceFilter *self, GError **error)
{
  self->configured = !SUBCLASS (self)->configure ||
      SUBCLASS (self)->configure (self, error);
  return self->configured;
}

static gboolean
gst_surface_filter_set_caps (
    GstBaseTransform *trans, GstCaps *incaps, GstCaps *outcaps)
{
  GstSurfaceFilter *self = GST_SURFACE_FILTER (trans);
  g_autoptr (GError) error = NULL;

  if (!gst_surface_input_set_caps (&self->input, incaps) ||
      !gst_video_info_from_caps (&self->output.info, outcaps))
    return FALSE;

  if (!configure (self, &error))
    GST_SURFACE_POST_ERROR (self, error);
  return self->configured;
}

static gboolean
gst_surface_filter_propose_allocation (
    GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  GstSurfaceFilter *self = GST_SURFACE_FILTER (trans);

  return gst_surface_input_propose (&self->input, &self->binding, query);
}

static gboolean
gst_surface_filter_decide_allocation (GstBaseTransform *trans, GstQuery *query)
{
  GstSurfaceFilter *self = GST_SURFACE_FILTER (trans);
  g_autoptr (GError) error = NULL;

  if (!gst_surface_output_decide (
          &self->output, &self->binding, query, &error)) {
    GST_SURFACE_POST_ERROR (self, error);
    return FALSE;
  }
  return TRUE;
}

/* This runs before the base class looks whether to renegotiate. */
static void
gst_surface_filter_before_transform (GstBaseTransform *trans, GstBuffer *buffer)
{
  GstSurfaceFilter *self = GST_SURFACE_FILTER (trans);
  g_autoptr (GstSurfaceDevice) device = gst_surface_buffer_find_device (buffer);

  if (trans->segment.format == GST_FORMAT_TIME) {
    GstClockTime time = gst_segment_to_stream_time (
        &trans->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer));

    if (GST_CLOCK_TIME_IS_VALID (time))
      gst_object_sync_values (GST_OBJECT (self), time);
  }

  if (device && self->output.cuda_memory &&
      device->backend != GST_SURFACE_BACKEND_CUDA)
    return;
  if (gst_surface_binding_follow (&self->binding, device)) {
    self->configured = FALSE;
    gst_base_transform_reconfigure_src (trans);
  }
}

static GstFlowReturn
process (GstSurfaceFilter *self, GstBuffer *inbuf, GstBuffer **outbuf,
    GError **error)
{
  GstSurfaceFilterClass *klass = SUBCLASS (self);
  g_auto (GstSurfaceFrame) in = { NULL };
  g_auto (GstSurfaceFrame) out = { NULL };
  GstFlowReturn ret;

  if ((!self->configured && !configure (self, error)) ||
      !gst_surface_input_open (
          &self->input, GST_ELEMENT (self), inbuf, &in, error))
    return GST_FLOW_ERROR;

  if (klass->forward && !klass->forward (self, &in, outbuf, error))
    return GST_FLOW_ERROR;
  if (*outbuf)
    return GST_FLOW_OK;

  ret = gst_surface_output_acquire (&self->output, outbuf);
  if (ret != GST_FLOW_OK)
    return ret;

  if ((klass->forward ||
          gst_surface_input_stage (&self->input, &in, GST_SURFACE_ALL_PLANES,
              self->binding.device, error)) &&
      gst_surface_frame_open (
          &out, *outbuf, &self->output.info, 0, GST_MAP_WRITE, error) &&
      klass->process (self, &in, &out, error) &&
      gst_surface_frame_publish (&out, error))
    return GST_FLOW_OK;
  return GST_FLOW_ERROR;
}

static GstFlowReturn
gst_surface_filter_generate_output (GstBaseTransform *trans, GstBuffer **outbuf)
{
  GstSurfaceFilter *self = GST_SURFACE_FILTER (trans);
  g_autoptr (GstBuffer) inbuf = g_steal_pointer (&trans->queued_buf);
  g_autoptr (GError) error = NULL;
  GstFlowReturn ret;

  *outbuf = NULL;
  if (!inbuf)
    return GST_FLOW_OK;

  ret = process (self, inbuf, outbuf, &error);
  if (error)
    GST_SURFACE_POST_ERROR (self, error);

  if (ret != GST_FLOW_OK)
    gst_clear_buffer (outbuf);
  else if (*outbuf != inbuf)
    gst_surface_buffer_copy_metadata (
        *outbuf, &self->output.info, inbuf, &self->input.info);
  return ret;
}

/* Never called, but without one the base class turns to passthrough. */
static GstFlowReturn
gst_surface_filter_transform (
    GstBaseTransform *trans, GstBuffer *inbuf, GstBuffer *outbuf)
{
  g_return_val_if_reached (GST_FLOW_NOT_SUPPORTED);
}

static gboolean
gst_surface_filter_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstEventType type = GST_EVENT_TYPE (event);

  if (type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP)
    gst_surface_output_set_flushing (
        &GST_SURFACE_FILTER (trans)->output, type == GST_EVENT_FLUSH_START);
  return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (trans, event);
}

static gboolean
gst_surface_filter_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  return gst_surface_binding_query (
             &GST_SURFACE_FILTER (trans)->binding, query) ||
      GST_BASE_TRANSFORM_CLASS (parent_class)->query (trans, direction, query);
}

static GstStateChangeReturn
gst_surface_filter_change_state (GstElement *element, GstStateChange transition)
{
  GstSurfaceFilter *self = GST_SURFACE_FILTER (element);
  GstStateChangeReturn ret;

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    gst_surface_output_set_flushing (&self->output, TRUE);

  ret = gst_surface_binding_change_state (&self->binding,
      GST_ELEMENT_CLASS (parent_class)->change_state, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
    gst_surface_input_clear (&self->input);
    gst_surface_output_clear (&self->output);
    self->configured = FALSE;
  }
  return ret;
}

GST_SURFACE_BINDING_DEFINE_PROPERTIES (GstSurfaceFilter, gst_surface_filter)

static void
gst_surface_filter_class_init (GstSurfaceFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (gst_surface_filter_debug, "surfacefilter", 0,
      "Surface filter base class");

  object_class->set_property = gst_surface_filter_set_property;
  object_class->get_property = gst_surface_filter_get_property;
  gst_surface_binding_install_properties (object_class, TRUE);

  GST_ELEMENT_CLASS (klass)->change_state = gst_surface_filter_change_state;

  trans_class->transform_caps = gst_surface_filter_transform_caps;
  trans_class->fixate_caps = gst_surface_filter_fixate_caps;
  trans_class->set_caps = gst_surface_filter_set_caps;
  trans_class->propose_allocation = gst_surface_filter_propose_allocation;
  trans_class->decide_allocation = gst_surface_filter_decide_allocation;
  trans_class->before_transform = gst_surface_filter_before_transform;
  trans_class->generate_output = gst_surface_filter_generate_output;
  trans_class->transform = gst_surface_filter_transform;
  trans_class->sink_event = gst_surface_filter_sink_event;
  trans_class->query = gst_surface_filter_query;

  klass->fixate = gst_surface_filter_default_fixate;

  gst_type_mark_as_plugin_api (GST_TYPE_SURFACE_FILTER, 0);
  gst_type_mark_as_plugin_api (GST_TYPE_SURFACE_BACKEND, 0);
}

static void
gst_surface_filter_init (GstSurfaceFilter *self)
{
  gst_surface_binding_init (&self->binding, GST_ELEMENT (self));
  gst_base_transform_set_qos_enabled (&self->parent, TRUE);
}
