/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Surfaces and other people's streams. */

#include "gstsurfacecudadevice.h"

static GstSurfaceQueue *
borrow_queue (GstSurfaceDevice *device, CUstream stream)
{
  return gst_surface_device_borrow_queue (
      device, stream ? stream : CU_STREAM_LEGACY);
}

gboolean
gst_surface_cuda_stream_begin (GstSurfaceDevice *device, CUstream stream,
    GstSurfaceUse *uses, guint n_uses, GstSurfaceAddress *addresses,
    GError **error)
{
  GstSurfaceQueue *queue = borrow_queue (device, stream);
  gboolean ok = gst_surface_work_begin (queue, uses, n_uses, addresses, error);

  gst_surface_device_return_queue (queue, NULL, NULL);
  return ok;
}

gboolean
gst_surface_cuda_stream_end (GstSurfaceDevice *device, CUstream stream,
    const GstSurfaceUse *uses, guint n_uses, GstSurfaceFence *fence,
    GError **error)
{
  GstSurfaceFence end;
  gboolean ok = gst_surface_device_return_queue (
      borrow_queue (device, stream), &end, error);

  gst_surface_work_end (uses, n_uses, &end);
  if (fence)
    *fence = end;
  return ok;
}

GstSurface *
gst_surface_cuda_wrap (const GstSurfaceParams *params, CUstream stream,
    CUevent event, GError **error)
{
  GstSurfaceDevice *device = params->device;
  GstSurfaceDeviceClass *klass = GST_SURFACE_DEVICE_GET_CLASS (device);
  g_autoptr (GstSurface) surface = gst_surface_new (params);
  GstSurfaceFence fence = { NULL };
  GstSurfaceQueue *queue;
  gboolean ok;

  if (!stream && (!event || klass->event_is_done (device, event)))
    return g_steal_pointer (&surface);

  /* The event may be reused, so a stream of ours takes its place. */
  queue = gst_surface_device_borrow_queue (device, stream);
  ok = stream ||
      (gst_surface_queue_get_handle (queue, error) &&
          klass->enqueue_wait (device,
              gst_surface_queue_get_handle (queue, NULL), event, error));
  ok = gst_surface_device_return_queue (
           queue, ok ? &fence : NULL, ok ? error : NULL) &&
      ok;
  gst_surface_add_fence (surface, GST_SURFACE_ACCESS_WRITE, &fence);
  return ok ? g_steal_pointer (&surface) : NULL;
}
