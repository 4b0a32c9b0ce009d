/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The textures of a buffer in GL memory, checked, and work on them. */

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

typedef struct
{
  guint n_planes;
  GstMapInfo planes[GST_VIDEO_MAX_PLANES];
} GstSurfaceGLMap;

/* On the GL thread. GL commands between these two come after the frame's sync
 * point and before a new one. */
gboolean gst_surface_gl_frame_map (const GstSurfaceGLFrame *frame,
    GstMapFlags flags, GstSurfaceGLMap *map, GError **error);
void gst_surface_gl_frame_unmap (
    const GstSurfaceGLFrame *frame, GstSurfaceGLMap *map);

typedef gboolean (*GstSurfaceGLFunc) (
    const GstSurfaceGLFrame *frame, gpointer data, GError **error);

/* Calls @func on the GL thread, with the textures mapped for @flags. */
gboolean gst_surface_gl_frame_run (const GstSurfaceGLFrame *frame,
    GstMapFlags flags, GstSurfaceGLFunc func, gpointer data, GError **error);

/* The error for work that gst_gl_context_thread_add() did not run. */
gboolean gst_surface_gl_fail_without_thread (GError **error);

G_END_DECLS
