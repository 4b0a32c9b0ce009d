/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The queue that a device's streams share for small launches. Those of one op
 * that are waiting together go to the device as one.
 *
 * A launch that finds nobody launching is made at once by its own thread. One
 * that does is left for that thread to take along, and its caller goes on. So
 * nothing ever waits for a batch to fill. */

#pragma once

#include "gstsurfacequeue.h"

G_BEGIN_DECLS

typedef struct _GstSurfaceBatcher GstSurfaceBatcher;

GstSurfaceBatcher *gst_surface_batcher_new (GstSurfaceDevice *device);
void gst_surface_batcher_free (GstSurfaceBatcher *batcher);

GstSurfaceQueue *gst_surface_batcher_get_queue (GstSurfaceBatcher *batcher);

/* Launches @call after the point @after of that queue, and sets @fence even on
 * failure. If the caller has gone on by the time that it fails, the error goes
 * to *@failure, atomically, unless that has one. The caller keeps @sent for it,
 * and in the end gives its links to g_free(). */
gboolean gst_surface_batcher_launch (GstSurfaceBatcher *batcher,
    const SurfaceOp *op, gpointer function, const GstSurfaceCall *call,
    guint64 after, GQueue *sent, GError **failure, GstSurfaceFence *fence,
    GError **error);

G_END_DECLS
