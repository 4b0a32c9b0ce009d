/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* CUDA's access to GL textures. Neither the host nor GL is made to finish:
 * mapping and unmapping order the two APIs on the GPU. */

#pragma once

#include "gstsurfaceglframe.h"

G_BEGIN_DECLS

/* Registers the textures with @device, once in their lives, and says whether
 * that worked. The other functions need it to have. */
gboolean gst_surface_gl_cuda_share (
    const GstSurfaceGLFrame *frame, GstSurfaceDevice *device);

/* Copies @planes, in surfaces of @device, to the textures. */
gboolean gst_surface_gl_cuda_write (const GstSurfaceGLFrame *frame,
    GstSurfaceDevice *device, const GstSurfacePlane *planes, GError **error);

/* Enqueues, on the compute queue, the reading of one plane through a texture
 * @object that has unnormalised coordinates, linear filtering and clamping. */
typedef gboolean (*GstSurfaceGLCudaReadFunc) (
    guint plane, guint64 object, gpointer data, GError **error);

gboolean gst_surface_gl_cuda_read (const GstSurfaceGLFrame *frame,
    GstSurfaceDevice *device, GstSurfaceGLCudaReadFunc func, gpointer data,
    GError **error);

G_END_DECLS
