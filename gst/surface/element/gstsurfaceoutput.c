/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfaceoutput.h"
#include <gst/surface/device/gstsurfaceerror.h>
#include <gst/surface/memory/gstsurfacememory.h>
#include <gst/surface/memory/gstsurfacepool.h>
#include <gst/surface/device/gstsurfacedebug.h>

#define GST_CAT_DEFAULT gst_surface_debug_category ()

/* Downstream states padding in its pool's configuration, or in the parameters
 * of the video meta. */
static gboolean
find_padding (GstBufferPool *offered, const GstStructure *meta_params,
    GstVideoAlignment *padding)
{
  gboolean found = FALSE;

  gst_video_alignment_reset (padding);
  if (offered) {
    g_autoptr (GstStructure) config = gst_buffer_pool_get_config (offered);

    found = gst_buffer_pool_config_has_option (
                config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT) &&
        gst_buffer_pool_config_get_video_alignment (config, padding);
  }

  if (meta_params) {
    found |= gst_structure_get_uint (
        meta_params, "padding-top", &padding->padding_top);
    found |= gst_structure_get_uint (
        meta_params, "padding-bottom", &padding->padding_bottom);
    found |= gst_structure_get_uint (
        meta_params, "padding-left", &padding->padding_left);
    found |= gst_structure_get_uint (
        meta_params, "padding-right", &padding->padding_right);
    for (guint i = 0; i < GST_VIDEO_MAX_PLANES; i++) {
      gchar name[] = "stride-align0";

      name[sizeof name - 2] = (gchar) ('0' + i);
      found |= gst_structure_get_uint (
          meta_params, name, &padding->stride_align[i]);
    }
  }
  return found;
}

static GstBufferPool *
choose_pool (GstSurfaceOutput *self, GstSurfaceBinding *binding,
    GstSurfaceDevice *device, GstBufferPool *offered)
{
  GstBufferPool *pool;

  /* An active pool is an earlier negotiation's, and cannot be configured. */
  if (offered && gst_buffer_pool_is_active (offered))
    offered = NULL;

  if (self->array.n_planes > 0)
    return gst_surface_pool_new (&(GstSurfacePoolParams){
        .device = device, .owner = binding->element, .layout = &self->array });
  if (self->kind)
    return self->kind->load () ?
        self->kind->get_pool (device, offered, binding->element) :
        NULL;

  /* The CPU can write into any device's pinned memory, which saves a copy. */
  if (offered && GST_IS_SURFACE_POOL (offered) &&
      (gst_surface_device_is_host (device) ||
          gst_surface_pool_get_device (GST_SURFACE_POOL (offered)) == device))
    pool = gst_object_ref (offered);
  else
    pool = gst_surface_pool_new (
        &(GstSurfacePoolParams){ .device = device, .owner = binding->element });

  GST_OBJECT_LOCK (binding->element);
  gst_surface_pool_pad_rows (GST_SURFACE_POOL (pool), binding->pitch_align);
  GST_OBJECT_UNLOCK (binding->element);
  return pool;
}

static void
replace_pool (GstSurfaceOutput *self, GstBufferPool *pool)
{
  GstBufferPool *old;

  g_mutex_lock (&self->lock);
  old = self->pool;
  self->pool = pool ? gst_object_ref (pool) : NULL;
  if (pool && self->flushing)
    gst_buffer_pool_set_flushing (pool, TRUE);
  g_mutex_unlock (&self->lock);

  if (old) {
    gst_buffer_pool_set_active (old, FALSE);
    gst_object_unref (old);
  }
}

gboolean
gst_surface_output_decide (GstSurfaceOutput *self, GstSurfaceBinding *binding,
    GstQuery *query, GError **error)
{
  g_autoptr (GstSurfaceDevice) device = gst_surface_binding_get_device (
      binding);
  g_autoptr (GstBufferPool) offered = NULL;
  g_autoptr (GstBufferPool) pool = NULL;
  const GstStructure *meta_params = NULL;
  guint index, size, min = 0, max = 0;
  GstVideoAlignment padding;
  GstStructure *config;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  if (!device || !caps ||
      !(self->array.n_planes || gst_video_info_from_caps (&self->info, caps)))
    return GST_SURFACE_FAIL (error, CORE, NEGOTIATION,
        "Cannot allocate frames without a device and video caps");

  self->kind = gst_surface_kind_from_caps (caps, 0);
  self->video_meta = gst_query_find_allocation_meta (
      query, GST_VIDEO_META_API_TYPE, &index);
  if (self->video_meta)
    gst_query_parse_nth_allocation_meta (query, index, &meta_params);
  if (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, &offered, NULL, &min, &max);

  /* Ours come on top of those that downstream keeps. */
  self->peer_min_buffers = min;
  min += gst_surface_device_is_host (device) ? 1 : GST_SURFACE_PIPELINE_DEPTH;
  if (max > 0)
    min = MIN (min, max);

  pool = choose_pool (self, binding, device, offered);
  if (!pool)
    return GST_SURFACE_FAIL (error, CORE, NEGOTIATION,
        "Downstream takes only %s, which needs %s", self->kind->feature,
        self->kind->needs);

  config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, caps, self->info.size, min, max);
  if (self->video_meta || self->kind)
    gst_buffer_pool_config_add_option (
        config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (self->kind && self->kind->configure_pool)
    self->kind->configure_pool (pool, config);
  self->padded = self->video_meta && !self->kind &&
      find_padding (offered, meta_params, &padding);
  if (self->padded) {
    gst_buffer_pool_config_add_option (
        config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT);
    gst_buffer_pool_config_set_video_alignment (config, &padding);
  }
  if (!gst_buffer_pool_set_config (pool, config) ||
      !gst_buffer_pool_set_active (pool, TRUE))
    return GST_SURFACE_FAIL (error, RESOURCE, NO_SPACE_LEFT,
        "Could not allocate %u frames of %dx%d %s on %s", min, self->info.width,
        self->info.height, GST_VIDEO_INFO_NAME (&self->info),
        device->description);

  config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_get_params (config, NULL, &size, NULL, NULL);
  gst_structure_free (config);
  GST_DEBUG_OBJECT (binding->element,
      "using %" GST_PTR_FORMAT ", %u to %u buffers of %u bytes", pool, min, max,
      size);

  if (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_set_nth_allocation_pool (query, 0, pool, size, min, max);
  else
    gst_query_add_allocation_pool (query, pool, size, min, max);
  replace_pool (self, pool);
  gst_surface_binding_set_route (binding, GST_PAD_SRC,
      self->kind && self->kind->get_route ? self->kind->get_route (pool) :
                                            NULL);
  return TRUE;
}

gboolean
gst_surface_output_negotiate (GstSurfaceOutput *self,
    GstSurfaceBinding *binding, GstPad *pad, GstCaps *caps, GError **error)
{
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);

  if (!gst_pad_peer_query (pad, query))
    GST_DEBUG_OBJECT (pad, "the peer has no allocation wishes");
  return gst_surface_output_decide (self, binding, query, error);
}

