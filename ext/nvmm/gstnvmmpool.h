/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Our own NVMM buffers. As NVIDIA's, each is one memory with no video meta, and
 * mapping it gives the NvBufSurface, not pixels. */

#pragma once

#include "gstnvmmview.h"

G_BEGIN_DECLS

#define GST_NVMM_MEMORY_TYPE "SurfaceNvmmMemory"

typedef struct
{
  GstMemory parent;

  GstNvmmView *view;
  GstSurfaceDevice *writer;
  /* What the writer's kernels use, if no route leads from there to the view. */
  GstSurface *staging;
  GAsyncQueue *spares; /* where the view goes afterwards */
} GstNvmmMemory;

/* Surfaces for @writer to fill. @owner posts the errors. */
GstBufferPool *gst_nvmm_pool_new (GstSurfaceDevice *writer, GstElement *owner);

/* The name of the route to the newest surface of such a pool. */
const gchar *gst_nvmm_pool_get_route (GstBufferPool *pool);

G_END_DECLS
