/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A device's in-order queue, and ordering between queues and the host.
 *
 * Work on a queue is numbered, and a fence is just such a number: making one
 * costs no driver call. A backend event is recorded only when somebody has to
 * wait, and now and then so that old work can be waited for alone. */

#pragma once

#include "gstsurfacebackend.h"

G_BEGIN_DECLS

typedef struct _GstSurfaceQueue GstSurfaceQueue;

/* Reached when the queue has finished the work with that number. A zeroed one
 * is reached. It is valid as long as the device. */
typedef struct
{
  GstSurfaceQueue *queue;
  guint64 point;
} GstSurfaceFence;

typedef enum
{
  GST_SURFACE_SUBMIT_PLAIN = 0,
  /* Somebody will wait for just this work. */
  GST_SURFACE_SUBMIT_AWAITED = 1 << 0,
  /* Nobody knows how long it takes: a user's kernel, or another's stream. */
  GST_SURFACE_SUBMIT_OPEN_ENDED = 1 << 1,
} GstSurfaceSubmitFlags;

GstSurfaceQueue *gst_surface_queue_new (
    GstSurfaceDevice *device, gboolean urgent);

/* Waits for its work first. */
void gst_surface_queue_free (GstSurfaceQueue *queue);

GstSurfaceDevice *gst_surface_queue_get_device (GstSurfaceQueue *queue);

/* The backend's queue, which is made when it is first needed. */
gpointer gst_surface_queue_get_handle (GstSurfaceQueue *queue, GError **error);

/* Makes an idle queue stand for somebody else's, or with NULL for its own. */
void gst_surface_queue_stand_for (GstSurfaceQueue *queue, gpointer handle);

/* Numbers what was just enqueued, and sets @fence even on failure. */
gboolean gst_surface_queue_submit (GstSurfaceQueue *queue,
    GstSurfaceSubmitFlags flags, GstSurfaceFence *fence, GError **error);

/* All that has been submitted so far. */
GstSurfaceFence gst_surface_queue_get_end (GstSurfaceQueue *queue);

/* Makes later work on @queue wait for @fence. The host does not wait for it. */
gboolean gst_surface_queue_order (
    GstSurfaceQueue *queue, const GstSurfaceFence *fence, GError **error);

/* A fence may be for work that is about to be submitted. */
gboolean gst_surface_fence_wait (const GstSurfaceFence *fence, GError **error);

/* The same with no spinning, for a caller that has more work in flight. */
gboolean gst_surface_fence_wait_patiently (
    const GstSurfaceFence *fence, GError **error);

/* The first goes by what is known already, and the second asks the device. */
gboolean gst_surface_fence_is_reached (const GstSurfaceFence *fence);
gboolean gst_surface_fence_poll (const GstSurfaceFence *fence);

/* Whether open-ended work may stand before @fence. */
gboolean gst_surface_fence_is_open_ended (const GstSurfaceFence *fence);

G_END_DECLS
