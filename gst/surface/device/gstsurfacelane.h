/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A lane is a stream's way through a device: its queues, and its limit on the
 * work in flight. Whatever a stream waits for delays only its own lane.
 *
 * An element enters its lane for each frame, and work that the thread then does
 * on that device goes there. Other work goes to the device's common lane. */

#pragma once

#include "gstsurfacequeue.h"

G_BEGIN_DECLS

typedef struct _GstSurfaceLane GstSurfaceLane;

#define GST_TYPE_SURFACE_LANE (gst_surface_lane_get_type ())
GType gst_surface_lane_get_type (void);

/* Sets device->lanes. */
void gst_surface_lanes_init (GstSurfaceDevice *device);
void gst_surface_lanes_free (GstSurfaceLanes *lanes);

/* An idle lane. A reference keeps it from other streams; the lane itself lasts
 * as long as @device, which its users must keep alive. */
GstSurfaceLane *gst_surface_lane_new (GstSurfaceDevice *device);
GstSurfaceLane *gst_surface_lane_ref (GstSurfaceLane *lane);
void gst_surface_lane_unref (GstSurfaceLane *lane);

/* Until the end of the scope; @lane may be NULL:
 *   g_auto (GstSurfaceLaneScope) scope = gst_surface_lane_enter (lane); */
typedef struct
{
  GstSurfaceLane *outer;
  GstSurfaceDeviceScope device;
} GstSurfaceLaneScope;

GstSurfaceLaneScope gst_surface_lane_enter (GstSurfaceLane *lane);
void gst_surface_lane_leave (GstSurfaceLaneScope *scope);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstSurfaceLaneScope, gst_surface_lane_leave)

#define GST_SURFACE_IN_LANE(lane)                         \
  g_auto (GstSurfaceLaneScope) lane_scope G_GNUC_UNUSED = \
      gst_surface_lane_enter (lane)

/* The lane of @device that this thread is in, else @otherwise if that is given,
 * else the common one. */
GstSurfaceLane *gst_surface_lane_find (
    GstSurfaceDevice *device, GstSurfaceLane *otherwise);

/* The queue for copies in @direction, and for kernels that of ON_DEVICE.
 * Transfers have their own, to overlap with kernels. */
GstSurfaceQueue *gst_surface_lane_get_queue (
    GstSurfaceLane *lane, GstSurfaceDirection direction);

/* Whether a launch that is @small, and waits for nothing open-ended, should go
 * to the device's batcher. A stream that has other work too keeps to its own
 * queues, as each change between them costs an event. Otherwise it goes on
 * @own. */
gboolean gst_surface_lane_joins_batches (
    GstSurfaceLane *lane, gboolean small, GstSurfaceQueue **own);

/* Launches through the batcher, after @fences. */
gboolean gst_surface_lane_launch_batched (GstSurfaceLane *lane,
    const SurfaceOp *op, gpointer function, const GstSurfaceCall *call,
    const GstSurfaceFence *fences, guint n_fences, GstSurfaceFence *fence,
    GError **error);

/* Counts the work before @fence as the lane's, and blocks while too much of
 * that is in flight. */
gboolean gst_surface_lane_add_work (
    GstSurfaceLane *lane, const GstSurfaceFence *fence, GError **error);

/* Fails if a launch of the lane's failed after its caller had gone on. */
gboolean gst_surface_lane_check (GstSurfaceLane *lane, GError **error);

/* Waits for the lane's work, and for the releases that were waiting for it. */
gboolean gst_surface_lane_finish (GstSurfaceLane *lane, GError **error);

/* For what a backend keeps for each lane. */
GData **gst_surface_lane_get_data (GstSurfaceLane *lane);

/* An idle queue of no lane's, for one wait for somebody else's work, which so
 * delays nothing that does not need it. It stands for their queue @handle, or
 * with NULL is one of ours. Their work is what is on it when it is returned,
 * which sets @fence unless that is NULL. */
GstSurfaceQueue *gst_surface_device_borrow_queue (
    GstSurfaceDevice *device, gpointer handle);
gboolean gst_surface_device_return_queue (
    GstSurfaceQueue *queue, GstSurfaceFence *fence, GError **error);

/* Waits for all lanes' work so far. */
gboolean gst_surface_device_wait_idle (
    GstSurfaceDevice *device, GError **error);

/* Whether so many pipelines share a GPU that an op's cost in a batch matters
 * more than its latency alone. */
gboolean gst_surface_device_is_crowded (GstSurfaceDevice *device);

G_END_DECLS
