/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The GstMemory of a surface. Mapping it gives the host copy. */

#pragma once

#include "gstsurface.h"

G_BEGIN_DECLS

#define GST_SURFACE_MEMORY_TYPE_NAME "SurfaceMemory"

/* Memory for all of @surface. A failed map is posted as an error from @owner,
 * if given, as many elements ignore one. When the memory is freed the surface
 * is pushed to @spares, if given. */
GstMemory *gst_surface_memory_new (
    GstSurface *surface, GstElement *owner, GAsyncQueue *spares);

/* Read-only memory for @size bytes from @offset in the host copy, which keeps
 * @parent alive. Unlike a shared memory it lets @parent's pool recycle. */
GstMemory *gst_surface_memory_new_view (GstSurface *surface, gsize offset,
    gsize size, GstBuffer *parent, GstElement *owner);

/* The surface behind @memory, or NULL if it is another kind. @offset, if given,
 * receives where the memory's first byte lies in the host copy. */
GstSurface *gst_surface_memory_peek (GstMemory *memory, gsize *offset);

/* A buffer with all of @surface and a video meta. */
GstBuffer *gst_surface_buffer_new (GstSurface *surface, GstElement *owner);

G_END_DECLS
