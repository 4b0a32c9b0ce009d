/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The caps on the two sides of the bridge. */

#pragma once

#include <gst/gl/gl.h>
#include <gst/surface/element/gstsurfacefilter.h>

G_BEGIN_DECLS

typedef enum
{
  GST_SURFACE_GL_DIRECTION_AUTO,
  GST_SURFACE_GL_DIRECTION_TO_GL,
  GST_SURFACE_GL_DIRECTION_FROM_GL
} GstSurfaceGLDirection;

GstCaps *gst_surface_gl_caps_new_template (GstPadDirection pad_direction);

gboolean gst_surface_gl_caps_has_gl_memory (const GstCaps *caps);

/* What @pad can have while the other pad has @caps, least change first. */
GstCaps *gst_surface_gl_caps_transform (
    GstPad *pad, const GstCaps *caps, GstSurfaceGLDirection direction);

/* The bridge's fixate(): the picture keeps its colours and its shape. */
void gst_surface_gl_caps_fixate (
    GstSurfaceFilter *filter, const GstStructure *input, GstStructure *output);

G_END_DECLS
