/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The library's log, and its totals. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* The debug category "surface". */
GstDebugCategory *gst_surface_debug_category (void);

/* Totals for the process, with which tests and benchmarks see what moved. */
typedef struct
{
  gsize allocations; /* of host and device copies */
  gsize live_bytes;
  gsize uploaded_bytes, downloaded_bytes, filled_bytes;
  gsize batches, batched_launches; /* what batchers launched, and took in */
} GstSurfaceCounters;

void gst_surface_get_counters (GstSurfaceCounters *counters);

extern GstSurfaceCounters gst_surface_counters;
#define GST_SURFACE_COUNT(counter, amount) \
  g_atomic_pointer_add (&gst_surface_counters.counter, (gssize) (amount))

G_END_DECLS
