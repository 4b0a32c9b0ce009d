/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstplanewriter.h"
#include "gstplanemark.h"
#include "gstplanemergecaps.h"

#include <gst/surface/memory/gstsurfacecaps.h>
#include <gst/surface/device/gstsurfaceerror.h>
#include <gst/surface/element/gstsurfacemetadata.h>

static GstCaps *
choose_caps (
    GstPlaneWriter *self, const GstCaps *candidates, GstSurfaceDevice *device)
{
  GstPad *srcpad = self->merge->srcpad;
  g_autoptr (GstCaps) offer = gst_surface_caps_for_pad (srcpad, candidates);
  g_autoptr (GstCaps) allowed = gst_pad_peer_query_caps (srcpad, offer);

  for (guint i = 0; i < gst_caps_get_size (candidates); i++) {
    g_autoptr (GstCaps) one = gst_caps_copy_nth (candidates, i);
    g_autoptr (GstCaps) anywhere = gst_surface_caps_for_pad (srcpad, one);
    g_autoptr (GstCaps) ranked = gst_caps_intersect_full (
        allowed, anywhere, GST_CAPS_INTERSECT_FIRST);

    gst_caps_take (&ranked, gst_surface_caps_rank (srcpad, ranked, device));
    if (!gst_caps_is_empty (ranked))
      return gst_surface_caps_fixate (g_steal_pointer (&ranked));
  }
  return NULL;
}

/* The frames that the pads can make. A branch that is dropping its planes
 * misses a change of size, so it is left out until it brings one again. */
static GstCaps *
find_candidates (const GstPlaneMergePads *pads, GError **error)
{
  GstPlaneMergePad *luma = pads->of[GST_PLANE_Y];
  gboolean is_split = luma->current && gst_plane_is_marked (luma->current);
  GstCaps *planes[GST_PLANE_N_KINDS] = { NULL }, *found;
  gint order;

  if (!luma->caps) {
    g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
        "sink_y got a buffer before any caps");
    return NULL;
  }

  FOR_EACH_PAD_FROM (GST_PLANE_Y, pads, pad) {
    planes[pad->kind] = pad->caps;
    pad->is_left_out = FALSE;
  }
  found = gst_plane_merge_find_caps (planes, is_split, is_split ? NULL : error);
  if (found || !is_split)
    return found;

  FOR_EACH_PAD_FROM (GST_PLANE_U, pads, pad) {
    pad->is_left_out = !pad->current ||
        (gst_plane_mark_compare (pad->current, luma->current, &order) &&
            order != 0);
    if (pad->is_left_out) {
      planes[pad->kind] = NULL;
      gst_clear_buffer (&pad->current);
    }
  }
  return gst_plane_merge_find_caps (planes, is_split, error);
}

gboolean
gst_plane_writer_negotiate (
    GstPlaneWriter *self, const GstPlaneMergePads *pads, GError **error)
{
  g_autoptr (GstCaps) candidates = find_candidates (pads, error);
  g_autoptr (GstCaps) plain = NULL;
  g_autoptr (GstCaps) caps = NULL;

  if (!candidates)
    return FALSE;

  plain = choose_caps (self, candidates, NULL);
  caps = choose_caps (self, candidates, self->binding->device);
  if (!caps) {
    g_autoptr (GstSurfaceDevice) able = gst_surface_binding_find_for_kinds (
        self->binding);

    if (able && gst_surface_binding_follow (self->binding, able))
      caps = choose_caps (self, candidates, able);
  }
  self->needed = caps && !plain ? gst_surface_kind_from_caps (caps, 0) : NULL;

  if (!caps) {
    g_autofree gchar *text = gst_caps_to_string (candidates);

    return GST_SURFACE_FAIL (error, CORE, NEGOTIATION,
        "Downstream takes none of what these planes make: %s", text);
  }

  if (gst_plane_merge_changes_range (candidates, caps))
    GST_ELEMENT_WARNING (self->merge, STREAM, FORMAT,
        ("Downstream's colorimetry has another range than the grey on sink_y, "
         "whose values stay as they are. Put videoconvert after planemerge"),
        ("%" GST_PTR_FORMAT, caps));

  gst_aggregator_set_src_caps (self->merge, caps);
  return gst_surface_output_negotiate (
      &self->output, self->binding, self->merge->srcpad, caps, error);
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
write_frame (GstPlaneWriter *self, const GstPlaneMergePads *pads,
    GstSurfaceFrame *frames, const GstSurfaceFrame *out, GError **error)
{
  const GstVideoFormatInfo *finfo = self->output.info.finfo;
  GstSurfaceDevice *device = self->binding->device;
  gboolean interleaved = gst_planes_is_interleaved (finfo);
  const GstSurfacePlane *in[GST_PLANE_N_KINDS] = { NULL };

  for (GstPlaneKind kind = 0; kind < GST_PLANE_N_KINDS; kind++) {
    GstPlaneMergePad *pad = pads->of[kind];
    gboolean needs_kernel = kind == GST_PLANE_UV ?
        !interleaved || gst_planes_is_swapped (finfo) :
        kind != GST_PLANE_Y && interleaved;

    if (!pad || !pad->current || !pad->caps)
      continue;
    if (!gst_surface_input_open (
            &pad->input, self->binding, pad->current, &frames[kind], error) ||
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
ensure_negotiated (
    GstPlaneWriter *self, const GstPlaneMergePads *pads, GError **error)
{
  GstBuffer *luma = pads->of[GST_PLANE_Y]->current;
  g_autoptr (GstSurfaceDevice) device =
      luma ? gst_surface_buffer_find_device (luma) : NULL;
  gboolean may_follow = gst_surface_kind_suits (
      self->needed, device ? device->backend : GST_SURFACE_BACKEND_CPU);
  gboolean changed = may_follow &&
      gst_surface_binding_follow (self->binding, device);

  changed |= g_atomic_int_compare_and_exchange (
      &self->renegotiate, TRUE, FALSE);
  FOR_EACH_PAD_FROM (GST_PLANE_U, pads, pad) {
    changed |= pad->is_left_out && pad->current;
  }
  if (!changed || gst_plane_writer_negotiate (self, pads, error))
    return GST_FLOW_OK;

  g_atomic_int_set (&self->renegotiate, TRUE);
  if (!GST_PAD_IS_FLUSHING (self->merge->srcpad))
    return GST_FLOW_NOT_NEGOTIATED;
  g_clear_error (error);
  return GST_FLOW_FLUSHING;
}

GstFlowReturn
gst_plane_writer_write (GstPlaneWriter *self, const GstPlaneMergePads *pads,
    GstBuffer **outbuf, GError **error)
{
  GstPlaneMergePad *luma = pads->of[GST_PLANE_Y];
  GstSurfaceFrame frames[GST_PLANE_N_KINDS] = { { NULL } };
  g_auto (GstSurfaceFrame) out = { NULL };
  GstFlowReturn ret = ensure_negotiated (self, pads, error);
  GST_SURFACE_IN_LANE (gst_surface_binding_get_lane (self->binding));

  if (ret == GST_FLOW_OK)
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