GstFlowReturn
gst_surface_output_acquire (GstSurfaceOutput *self, GstBuffer **buffer)
{
  return self->pool ?
      gst_buffer_pool_acquire_buffer (self->pool, buffer, NULL) :
      GST_FLOW_NOT_NEGOTIATED;
}

gboolean
gst_surface_output_open (GstSurfaceOutput *self, GstBuffer *buffer,
    GstSurfaceFrame *frame, GError **error)
{
  if (self->array.n_planes > 0)
    return gst_surface_frame_open_rows (
        frame, buffer, &self->array.planes[0], "The array", error);
  return gst_surface_frame_open (
      frame, buffer, &self->info, 0, GST_MAP_WRITE, error);
}

void
gst_surface_output_set_flushing (GstSurfaceOutput *self, gboolean flushing)
{
  g_mutex_lock (&self->lock);
  self->flushing = flushing;
  if (self->pool)
    gst_buffer_pool_set_flushing (self->pool, flushing);
  g_mutex_unlock (&self->lock);
}

gboolean
gst_surface_output_accepts (
    const GstSurfaceOutput *self, const GstSurfaceLayout *layout)
{
  GstSurfaceLayout standard;

  if (self->kind || self->padded || layout->scattered)
    return FALSE;
  if (self->video_meta)
    return TRUE;

  gst_surface_layout_init (&standard, &self->info);
  return gst_surface_layout_is_equal (layout, &standard) &&
      layout->size == standard.size && !gst_surface_layout_has_padding (layout);
}

static GstBuffer *
export_frame (GstSurfaceOutput *self, const GstSurfaceFrame *frame)
{
  GstSurface *surface = frame->planes[0].surface;

  if (!self->kind->export || !surface ||
      !gst_surface_layout_is_equal (
          &frame->layout, gst_surface_get_layout (surface)))
    return NULL;
  for (guint i = 1; i < frame->layout.n_planes; i++) {
    if (frame->planes[i].surface != surface)
      return NULL;
  }
  return self->kind->export(surface, frame->buffer, &self->info);
}

GstBuffer *
gst_surface_output_view (GstSurfaceOutput *self, const GstSurfaceFrame *frame,
    guint index, GstElement *owner)
{
  GstSurfaceLayout layout;
  GstMemory *view;
  GstBuffer *buffer;

  gst_surface_layout_init (&layout, &self->info);
  layout.planes[0].pitch = frame->planes[index].pitch;
  view = gst_surface_output_accepts (self, &layout) ?
      gst_surface_frame_view_plane (frame, index, owner) :
      NULL;
  if (!view)
    return NULL;

  buffer = gst_buffer_new ();
  gst_buffer_append_memory (buffer, view);
  gst_surface_layout_add_meta (&layout, buffer);
  return buffer;
}

GstBuffer *
gst_surface_output_share (GstSurfaceOutput *self, const GstSurfaceFrame *frame)
{
  GstBuffer *buffer;

  if (frame->staged)
    return NULL;
  if (frame->layout.format == GST_VIDEO_FORMAT_UNKNOWN)
    return gst_surface_output_view (self, frame, 0, NULL);
  if (self->kind)
    return frame->kind == self->kind ? gst_buffer_ref (frame->buffer) :
                                       export_frame (self, frame);

  if (frame->imported) {
    if (!gst_surface_output_accepts (
            self, gst_surface_get_layout (frame->imported)))
      return NULL;
    buffer = gst_surface_buffer_new (frame->imported, NULL);
    GST_MINI_OBJECT_FLAG_SET (
        gst_buffer_peek_memory (buffer, 0), GST_MEMORY_FLAG_READONLY);
    return buffer;
  }

  /* Without a meta of its own, only the default layout is understood. */
  if (!gst_buffer_get_video_meta (frame->buffer) &&
      frame->layout.size != self->info.size)
    return NULL;
  if (gst_buffer_get_video_crop_meta (frame->buffer) ||
      !gst_surface_output_accepts (self, &frame->layout))
    return NULL;
  return gst_buffer_ref (frame->buffer);
}

void
gst_surface_output_clear (GstSurfaceOutput *self)
{
  replace_pool (self, NULL);
  gst_surface_output_set_flushing (self, FALSE);
}
