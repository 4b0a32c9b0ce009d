/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Joins the work that several streams have waiting for one GL thread. The GPU
 * takes hundreds of microseconds to change from GL to CUDA and back, however
 * many textures change hands. No call waits for others to turn up. */

#pragma once

#include "gstsurfaceglframe.h"

G_BEGIN_DECLS

#define GST_SURFACE_GL_MAX_BATCH 32

typedef struct _GstSurfaceGLCall GstSurfaceGLCall;

/* Runs as a GstSurfaceGLFunc does, and sets the error of each call that fails.
 * No texture is in two of the calls. */
typedef void (*GstSurfaceGLBatchFunc) (GstSurfaceGLCall **calls, guint n_calls);

struct _GstSurfaceGLCall
{
  const GstSurfaceGLFrame *frame;
  GstMapFlags flags;
  /* Calls are joined if these two and the frame's context are the same. */
  GstSurfaceGLBatchFunc func;
  gconstpointer key;
  gpointer data;
  GError *error;

  /*< private >*/
  GstSurfaceGLMap map;
  gboolean done;
};

/* Returns when @call has run. */
gboolean gst_surface_gl_batch_run (GstSurfaceGLCall *call, GError **error);

G_END_DECLS
