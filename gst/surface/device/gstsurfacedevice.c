/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "gstsurfaceerror.h"
#include "gstsurfaceprivate.h"
#include "gstsurfaceprogram.h"

#define GST_CAT_DEFAULT gst_surface_debug_category ()

/* Enough for a decoder's frames in a queue or two. */
#define MAX_SPARE_BLOCKS 8

struct _GstSurfaceDevicePrivate
{
  GMutex programs_lock;
  GHashTable *programs; /* SurfaceCode -> GstSurfaceProgram */
  GArray *spares; /* GstSurfaceHostBlock, oldest first; object lock */
};

typedef struct
{
  GType type;
  gpointer key;
  GWeakRef device;
} LiveDevice;

G_LOCK_DEFINE_STATIC (live_devices);
static GSList *live_devices;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstSurfaceDevice, gst_surface_device, GST_TYPE_OBJECT);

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

GstDebugCategory *
gst_surface_debug_category (void)
{
  static GstDebugCategory *category;
  static gsize once;

  if (g_once_init_enter (&once)) {
    GST_DEBUG_CATEGORY_INIT (category, "surface", 0, "Surfaces and devices");
    g_once_init_leave (&once, 1);
  }
  return category;
}

/* In dispose, as it all goes through the backend, which finalizes first. */
static void
gst_surface_device_dispose (GObject *object)
{
  GstSurfaceDevice *self = (GstSurfaceDevice *) object;
  GArray *spares = self->priv->spares;

  g_hash_table_remove_all (self->priv->programs);
  for (guint i = 0; i < spares->len; i++)
    gst_surface_host_block_free (
        &g_array_index (spares, GstSurfaceHostBlock, i), self);
  g_array_set_size (spares, 0);
  g_clear_pointer (&self->timeline, gst_surface_timeline_free);

  G_OBJECT_CLASS (gst_surface_device_parent_class)->dispose (object);
}

static void
gst_surface_device_finalize (GObject *object)
{
  GstSurfaceDevice *self = (GstSurfaceDevice *) object;

  g_hash_table_unref (self->priv->programs);
  g_mutex_clear (&self->priv->programs_lock);
  g_array_unref (self->priv->spares);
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
  self->priv = gst_surface_device_get_instance_private (self);
  g_mutex_init (&self->priv->programs_lock);
  self->priv->programs = g_hash_table_new_full (
      NULL, NULL, NULL, (GDestroyNotify) gst_surface_program_free);
  self->priv->spares = g_array_new (FALSE, FALSE, sizeof (GstSurfaceHostBlock));
  self->timeline = gst_surface_timeline_new (self);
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

gboolean
gst_surface_device_check_compiler (GstSurfaceDevice *device, GError **error)
{
  GstSurfaceDeviceClass *klass = GST_SURFACE_DEVICE_GET_CLASS (device);

  if (!klass->load_module)
    return GST_SURFACE_FAIL (error, RESOURCE, NOT_FOUND,
        "The %s backend cannot compile kernels; use cuda or opencl "
        "(pocl-opencl-icd runs OpenCL on the CPU)",
        gst_surface_backend_get_name (device->backend));
  return !klass->check_compiler || klass->check_compiler (device, error);
}

GstSurfaceProgram *
gst_surface_device_get_program (
    GstSurfaceDevice *device, const SurfaceCode *code, GError **error)
{
  GstSurfaceDevicePrivate *priv = device->priv;
  GstSurfaceProgram *program;

  g_mutex_lock (&priv->programs_lock);
  program = g_hash_table_lookup (priv->programs, code);
  if (!program) {
    program = gst_surface_program_new (device, code, error);
    if (program)
      g_hash_table_insert (priv->programs, (gpointer) code, program);
  }
  g_mutex_unlock (&priv->programs_lock);

  return program;
}

gboolean
gst_surface_device_take_spare (
    GstSurfaceDevice *device, gsize size, GstSurfaceHostBlock *block)
{
  GArray *spares = device->priv->spares;
  gboolean found = FALSE;

  GST_OBJECT_LOCK (device);
  for (guint i = 0; i < spares->len && !found; i++) {
    found = g_array_index (spares, GstSurfaceHostBlock, i).size == size;
    if (found) {
      *block = g_array_index (spares, GstSurfaceHostBlock, i);
      g_array_remove_index (spares, i);
    }
  }
  GST_OBJECT_UNLOCK (device);

  return found;
}

void
gst_surface_device_keep_spare (
    GstSurfaceDevice *device, GstSurfaceHostBlock *block)
{
  GArray *spares = device->priv->spares;
  GstSurfaceHostBlock oldest = { NULL };

  GST_OBJECT_LOCK (device);
  g_array_append_val (spares, *block);
  if (spares->len > MAX_SPARE_BLOCKS) {
    oldest = g_array_index (spares, GstSurfaceHostBlock, 0);
    g_array_remove_index (spares, 0);
  }
  GST_OBJECT_UNLOCK (device);

  gst_surface_host_block_free (&oldest, device);
}
