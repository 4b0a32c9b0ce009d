/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Shared by the library's own files only. */

#pragma once

#include <gst/surface/memory/gstsurface.h>

G_BEGIN_DECLS

/* The debug category "surface". */
GstDebugCategory *gst_surface_debug_category (void);

/* A surface's host copy. */
typedef struct
{
  guint8 *data;
  gsize size;
  gboolean is_pinned;
  GstSurfacePinned pinned;
} GstSurfaceHostBlock;

/* Zeroed memory, pinned if @device can. */
gboolean gst_surface_host_block_alloc (GstSurfaceHostBlock *block,
    GstSurfaceDevice *device, gsize size, GError **error);
void gst_surface_host_block_free (
    GstSurfaceHostBlock *block, GstSurfaceDevice *device);

/* Surfaces around other people's device memory last for one frame, and pinning
 * takes milliseconds, so their device keeps a few of their host blocks. */
gboolean gst_surface_device_take_spare (
    GstSurfaceDevice *device, gsize size, GstSurfaceHostBlock *block);
void gst_surface_device_keep_spare (
    GstSurfaceDevice *device, GstSurfaceHostBlock *block);

void gst_surface_host_fill (
    guint8 *data, gsize pitch, gsize row_bytes, guint rows, guint16 pattern);

/* Zeroes the bytes of a frame at @data that are no pixels. */
void gst_surface_host_clear_padding (
    guint8 *data, const GstSurfaceLayout *layout);

/* Shares a big copy between threads. */
void gst_surface_host_copy (const SurfacePlane *dst, const SurfacePlane *src,
    gsize row_bytes, guint rows);

/* The same into @pinned, from which each band of rows goes on @device's upload
 * queue, to @dst, as soon as it is there. */
gboolean gst_surface_host_copy_and_upload (GstSurfaceDevice *device,
    const GstSurfaceAddress *dst, const GstSurfaceAddress *pinned,
    const SurfacePlane *src, gsize row_bytes, guint rows, GError **error);

/* Runs a kernel's CPU function in slices of rows, on the worker threads. */
void gst_surface_cpu_run (SurfaceCpuFunc func, const SurfacePlane *planes,
    gconstpointer params, guint rows, guint n_threads);

/* How many threads are worth waking to move @bytes. */
guint gst_surface_cpu_choose_threads (gsize bytes);

extern GstSurfaceCounters gst_surface_counters;
#define GST_SURFACE_COUNT(counter, amount) \
  g_atomic_pointer_add (&gst_surface_counters.counter, (gssize) (amount))

G_END_DECLS
