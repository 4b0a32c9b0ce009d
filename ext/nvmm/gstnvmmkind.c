/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The memory kind of NVIDIA's elements on a Jetson, and of DeepStream. */

#include "gstnvmmpool.h"

#include <gst/surface/device/gstsurfaceerror.h>
#include <gst/surface/memory/gstsurfacekind.h>
#include <gst/surface/memory/gstsurfacework.h>

/* The branches of a tee may meet a memory at the same time. */
G_LOCK_DEFINE_STATIC (readers);

static gboolean
has_memory (GstMemory *memory)
{
  return gst_memory_is_type (memory, GST_NVMM_MEMORY_TYPE);
}

static GstNvmmMemory *
peek_memory (GstBuffer *buffer)
{
  return (GstNvmmMemory *) gst_buffer_peek_memory (buffer, 0);
}

static gboolean
import_memory (GstMemory *memory, GstSurfaceImport *import)
{
  import->device = gst_object_ref (((GstNvmmMemory *) memory)->view->device);
  return TRUE;
}

static GstSurface *
open_frame (const GstSurfaceImport *import, GstBuffer *buffer,
    const GstVideoInfo *info, GstMapFlags flags, GError **error)
{
  GstNvmmMemory *memory = peek_memory (buffer);

  if (!gst_nvmm_view_shows (memory->view, memory->view->batch, info)) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "The NVMM buffer was not made for the %dx%d %s frame of the caps",
        info->width, info->height, GST_VIDEO_INFO_NAME (info));
    return NULL;
  }

  if (flags == GST_MAP_WRITE && memory->staging) {
    gst_surface_recycle (memory->staging);
    return gst_surface_ref (memory->staging);
  }
  return gst_nvmm_view_open (
      memory->view, flags & GST_MAP_WRITE ? NULL : buffer, error);
}

/* NVIDIA's elements wait on nothing, so the frame must be complete. */
static gboolean
publish (GstSurface *surface, GstBuffer *buffer, GError **error)
{
  GstNvmmMemory *memory = peek_memory (buffer);
  g_autoptr (GstSurface) target = surface == memory->staging ?
      gst_nvmm_view_open (memory->view, NULL, error) :
      gst_surface_ref (surface);

  if (!target)
    return FALSE;

  for (guint i = 0; target != surface && i < memory->view->layout.n_planes;
       i++) {
    GstSurfacePlane to = gst_surface_get_plane (target, i),
                    from = gst_surface_get_plane (surface, i);

    if (!gst_surface_plane_copy (&to, &from, error))
      return FALSE;
  }
  return gst_nvmm_view_finish (memory->view, target, error);
}

/* A memory keeps one view for readers on a GPU, and one for the others. */
static GstNvmmView *
get_view (GstMemory *memory, const GstNvmmBatch *batch,
    const GstVideoInfo *info, GstSurfaceDevice *reader, GError **error)
{
  gboolean cuda = reader->backend == GST_SURFACE_BACKEND_CUDA;
  GQuark quark = g_quark_from_static_string (
      cuda ? "gst-nvmm-cuda-view" : "gst-nvmm-host-view");
  GstNvmmView *view;

  if (has_memory (memory)) {
    GstNvmmMemory *own = (GstNvmmMemory *) memory;

    if ((own->writer == reader || own->view->device == reader) &&
        gst_nvmm_view_shows (own->view, batch, info))
      return gst_nvmm_view_ref (own->view);
  }

  G_LOCK (readers);
  view = gst_mini_object_get_qdata (GST_MINI_OBJECT (memory), quark);
  if (!view || !gst_nvmm_view_shows (view, batch, info)) {
    view = gst_nvmm_view_borrow (batch, info, reader, error);
    gst_mini_object_set_qdata (GST_MINI_OBJECT (memory), quark, view,
        view ? (GDestroyNotify) gst_nvmm_view_unref : NULL);
  }
  if (view)
    gst_nvmm_view_ref (view);
  G_UNLOCK (readers);

  return view;
}

static GstSurface *
read_frame (GstBuffer *buffer, const GstVideoInfo *info,
    GstSurfaceDevice *reader, const gchar **route, GError **error)
{
  g_autoptr (GstNvmmView) view = NULL;
  GstMapInfo map;

  if (gst_buffer_n_memory (buffer) == 0 ||
      !gst_memory_map (
          gst_buffer_peek_memory (buffer, 0), &map, GST_MAP_READ)) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "The NVMM buffer is empty, or cannot be mapped");
    return NULL;
  }
  if (gst_nvmm_check_batch (map.data, map.size, error))
    view = get_view (map.memory, (gpointer) map.data, info, reader, error);
  gst_memory_unmap (map.memory, &map);
  if (!view)
    return NULL;

  *route = view->route->name;
  return gst_nvmm_view_open (view, buffer, error);
}

/* What an encoder offers is its V4L2 pool, which is not for us to fill. */
static GstBufferPool *
get_pool (GstSurfaceDevice *device, GstBufferPool *offered, GstElement *owner)
{
  return gst_nvmm_pool_new (device, owner);
}

const GstSurfaceKind gst_surface_nvmm_kind = {
  .feature = "memory:NVMM",
  .formats = "{ NV24, Y444, NV12, I420, P010_10LE, RGBA, GRAY8, GRAY16_LE }",
  .backend = GST_SURFACE_BACKEND_AUTO,
  .needs = GST_NVMM_LIBRARY ", from JetPack or DeepStream",
  .has_memory = has_memory,
  .load = gst_nvmm_load,
  .import = import_memory,
  .open = open_frame,
  .publish = publish,
  .read = read_frame,
  .get_pool = get_pool,
  .get_route = gst_nvmm_pool_get_route,
};
