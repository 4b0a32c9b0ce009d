/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfacedebug.h"

GstSurfaceCounters gst_surface_counters;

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

void
gst_surface_get_counters (GstSurfaceCounters *counters)
{
#define READ(name) \
  .name = (gsize) g_atomic_pointer_get (&gst_surface_counters.name)
  *counters = (GstSurfaceCounters){
    READ (allocations),
    READ (live_bytes),
    READ (uploaded_bytes),
    READ (downloaded_bytes),
    READ (filled_bytes),
    READ (batches),
    READ (batched_launches),
  };
#undef READ
}
