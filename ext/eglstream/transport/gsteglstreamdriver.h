/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* EGL and CUDA's EGL functions, loaded at run time. */

#pragma once

#include <ext/cuda/gstsurfacecudadevice.h>

#define EGL_NO_X11
#include <cudaEGL.h>
#include <cudaEGLTypedefs.h>

#include <ext/eglstream/wire/gsteglstream.h>

G_BEGIN_DECLS

/* clang-format off */
#define GST_EGL_STREAM_EGL_FUNCTIONS(F) \
  F (GetError, GETERROR) \
  F (Initialize, INITIALIZE) \
  F (QueryString, QUERYSTRING) \
  F (QueryDevicesEXT, QUERYDEVICESEXT) \
  F (QueryDeviceAttribEXT, QUERYDEVICEATTRIBEXT) \
  F (GetPlatformDisplayEXT, GETPLATFORMDISPLAYEXT) \
  F (CreateStreamKHR, CREATESTREAMKHR) \
  F (DestroyStreamKHR, DESTROYSTREAMKHR) \
  F (QueryStreamKHR, QUERYSTREAMKHR) \
  F (QueryStreamu64KHR, QUERYSTREAMU64KHR) \
  F (GetStreamFileDescriptorKHR, GETSTREAMFILEDESCRIPTORKHR) \
  F (CreateStreamFromFileDescriptorKHR, CREATESTREAMFROMFILEDESCRIPTORKHR)

#define GST_EGL_STREAM_CUDA_FUNCTIONS(F) \
  F (DeviceGetUuid, 9020) \
  F (EGLStreamConsumerConnect, 7000) \
  F (EGLStreamConsumerDisconnect, 7000) \
  F (EGLStreamConsumerAcquireFrame, 7000) \
  F (EGLStreamConsumerReleaseFrame, 7000) \
  F (EGLStreamProducerConnect, 7000) \
  F (EGLStreamProducerDisconnect, 7000) \
  F (EGLStreamProducerPresentFrame, 7000) \
  F (EGLStreamProducerReturnFrame, 7000) \
  F (GraphicsResourceGetMappedEglFrame, 7000)
/* clang-format on */

#define GST_EGL_STREAM_EGL_MEMBER(name, upper) PFNEGL##upper##PROC name;

/* Valid once gst_egl_stream_driver_load() has succeeded. */
typedef struct
{
  GST_EGL_STREAM_EGL_FUNCTIONS (GST_EGL_STREAM_EGL_MEMBER)
  GST_EGL_STREAM_CUDA_FUNCTIONS (GST_SURFACE_CUDA_MEMBER)
} GstEglStreamDriver;

extern GstEglStreamDriver gst_egl_stream_driver;

gboolean gst_egl_stream_driver_load (GError **error);

/* A headless display on the GPU of a CUDA @device, which lasts for ever. */
EGLDisplay gst_egl_stream_driver_get_display (
    GstSurfaceDevice *device, GError **error);

gboolean gst_egl_stream_driver_get_uuid (
    GstSurfaceDevice *device, guint64 uuid[2], GError **error);

/* The value of a stream's @attribute, or @fallback if EGL gives none. */
EGLint gst_egl_stream_driver_query (EGLDisplay display, EGLStreamKHR stream,
    EGLenum attribute, EGLint fallback);

/* Sets an error that reads "EGL could not @action", and returns FALSE. */
gboolean gst_egl_stream_driver_fail (const gchar *action, GError **error);

G_END_DECLS
