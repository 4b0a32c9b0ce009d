/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfacedevice.h"
#include "gstsurfacedebug.h"
#include "gstsurfaceerror.h"
#include "gstsurfacehostblock.h"
#include "gstsurfacelane.h"
#include "gstsurfaceprogram.h"

#include "kernels/ops/fill.h"

#define GST_CAT_DEFAULT gst_surface_debug_category ()

typedef struct
{
  GType type;
  gpointer key;
  GWeakRef device;
} LiveDevice;

G_LOCK_DEFINE_STATIC (live_devices);
static GSList *live_devices;

G_DEFINE_ABSTRACT_TYPE (GstSurfaceDevice, gst_surface_device, GST_TYPE_OBJECT);

static const GEnumValue backends[] = {
  { GST_SURFACE_BACKEND_AUTO, "Follow the neighbours, else take the fastest",
      "auto" },
  { GST_SURFACE_BACKEND_CUDA, "NVIDIA CUDA", "cuda" },
  { GST_SURFACE_BACKEND_OPENCL, "OpenCL", "opencl" },
  { GST_SURFACE_BACKEND_CPU, "The CPU, with SIMD and threads", "cpu" },
  { 0, NULL, NULL },
};

GType
gst_surface_backend_get_type (void)
{
  static gsize type;

  if (g_once_init_enter (&type))
    g_once_init_leave (
        &type, g_enum_register_static ("GstSurfaceBackend", backends));
  return type;
}

const gchar *
gst_surface_backend_get_name (GstSurfaceBackend backend)
{
  return backends[backend].value_nick;
}

/* In dispose, as it all goes through the backend, which finalizes first. */
static void
gst_surface_device_dispose (GObject *object)
{
  GstSurfaceDevice *self = (GstSurfaceDevice *) object;

  if (self->lanes)
    gst_surface_lanes_free (self->lanes);
  self->lanes = NULL;
  g_clear_pointer (&self->programs, gst_surface_programs_free);
  gst_surface_host_block_free_spares (self);

  G_OBJECT_CLASS (gst_surface_device_parent_class)->dispose (object);
}

static void
gst_surface_device_finalize (GObject *object)
{
  GstSurfaceDevice *self = (GstSurfaceDevice *) object;

  g_free (self->description);

  G_OBJECT_CLASS (gst_surface_device_parent_class)->finalize (object);
}

static void
gst_surface_device_class_init (GstSurfaceDeviceClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = gst_surface_device_dispose;
  G_OBJECT_CLASS (klass)->finalize = gst_surface_device_finalize;
}

static void
gst_surface_device_init (GstSurfaceDevice *self)
{
  self->programs = gst_surface_programs_new ();
  gst_surface_lanes_init (self);
}

GstSurfaceDevice *
gst_surface_device_lookup (
    GType type, gpointer key, GstSurfaceDeviceCreateFunc create, GError **error)
{
  GstSurfaceDevice *device;
  LiveDevice *entry = NULL;

  G_LOCK (live_devices);
  for (GSList *l = live_devices; l && !entry; l = l->next) {
    LiveDevice *candidate = l->data;

    if (candidate->type == type && candidate->key == key)
      entry = candidate;
  }
  if (!entry) {
    entry = g_new0 (LiveDevice, 1);
    entry->type = type;
    entry->key = key;
    live_devices = g_slist_prepend (live_devices, entry);
  }

  device = g_weak_ref_get (&entry->device);
  if (!device) {
    device = create (key, error);
    if (device) {
      gst_object_ref_sink (device);
      GST_INFO_OBJECT (device, "opened %s", device->description);
      g_weak_ref_set (&entry->device, device);
    }
  }
  G_UNLOCK (live_devices);

  return device;
}

gboolean
gst_surface_device_check_ops (GstSurfaceDevice *device, GError **error)
{
  return gst_surface_device_is_host (device) ||
      gst_surface_device_get_function (device, &surface_op_fill, error);
}

gboolean
gst_surface_device_check_compiler (GstSurfaceDevice *device, GError **error)
{
  static const SurfaceCode code = {
    .cuda_source = "extern \"C\" __global__ void nothing (int a) {}",
    .opencl_source = "__kernel void nothing (int a) {}",
  };
  static const SurfaceOp op = { "nothing", &code, SURFACE_OP_NATIVE_ANY_GROUP };

  if (gst_surface_device_is_host (device))
    return GST_SURFACE_FAIL (error, RESOURCE, NOT_FOUND,
        "The %s backend cannot compile kernels; use cuda or opencl "
        "(pocl-opencl-icd runs OpenCL on the CPU)",
        gst_surface_backend_get_name (device->backend));
  return gst_surface_device_get_function (device, &op, error) != NULL;
}
