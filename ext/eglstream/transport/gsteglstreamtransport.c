/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "gsteglstreamtransport.h"

#include <sys/mman.h>
#include <unistd.h>

static void
storage_free (gpointer data)
{
  g_autofree GstEglStreamStorage *storage = data;

  if (storage->data) {
    munmap (storage->data, storage->size);
    close (storage->fd);
  }
}

GstSurface *
gst_egl_stream_storage_wrap (const GstEglStreamStorage *storage,
    GstSurfaceDevice *device, const GstSurfaceLayout *layout)
{
  return gst_surface_new (&(GstSurfaceParams){
      .device = device,
      .layout = layout,
      .host = storage->data,
      .release = storage_free,
      .release_data = g_memdup2 (storage, sizeof *storage),
  });
}

GstEglStreamStorage *
gst_egl_stream_storage_peek (GstSurface *surface)
{
  return gst_surface_get_release_data (surface, storage_free);
}

const GstEglStreamTransportOps *
gst_egl_stream_transport_get_ops (GstEglStreamTransport transport)
{
#ifdef HAVE_EGLSTREAM_DRIVER
  if (transport == GST_EGL_STREAM_TRANSPORT_EGLSTREAM)
    return &gst_egl_stream_cuda_ops;
#endif
  return &gst_egl_stream_shm_ops;
}
