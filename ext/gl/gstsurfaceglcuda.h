/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* CUDA's access to GL textures. Neither the host nor GL is made to finish:
 * mapping and unmapping order the two APIs on the GPU. */

#pragma once

#include "gstsurfaceglframe.h"

G_BEGIN_DECLS

/* Registers the textures with @device, once in their lives, and says whether
 * that worked. Running a job needs it to have. */
gboolean gst_surface_gl_cuda_share (
    const GstSurfaceGLFrame *frame, GstSurfaceDevice *device);

typedef struct
{
  GstSurfaceDevice *device;
  /* In surfaces of the device, to copy to the textures. Or else: */
  const GstSurfacePlane *planes;
  /* Enqueues, on the compute queue, the reading of one plane through a texture
   * @object that has unnormalised coordinates, linear filtering and clamping.
   */
  gboolean (*read) (guint plane, guint64 object, gpointer data, GError **error);
  gpointer read_data;

  /*< private >*/
  GstSurfaceLane *lane;
} GstSurfaceGLCudaJob;

gboolean gst_surface_gl_cuda_run (
    const GstSurfaceGLFrame *frame, GstSurfaceGLCudaJob *job, GError **error);

G_END_DECLS
