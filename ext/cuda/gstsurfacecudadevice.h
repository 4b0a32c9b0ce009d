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
CUstream gst_surface_cuda_device_get_stream (
    GstSurfaceDevice *device, GstSurfaceQueue queue);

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

/* Makes later work on @after wait for what is on @before now. */
gboolean gst_surface_cuda_order (
    GstSurfaceDevice *device, CUstream before, CUstream after, GError **error);

/* Like gst_surface_work_begin() and _end(), for work on a @stream that is not
 * one of the device's. */
gboolean gst_surface_cuda_stream_begin (GstSurfaceDevice *device,
    CUstream stream, const GstSurfaceUse *uses, guint n_uses,
    GstSurfaceAddress *addresses, GError **error);
gboolean gst_surface_cuda_stream_end (GstSurfaceDevice *device, CUstream stream,
    const GstSurfaceUse *uses, guint n_uses, GError **error);

/* A surface for params->device_planes, whose pixels are complete when the
 * compute queue has reached what is on it now: first make that queue wait for
 * their producer. On failure params->release has been or will be called. */
GstSurface *gst_surface_cuda_wrap (
    const GstSurfaceParams *params, GError **error);

G_END_DECLS
