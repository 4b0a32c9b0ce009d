/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GStreamer's CUDA memory, as the rest of the library sees it. ext/cuda
 * implements this. */

#pragma once

#include "gstsurfaceframe.h"

G_BEGIN_DECLS

#define GST_SURFACE_CUDA_CONTEXT_TYPE "gst.cuda.context"

typedef struct
{
  /* The device of a gst.cuda.context, or NULL. */
  GstSurfaceDevice *(*device_from_context) (const GstContext *context);
  /* A gst.cuda.context for @device, or NULL. */
  GstContext *(*context_new) (GstSurfaceDevice *device);

  /* The device of @buffer if it is one CUDA memory, else NULL. */
  GstSurfaceDevice *(*find_device) (GstBuffer *buffer);
  /* A surface in the same device memory as such a buffer, which has @layout.
   * One for reading keeps the buffer alive; after writing, call publish(). */
  GstSurface *(*import) (GstSurfaceDevice *device, GstBuffer *buffer,
      const GstSurfaceLayout *layout, GstMapFlags flags, GError **error);
  gboolean (*publish) (GstSurface *surface, GstBuffer *buffer, GError **error);

  /* CUDA memory around @frame, or NULL if that cannot be. */
  GstBuffer *(*export) (const GstSurfaceFrame *frame, const GstVideoInfo *info);

  /* @offered if it allocates on @device, else a new pool that does. */
  GstBufferPool *(*get_pool) (GstSurfaceDevice *device, GstBufferPool *offered);
  /* Adds what such a pool needs to its configuration. */
  void (*configure_pool) (GstBufferPool *pool, GstStructure *config);
} GstSurfaceInterop;

/* NULL without that library, at build time or at run time. */
const GstSurfaceInterop *gst_surface_interop_get (void);

G_END_DECLS
