/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The CPU backend: ops run in host memory, on the calling thread and some
 * workers. */

#include "gstsurfacecpudevice.h"
#include "gstsurfaceworkers.h"

#define GST_TYPE_SURFACE_CPU_DEVICE (gst_surface_cpu_device_get_type ())
G_DECLARE_FINAL_TYPE (GstSurfaceCpuDevice, gst_surface_cpu_device, GST,
    SURFACE_CPU_DEVICE, GstSurfaceDevice)

struct _GstSurfaceCpuDevice
{
  GstSurfaceDevice parent;
};

G_DEFINE_TYPE (
    GstSurfaceCpuDevice, gst_surface_cpu_device, GST_TYPE_SURFACE_DEVICE);

static gboolean
gst_surface_cpu_device_launch (GstSurfaceDevice *device, gpointer queue,
    const SurfaceOp *op, gpointer function, const GstSurfaceCall *const *calls,
    guint n_calls, GError **error)
{
  const GstSurfaceCall *call = calls[0];
  SurfacePlane planes[SURFACE_MAX_PLANES];

  for (guint i = 0; i < op->n_planes; i++)
    planes[i] = (SurfacePlane){ call->planes[i].base, call->planes[i].pitch };
  gst_surface_cpu_run (op->cpu,
      (SurfaceSlice){ planes, call->params, call->width, call->height,
          .end = surface_op_count_rows (op, call->height) },
      call->n_threads);
  return TRUE;
}

static void
gst_surface_cpu_device_class_init (GstSurfaceCpuDeviceClass *klass)
{
  klass->parent_class.launch = gst_surface_cpu_device_launch;
}

static void
gst_surface_cpu_device_init (GstSurfaceCpuDevice *self)
{
  self->parent.backend = GST_SURFACE_BACKEND_CPU;
  self->parent.description = g_strdup_printf ("the CPU (%s, up to %u threads)",
      surface_simd_level_name (gst_surface_cpu_get_simd_level ()),
      gst_surface_cpu_choose_threads (G_MAXSIZE));
  self->parent.pitch_align = 64;
}

static GstSurfaceDevice *
create_device (gpointer key, GError **error)
{
  return g_object_new (GST_TYPE_SURFACE_CPU_DEVICE, NULL);
}

GstSurfaceDevice *
gst_surface_cpu_device_open (gint index, GError **error)
{
  if (index > 0) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
        "There is no cpu device with device-id %d; the only one is 0", index);
    return NULL;
  }
  return gst_surface_device_lookup (
      GST_TYPE_SURFACE_CPU_DEVICE, NULL, create_device, error);
}
