/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Filling and copying rows of host memory. */

#pragma once

#include "gstsurfacelayout.h"

#include <gst/surface/device/gstsurfacebackend.h>

G_BEGIN_DECLS

void gst_surface_host_fill (
    guint8 *data, gsize pitch, gsize row_bytes, guint rows, guint16 pattern);

/* Zeroes the bytes of a frame at @data that are no pixels. */
void gst_surface_host_clear_padding (
    guint8 *data, const GstSurfaceLayout *layout);

/* Shares a big copy between threads. */
void gst_surface_host_copy (const SurfacePlane *dst, const SurfacePlane *src,
    gsize row_bytes, guint rows);

/* The same into @pinned, from which each band of rows goes on the backend's
 * @queue, to @dst, as soon as it is there. */
gboolean gst_surface_host_copy_and_upload (GstSurfaceDevice *device,
    gpointer queue, const GstSurfaceAddress *dst,
    const GstSurfaceAddress *pinned, const SurfacePlane *src, gsize row_bytes,
    guint rows, GError **error);

G_END_DECLS
