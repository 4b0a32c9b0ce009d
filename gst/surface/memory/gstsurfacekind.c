/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfacekind.h"

/* The branches of a tee may meet a memory at the same time. */
G_LOCK_DEFINE_STATIC (imports);

const GstSurfaceKind *
gst_surface_kind_from_caps (const GstCaps *caps, guint index)
{
  const GstCapsFeatures *features = index < gst_caps_get_size (caps) ?
      gst_caps_get_features (caps, index) :
      NULL;

  for (guint i = 0; features && gst_surface_kinds[i]; i++) {
    if (!gst_caps_features_is_any (features) &&
        gst_caps_features_contains (features, gst_surface_kinds[i]->feature))
      return gst_surface_kinds[i];
  }
  return NULL;
}

static void
import_free (gpointer data)
{
  g_autofree GstSurfaceImport *import = data;

  if (import->free_data)
    import->free_data (import->data);
  gst_object_unref (import->device);
}

static const GstSurfaceImport *
import_once (const GstSurfaceKind *kind, GstMemory *memory)
{
  GQuark quark = g_quark_from_static_string ("gst-surface-import");
  GstSurfaceImport new = { kind }, *import;

  G_LOCK (imports);
  import = gst_mini_object_get_qdata (GST_MINI_OBJECT (memory), quark);
  if (!import && kind->import (memory, &new)) {
    import = g_memdup2 (&new, sizeof new);
    gst_mini_object_set_qdata (
        GST_MINI_OBJECT (memory), quark, import, import_free);
  }
  G_UNLOCK (imports);

  return import;
}

const GstSurfaceImport *
gst_surface_kind_import (GstBuffer *buffer)
{
  GstMemory *memory = gst_buffer_n_memory (buffer) == 1 ?
      gst_buffer_peek_memory (buffer, 0) :
      NULL;

  for (guint i = 0; memory && gst_surface_kinds[i]; i++) {
    const GstSurfaceKind *kind = gst_surface_kinds[i];

    if (kind->has_memory (memory) && kind->load ())
      return import_once (kind, memory);
  }
  return NULL;
}
