/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfaceprogram.h"
#include "gstsurfacetimeline.h"

struct _GstSurfaceProgram
{
  GstSurfaceDevice *device;
  gpointer module;
  GMutex lock;
  GHashTable *functions; /* by name */
};

GstSurfaceProgram *
gst_surface_program_new (
    GstSurfaceDevice *device, const SurfaceCode *code, GError **error)
{
  GstSurfaceDeviceClass *klass = GST_SURFACE_DEVICE_GET_CLASS (device);
  GstSurfaceProgram *self;
  gpointer module;

  g_return_val_if_fail (klass->load_module != NULL, NULL);

  module = klass->load_module (device, code, error);
  if (!module)
    return NULL;

  self = g_new0 (GstSurfaceProgram, 1);
  self->device = device;
  self->module = module;
  g_mutex_init (&self->lock);
  self->functions = g_hash_table_new_full (
      g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

void
gst_surface_program_free (GstSurfaceProgram *self)
{
  GstSurfaceDeviceClass *klass = GST_SURFACE_DEVICE_GET_CLASS (self->device);
  GHashTableIter iter;
  gpointer function;

  gst_surface_timeline_wait_idle (self->device->timeline, NULL);

  g_hash_table_iter_init (&iter, self->functions);
  while (
      klass->free_function && g_hash_table_iter_next (&iter, NULL, &function))
    klass->free_function (self->device, function);
  klass->free_module (self->device, self->module);

  g_hash_table_unref (self->functions);
  g_mutex_clear (&self->lock);
  g_free (self);
}

gpointer
gst_surface_program_get_function (
    GstSurfaceProgram *self, const gchar *name, GError **error)
{
  gpointer function;

  g_mutex_lock (&self->lock);
  function = g_hash_table_lookup (self->functions, name);
  if (!function) {
    function = GST_SURFACE_DEVICE_GET_CLASS (self->device)
                   ->get_function (self->device, self->module, name, error);
    if (function)
      g_hash_table_insert (self->functions, g_strdup (name), function);
  }
  g_mutex_unlock (&self->lock);

  return function;
}
