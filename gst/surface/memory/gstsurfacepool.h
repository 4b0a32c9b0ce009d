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
  /* Frames have GStreamer's default layout, which a camera with a fixed stride
   * needs, until gst_surface_pool_pad_rows() or a GstVideoAlignment. */
  gboolean unpadded;
  const GstSurfaceLayout *layout; /* optional, for frames that are not video */
  GstSurfaceNewFunc new_surface; /* optional, for special storage */
} GstSurfacePoolParams;

GstBufferPool *gst_surface_pool_new (const GstSurfacePoolParams *params);

GstSurfaceDevice *gst_surface_pool_get_device (GstSurfacePool *pool);

const GstSurfaceLayout *gst_surface_pool_get_layout (GstSurfacePool *pool);

/* For a producer that takes any pitch, before it configures the pool. A
 * @pitch_align of 0 leaves the pool's own. */
void gst_surface_pool_pad_rows (GstSurfacePool *pool, guint pitch_align);

/* Answers an allocation query from upstream: video meta, @min_buffers, and a
 * new pool if there are @params and the caps are of plain memory. */
gboolean gst_surface_pool_propose (
    const GstSurfacePoolParams *params, guint min_buffers, GstQuery *query);

G_END_DECLS
