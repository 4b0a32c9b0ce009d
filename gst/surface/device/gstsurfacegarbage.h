/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Frees things on a thread of its own, for a driver that waits for all of the
 * device's work in each such call. On a busy device that is far slower than
 * streams can drop memory, as each seek does. So what is waiting here is given
 * out again, which also spares the other streams those waits. */

#pragma once

#include "gstsurfacebackend.h"

G_BEGIN_DECLS

typedef struct _GstSurfaceGarbage GstSurfaceGarbage;

typedef void (*GstSurfaceDiscardFunc) (GstSurfaceDevice *device, gpointer data);

GstSurfaceGarbage *gst_surface_garbage_new (GstSurfaceDevice *device);

/* Discards all that is left. @device must still have its lanes. */
void gst_surface_garbage_free (GstSurfaceGarbage *garbage);

/* With a @size of 0, @data is never given out again. */
void gst_surface_garbage_add (GstSurfaceGarbage *garbage,
    GstSurfaceDiscardFunc discard, gpointer data, gsize size);

/* Takes back something that was added with @discard and @size, or else NULL. */
gpointer gst_surface_garbage_take (
    GstSurfaceGarbage *garbage, GstSurfaceDiscardFunc discard, gsize size);

/* Whether anything has yet to be discarded. */
gboolean gst_surface_garbage_is_pending (GstSurfaceGarbage *garbage);

G_END_DECLS
