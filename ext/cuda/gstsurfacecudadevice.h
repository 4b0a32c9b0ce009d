/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The CUDA backend, for code whose job is to talk to CUDA. */

#pragma once

#include <gst/surface/memory/gstsurfacework.h>

#include "gstsurfacecudaloader.h"

G_BEGIN_DECLS

#define GST_TYPE_SURFACE_CUDA_DEVICE (gst_surface_cuda_device_get_type ())
G_DECLARE_FINAL_TYPE (GstSurfaceCudaDevice, gst_surface_cuda_device, GST,
    SURFACE_CUDA_DEVICE, GstSurfaceDevice)

GstSurfaceDevice *gst_surface_cuda_device_open (gint index, GError **error);

/* The device for somebody else's @context. It keeps @owner alive, if given;
 * otherwise the context must outlive it. */
GstSurfaceDevice *gst_surface_cuda_device_for_context (
    CUcontext context, GstObject *owner, GError **error);

/* A reference to the owner of the device's context, or NULL. */
GstObject *gst_surface_cuda_device_get_owner (GstSurfaceDevice *device);

/* Whether the device holds the GPU's primary context. */
gboolean gst_surface_cuda_device_is_primary (GstSurfaceDevice *device);

CUcontext gst_surface_cuda_device_get_context (GstSurfaceDevice *device);

/* Makes the device's context current until the end of the scope:
 *   g_auto (GstSurfaceCudaScope) scope = gst_surface_cuda_enter (device); */
typedef gboolean GstSurfaceCudaScope;
GstSurfaceCudaScope gst_surface_cuda_enter (GstSurfaceDevice *device);
void gst_surface_cuda_leave (GstSurfaceCudaScope scope);
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (
    GstSurfaceCudaScope, gst_surface_cuda_leave, FALSE)

static inline CUdeviceptr
gst_surface_cuda_pointer (const GstSurfaceAddress *address)
{
  return (CUdeviceptr) (guintptr) address->base + address->offset;
}

/* Like gst_surface_work_begin() and _end(), for work on a @stream that is not
 * one of the device's. End sets @fence to that work, if it is given. */
gboolean gst_surface_cuda_stream_begin (GstSurfaceDevice *device,
    CUstream stream, GstSurfaceUse *uses, guint n_uses,
    GstSurfaceAddress *addresses, GError **error);
gboolean gst_surface_cuda_stream_end (GstSurfaceDevice *device, CUstream stream,
    const GstSurfaceUse *uses, guint n_uses, GstSurfaceFence *fence,
    GError **error);

/* A surface for params->device_planes, whose pixels are complete after what is
 * on @stream now, or after @event; both may be NULL. On failure params->release
 * has been or will be called. */
GstSurface *gst_surface_cuda_wrap (const GstSurfaceParams *params,
    CUstream stream, CUevent event, GError **error);

G_END_DECLS
