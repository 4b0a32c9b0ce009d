/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The textures of a buffer in GL memory, checked. */

#pragma once

#include <gst/gl/gl.h>
#include <gst/surface/memory/gstsurfacework.h>

G_BEGIN_DECLS

typedef struct
{
  GstGLMemory *memory;
  guint width, height;
  guint texel_bytes; /* also its components: GRAY16 is held as two of 8 bits */
  GstGLFormat format; /* RED, RG or RGBA */
} GstSurfaceGLTexture;

/* It borrows everything from its buffer. */
typedef struct
{
  GstGLContext *context; /* that of the textures, whichever the element has */
  GstGLSyncMeta *sync;
  GstVideoFormat format;
  guint n_planes;
  GstSurfaceGLTexture textures[GST_VIDEO_MAX_PLANES];
} GstSurfaceGLFrame;

gboolean gst_surface_gl_frame_open (GstSurfaceGLFrame *frame, GstBuffer *buffer,
    const GstVideoInfo *info, GError **error);

G_END_DECLS
