/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Ordering between a device's queues and the host.
 *
 * Work on a queue is numbered, and a fence is just such numbers: making one
 * costs no driver call. A backend event is recorded only when somebody has to
 * wait across queues, and now and then to bound the work in flight. */

#pragma once

#include "gstsurfacebackend.h"

G_BEGIN_DECLS

/* Reached when each queue has finished the work with that number. */
typedef struct
{
  guint64 points[GST_SURFACE_N_QUEUES];
} GstSurfaceFence;

static inline void
gst_surface_fence_merge (GstSurfaceFence *fence, const GstSurfaceFence *other)
{
  for (guint i = 0; i < GST_SURFACE_N_QUEUES; i++)
    fence->points[i] = MAX (fence->points[i], other->points[i]);
}

GstSurfaceTimeline *gst_surface_timeline_new (GstSurfaceDevice *device);
void gst_surface_timeline_free (GstSurfaceTimeline *timeline);

/* Numbers what was just enqueued on @queue and adds it to @fence, even on
 * failure. Blocks while too much is in flight. */
gboolean gst_surface_timeline_submit (GstSurfaceTimeline *timeline,
    GstSurfaceQueue queue, GstSurfaceFence *fence, GError **error);

/* Makes later work on @queue wait for @fence. The host does not wait. */
gboolean gst_surface_timeline_order (GstSurfaceTimeline *timeline,
    GstSurfaceQueue queue, const GstSurfaceFence *fence, GError **error);

gboolean gst_surface_timeline_wait (
    GstSurfaceTimeline *timeline, const GstSurfaceFence *fence, GError **error);

/* Calls @notify once @fence is reached: now if it is, else from another
 * thread. The caller's reference to the device must last until then. */
void gst_surface_timeline_defer (GstSurfaceTimeline *timeline,
    const GstSurfaceFence *fence, GDestroyNotify notify, gpointer data);

/* Waits for all that has been submitted so far. */
gboolean gst_surface_timeline_wait_idle (
    GstSurfaceTimeline *timeline, GError **error);

/* Also waits for the calls that have been deferred so far. */
gboolean gst_surface_timeline_finish (
    GstSurfaceTimeline *timeline, GError **error);

G_END_DECLS
