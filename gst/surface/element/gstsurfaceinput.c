/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfaceinput.h"
#include <gst/surface/device/gstsurfaceerror.h>
#include <gst/surface/memory/gstsurfacememory.h>
#include <gst/surface/memory/gstsurfacepool.h>
#include <gst/surface/device/gstsurfacedebug.h>
#include <gst/surface/memory/gstsurfacework.h>

#define GST_CAT_DEFAULT gst_surface_debug_category ()

gboolean
gst_surface_input_set_caps (GstSurfaceInput *self, GstCaps *caps)
{
  const gchar *packing = gst_structure_get_string (
      gst_caps_get_structure (caps, 0), "packing");
  GstVideoInfo info;

  if (!gst_video_info_from_caps (&info, caps))
    return FALSE;

  if (!self->info.finfo || !gst_video_info_is_equal (&info, &self->info))
    gst_surface_input_clear (self);
  self->info = info;
  self->kind = gst_surface_kind_from_caps (caps, 0);
  self->is_packed = packing && !g_str_equal (packing, "none") &&
      GST_VIDEO_INFO_COMP_DEPTH (&info, 0) == 16;
  return TRUE;
}

void
gst_surface_input_clear (GstSurfaceInput *self)
{
  gst_clear_object (&self->staging);
  self->warned = FALSE;
}

gboolean
gst_surface_input_propose (GstSurfaceInput *self, GstSurfaceBinding *binding,
    guint held, const GstSurfaceKind *export_as, GstQuery *query)
{
  g_autoptr (GstSurfaceDevice) device = gst_surface_binding_get_device (
      binding);
  const GstSurfacePoolParams params = {
    .device = device,
    .owner = binding->element,
    .pitch_align = export_as ? export_as->export_align : 0,
    .one_pitch = export_as != NULL,
    .unpadded = TRUE,
  };

  /* A source that pads its rows without saying so has its own buffers, which
   * are copied at once. Others stay in use while the device works on them. */
  if (!device || g_atomic_int_get (&self->pitch) > 0)
    return gst_surface_pool_propose (NULL, held, query);
  return gst_surface_pool_propose (&params,
      held +
          (gst_surface_device_is_host (device) ? 0 :
                                                 GST_SURFACE_PIPELINE_DEPTH),
      query);
}

static gboolean
read_kind (GstSurfaceInput *self, GstSurfaceBinding *binding, GstBuffer *buffer,
    GstSurfaceFrame *frame, GError **error)
{
  const gchar *route = NULL;
  GstSurface *surface = NULL;

  if (self->kind->load ())
    surface = self->kind->read (
        buffer, &self->info, binding->device, &route, error);
  else
    g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
        "The input is in %s, which needs %s", self->kind->feature,
        self->kind->needs);

  gst_surface_binding_set_route (binding, GST_PAD_SINK, route);
  return gst_surface_frame_open_imported (frame, buffer, self->kind, surface);
}

gboolean
gst_surface_input_open (GstSurfaceInput *self, GstSurfaceBinding *binding,
    GstBuffer *buffer, GstSurfaceFrame *frame, GError **error)
{
  const GstSurfaceLayout *layout = &frame->layout;
  gsize size = gst_buffer_get_size (buffer);

  if (self->is_packed)
    return GST_SURFACE_FAIL (error, STREAM, FORMAT,
        "The caps say that the pixels are packed; put gray16import before %s",
        GST_OBJECT_NAME (binding->element));
  if (self->kind && self->kind->read)
    return read_kind (self, binding, buffer, frame, error);

  gst_surface_binding_set_route (binding, GST_PAD_SINK, NULL);
  if (!gst_surface_frame_open (
          frame, buffer, &self->info, self->pitch, GST_MAP_READ, error))
    return FALSE;

  if (!self->warned && size >= layout->size + layout->planes[0].pitch) {
    self->warned = TRUE;
    GST_ELEMENT_WARNING (binding->element, STREAM, FORMAT,
        ("The buffer has %zu bytes, but a %ux%u %s frame needs only %zu. If "
         "the picture is sheared its rows are padded: give their pitch with "
         "input-pitch or rawvideoparse",
            size, layout->width, layout->height,
            GST_VIDEO_INFO_NAME (&self->info), layout->size),
        (NULL));
  }
  return TRUE;
}

static gboolean
can_stage (GstSurfaceInput *self, GstSurfaceDevice *device,
    const GstSurfaceLayout *layout)
{
  GstSurfacePool *pool = GST_SURFACE_POOL (self->staging);

  return gst_surface_pool_get_device (pool) == device &&
      layout->size == gst_surface_pool_get_layout (pool)->size &&
      gst_surface_layout_is_equal (layout, gst_surface_pool_get_layout (pool));
}

static gboolean
acquire_staging (GstSurfaceInput *self, GstSurfaceDevice *device,
    GstSurfaceFrame *frame, GError **error)
{
  GstSurfaceLayout layout;

  if (frame->layout.format == GST_VIDEO_FORMAT_UNKNOWN)
    gst_surface_layout_init_bytes (&layout, frame->planes[0].row_bytes,
        frame->planes[0].rows, device->pitch_align);
  else
    gst_surface_layout_init_with_rules (&layout, &self->info,
        &(GstSurfaceLayoutRules){ .pitch_align = device->pitch_align });
  if (self->staging && !can_stage (self, device, &layout))
    gst_clear_object (&self->staging);

  if (!self->staging) {
    GstStructure *config;

    self->staging = gst_surface_pool_new (
        &(GstSurfacePoolParams){ .device = device, .layout = &layout });
    config = gst_buffer_pool_get_config (self->staging);
    gst_buffer_pool_config_set_params (
        config, NULL, 0, GST_SURFACE_PIPELINE_DEPTH, 0);
    if (gst_buffer_pool_set_config (self->staging, config))
      gst_buffer_pool_set_active (self->staging, TRUE);
  }

  if (gst_buffer_pool_acquire_buffer (self->staging, &frame->staged, NULL) !=
      GST_FLOW_OK)
    return GST_SURFACE_FAIL (error, RESOURCE, FAILED,
        "Could not get a surface to upload the frame through");
  return TRUE;
}

gboolean
gst_surface_input_stage (GstSurfaceInput *self, GstSurfaceFrame *frame,
    guint planes, GstSurfaceDevice *device, GError **error)
{
  if (gst_surface_device_is_host (device))
    return TRUE;

  for (guint i = 0; i < frame->layout.n_planes; i++) {
    GstSurfacePlane *plane = &frame->planes[i];
    GstSurfacePlane staged;

    if (!(planes & (1u << i)) ||
        (plane->surface && gst_surface_get_device (plane->surface) == device))
      continue;

    if (!frame->staged && !acquire_staging (self, device, frame, error))
      return FALSE;

    staged = gst_surface_get_plane (
        gst_surface_memory_peek (
            gst_buffer_peek_memory (frame->staged, 0), NULL),
        i);
    staged.rows = plane->rows;
    if (!gst_surface_plane_stage (&staged, plane, error))
      return FALSE;
    *plane = staged;
  }
  return TRUE;
}
