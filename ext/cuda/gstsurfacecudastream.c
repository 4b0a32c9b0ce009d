/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Surfaces and other people's streams. */

#include "gstsurfacecudadevice.h"

gboolean
gst_surface_cuda_stream_begin (GstSurfaceDevice *device, CUstream stream,
    const GstSurfaceUse *uses, guint n_uses, GstSurfaceAddress *addresses,
    GError **error)
{
  return gst_surface_work_begin (device, uses, n_uses, addresses, error) &&
      gst_surface_cuda_order (device,
          gst_surface_cuda_device_get_stream (
              device, GST_SURFACE_QUEUE_COMPUTE),
          stream, error);
}

gboolean
gst_surface_cuda_stream_end (GstSurfaceDevice *device, CUstream stream,
    const GstSurfaceUse *uses, guint n_uses, GError **error)
{
  return gst_surface_cuda_order (device, stream,
             gst_surface_cuda_device_get_stream (
                 device, GST_SURFACE_QUEUE_FOREIGN),
             error) &&
      gst_surface_work_end (
          device, GST_SURFACE_QUEUE_FOREIGN, uses, n_uses, error);
}

GstSurface *
gst_surface_cuda_wrap (const GstSurfaceParams *params, GError **error)
{
  g_autoptr (GstSurface) surface = gst_surface_new (params);
  GstSurfaceFence fence = { { 0 } };

  if (!gst_surface_timeline_submit (
          params->device->timeline, GST_SURFACE_QUEUE_COMPUTE, &fence, error))
    return NULL;

  gst_surface_add_fence (surface, GST_SURFACE_ACCESS_WRITE, &fence);
  return g_steal_pointer (&surface);
}
