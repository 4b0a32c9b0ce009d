/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:gstsurfacecuda
 * @title: CUDA frames in applications
 *
 * Hands CUDA device memory to the gst-surface elements, and takes it from them,
 * without a copy. It works for every format that they carry, GRAY16 and NV24
 * included. Build with `pkg-config gst-surface-1.0`.
 *
 * Both directions use the calling thread's current CUDA context, which must
 * outlive the buffers and every pipeline that they went through. The handle
 * types are those of the driver API and of the runtime API alike.
 */

#pragma once

#include <gst/video/video.h>

G_BEGIN_DECLS

struct CUevent_st;
struct CUstream_st;

/**
 * GstSurfaceCudaPlane:
 * @data: device pointer to the first pixel
 * @pitch: bytes from one row to the next
 */
typedef struct
{
  gpointer data;
  gsize pitch;
} GstSurfaceCudaPlane;

/**
 * gst_surface_cuda_buffer_wrap:
 * @info: the format and size
 * @planes: one for each plane of the format, at any addresses
 * @ready: (nullable): an event recorded after the pixels were written, which
 *     may be reused once this returns; %NULL if they are complete
 * @release: (nullable): called, from any thread, when the planes are no longer
 *     in use by the host or the GPU; also if this fails
 * @user_data: for @release
 * @error: return location for an error
 *
 * The buffer is read-only, and goes under plain `video/x-raw` caps.
 *
 * Returns: (transfer full) (nullable): a buffer with a #GstVideoMeta
 */
GstBuffer *gst_surface_cuda_buffer_wrap (const GstVideoInfo *info,
    const GstSurfaceCudaPlane *planes, struct CUevent_st *ready,
    GDestroyNotify release, gpointer user_data, GError **error);

/**
 * GstSurfaceCudaMap:
 * @n_planes: how many of @planes are set
 * @planes: the frame on the device
 */
typedef struct
{
  guint n_planes;
  GstSurfaceCudaPlane planes[GST_VIDEO_MAX_PLANES];

  /*< private >*/
  gpointer priv;
  gpointer _gst_reserved[GST_PADDING];
} GstSurfaceCudaMap;

/**
 * gst_surface_cuda_buffer_map:
 * @buffer: a frame; writable if @flags has %GST_MAP_WRITE
 * @info: from the buffer's caps
 * @flags: %GST_MAP_READ, %GST_MAP_WRITE or both
 * @stream: (nullable): the stream in which the planes will be used
 * @map: (out caller-allocates): the result
 * @error: return location for an error
 *
 * Work enqueued on @stream from now until gst_surface_cuda_buffer_unmap() sees
 * the finished frame. The host does not wait.
 *
 * A frame that is in the current context is mapped in place. Any other can only
 * be read, and is first copied there through the host.
 *
 * Returns: %TRUE if @map was filled
 */
gboolean gst_surface_cuda_buffer_map (GstBuffer *buffer,
    const GstVideoInfo *info, GstMapFlags flags, struct CUstream_st *stream,
    GstSurfaceCudaMap *map, GError **error);

/**
 * gst_surface_cuda_buffer_unmap:
 * @map: from gst_surface_cuda_buffer_map()
 *
 * Later use of the frame waits for what is on the stream now, so the buffer can
 * be pushed or dropped at once. The host does not wait.
 */
void gst_surface_cuda_buffer_unmap (GstSurfaceCudaMap *map);

G_END_DECLS
