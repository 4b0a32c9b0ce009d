/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A view: an NvBufSurface as one device reaches it, by one route. Setting that
 * up is slow, so a view is kept for as long as its memory lives. */

#pragma once

#include "gstnvmmlibrary.h"

#include <gst/surface/memory/gstsurface.h>

G_BEGIN_DECLS

typedef struct _GstNvmmView GstNvmmView;

typedef struct
{
  const gchar *name;
  /* Sets the view's device and planes. Whether or not it succeeds, detach() is
   * due. */
  gboolean (*attach) (
      GstNvmmView *view, GstSurfaceDevice *user, GError **error);
  void (*detach) (GstNvmmView *view);
  /* Makes the planes current before a frame, and the surface after a write. */
  gboolean (*begin) (GstNvmmView *view, GError **error);
  gboolean (*end) (GstNvmmView *view, GError **error);
} GstNvmmRoute;

/* Only in a build with CUDA. */
extern const GstNvmmRoute gst_nvmm_egl_image_route; /* Orin */
extern const GstNvmmRoute gst_nvmm_cuda_buffer_route; /* Thor */
extern const GstNvmmRoute gst_nvmm_cuda_pointer_route; /* a desktop GPU */

struct _GstNvmmView
{
  GstNvmmBatch *batch;
  gboolean owned;
  GstSurfaceLayout layout;

  const GstNvmmRoute *route;
  GstSurfaceDevice *device; /* the CPU or a CUDA device */
  gpointer planes[GST_NVMM_MAX_PLANES]; /* at the layout's pitches */
  gpointer route_data;

  /* Somebody else's structs may not outlast the frame, and others may be
   * mapping them, so the library is given these copies. */
  GstNvmmBatch batch_copy;
  GstNvmmImage image_copy;
};

/* Of a new surface, and of somebody else's, which is only read. The view is on
 * @user if a route leads there. */
GstNvmmView *gst_nvmm_view_create (
    const GstVideoInfo *info, GstSurfaceDevice *user, GError **error);
GstNvmmView *gst_nvmm_view_borrow (const GstNvmmBatch *batch,
    const GstVideoInfo *info, GstSurfaceDevice *user, GError **error);

GstNvmmView *gst_nvmm_view_ref (GstNvmmView *view);
void gst_nvmm_view_unref (GstNvmmView *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstNvmmView, gst_nvmm_view_unref)

/* Whether @view is of the pixels that @batch describes, as a frame of @info. */
gboolean gst_nvmm_view_shows (const GstNvmmView *view,
    const GstNvmmBatch *batch, const GstVideoInfo *info);

/* A surface for one frame. It keeps @buffer alive, if given. */
GstSurface *gst_nvmm_view_open (
    GstNvmmView *view, GstBuffer *buffer, GError **error);

/* Waits until what was written to @surface is there for any hardware to read.
 */
gboolean gst_nvmm_view_finish (
    GstNvmmView *view, GstSurface *surface, GError **error);

G_END_DECLS
