/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A pool of surfaces. Without GST_BUFFER_POOL_OPTION_VIDEO_META its frames have
 * GStreamer's default layout. */

#pragma once

#include "gstsurface.h"

G_BEGIN_DECLS

/* Frames that a device needs in rotation: one being written, one in transfer
 * and one being read. */
#define GST_SURFACE_PIPELINE_DEPTH 3

#define GST_TYPE_SURFACE_POOL (gst_surface_pool_get_type ())
G_DECLARE_FINAL_TYPE (
    GstSurfacePool, gst_surface_pool, GST, SURFACE_POOL, GstBufferPool)

typedef GstSurface *(*GstSurfaceNewFunc) (
    GstSurfaceDevice *device, const GstSurfaceLayout *layout, GError **error);

typedef struct
{
  GstSurfaceDevice *device;
  GstElement *owner; /* posts the pool's errors; not kept alive */
  guint pitch_align; /* 0 takes the device's */
  gboolean one_pitch; /* all planes share one pitch */
  GstSurfaceNewFunc new_surface; /* optional, for special storage */
} GstSurfacePoolParams;

GstBufferPool *gst_surface_pool_new (const GstSurfacePoolParams *params);

GstSurfaceDevice *gst_surface_pool_get_device (GstSurfacePool *pool);

/* Overrides the row alignment, before the pool is configured. */
void gst_surface_pool_set_pitch_align (GstSurfacePool *pool, guint pitch_align);

/* Answers an allocation query from upstream: video meta, and a new pool that
 * has at least @min_buffers. */
gboolean gst_surface_pool_propose (
    const GstSurfacePoolParams *params, guint min_buffers, GstQuery *query);

G_END_DECLS
