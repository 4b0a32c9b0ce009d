/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An element's share in the pipeline's GL display and context. GstGLBaseFilter
 * does this for elements that need no other base class. */

#pragma once

#include <gst/gl/gl.h>

G_BEGIN_DECLS

GST_DEBUG_CATEGORY_EXTERN (gst_surface_gl_debug);

/* Zero it to begin with. */
typedef struct
{
  /*< private >*/
  GMutex lock;
  GstGLDisplay *display;
  GstGLContext *app_context;
  GstGLContext *context;
} GstSurfaceGLContext;

/* For NULL to READY: finds or makes the display. */
void gst_surface_gl_context_open (GstSurfaceGLContext *gl, GstElement *element);
void gst_surface_gl_context_close (GstSurfaceGLContext *gl);

void gst_surface_gl_context_set (
    GstSurfaceGLContext *gl, GstElement *element, GstContext *context);

/* Answers a context query on any pad; FALSE for every other query. */
gboolean gst_surface_gl_context_query (
    GstSurfaceGLContext *gl, GstElement *element, GstQuery *query);

/* A reference to the neighbours' context, else to one that shares with the
 * application's. */
GstGLContext *gst_surface_gl_context_ensure (
    GstSurfaceGLContext *gl, GstElement *element, GError **error);

/* Fails for a GL that is too old, or whose textures cannot hold @info. */
gboolean gst_surface_gl_check (
    GstGLContext *context, const GstVideoInfo *info, GError **error);

/* Makes the first pool of an allocation @query a new one of textures with sync
 * metas, for the numbers of buffers that the query asks for. */
GstBufferPool *gst_surface_gl_set_pool (
    GstGLContext *context, GstQuery *query, GError **error);

G_END_DECLS
