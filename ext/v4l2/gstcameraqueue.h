/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A camera's stream, and the buffers that its driver fills. For one thread. */

#pragma once

#include "gstcamera.h"

#include <gst/surface/device/gstsurfacedevice.h>

G_BEGIN_DECLS

typedef struct _GstCameraQueue GstCameraQueue;

typedef struct
{
  /* Its rows at the camera's pitch, with no metadata. It may outlive the queue.
   */
  GstBuffer *buffer;
  guint32 sequence;
  GstClockTime time; /* on the monotonic clock, or NONE */
  gboolean is_corrupt;
} GstCameraFrame;

/* Starts the stream, into surfaces of @device or, if that is NULL, into the
 * driver's own memory. Downstream keeps up to @n_held frames. */
GstCameraQueue *gst_camera_queue_new (
    GstCamera *camera, GstSurfaceDevice *device, guint n_held, GError **error);
void gst_camera_queue_free (GstCameraQueue *queue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCameraQueue, gst_camera_queue_free)

/* Gives the driver every buffer that is free. Call it before waiting. */
gboolean gst_camera_queue_refill (GstCameraQueue *queue, GError **error);

/* Does not wait: the frame has no buffer if none is ready. */
gboolean gst_camera_queue_pop (
    GstCameraQueue *queue, GstCameraFrame *frame, GError **error);

/* What the driver is to have, and so how many frames it can be ahead. */
#define GST_CAMERA_QUEUE_LENGTH 4

G_END_DECLS
