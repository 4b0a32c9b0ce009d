/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The backends of this build. */

#include "config.h"

#include <gst/surface/device/gstsurfacecpudevice.h>
#include <gst/surface/device/gstsurfaceerror.h>

#ifdef HAVE_CUDA
#include "cuda/gstsurfacecudadevice.h"
#endif
#include "opencl/gstsurfaceopencldevice.h"

GstSurfaceDevice *
gst_surface_device_open (GstSurfaceBackend backend, gint index, GError **error)
{
  static const struct
  {
    GstSurfaceDevice *(*open) (gint index, GError **error);
    const gchar *to_build;
  } table[] = {
#ifdef HAVE_CUDA
    [GST_SURFACE_BACKEND_CUDA] = { gst_surface_cuda_device_open, NULL },
#else
    [GST_SURFACE_BACKEND_CUDA] = { NULL, "the CUDA toolkit" },
#endif
#ifdef HAVE_OPENCL
    [GST_SURFACE_BACKEND_OPENCL] = { gst_surface_opencl_device_open, NULL },
#else
    [GST_SURFACE_BACKEND_OPENCL] = { NULL,
        "the OpenCL headers (ocl-icd-opencl-dev)" },
#endif
    [GST_SURFACE_BACKEND_CPU] = { gst_surface_cpu_device_open, NULL },
  };

  g_return_val_if_fail (backend != GST_SURFACE_BACKEND_AUTO, NULL);

  if (!table[backend].open) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
        "This build has no %s backend; install %s and build again",
        gst_surface_backend_get_name (backend), table[backend].to_build);
    return NULL;
  }
  return table[backend].open (index, error);
}
