/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfaceglframe.h"

#include <gst/gl/gstglfuncs.h>
#include <gst/surface/device/gstsurfaceerror.h>

static gboolean
open_texture (GstSurfaceGLTexture *texture, GstMemory *memory,
    const GstVideoInfo *info, guint plane, GError **error)
{
  GstGLMemory *gl_memory = (GstGLMemory *) memory;
  guint texel_bytes = GST_VIDEO_INFO_COMP_PSTRIDE (info, plane);
  GstGLFormat format;
  guint type;

  if (!gst_is_gl_memory (memory))
    return GST_SURFACE_FAIL (error, STREAM, FORMAT,
        "The caps say memory:GLMemory, but the buffer holds %s. Correct the "
        "caps, or put glupload before this element",
        memory->allocator->mem_type);

  *texture = (GstSurfaceGLTexture){
    .memory = gl_memory,
    .width = GST_VIDEO_INFO_COMP_WIDTH (info, plane),
    .height = GST_VIDEO_INFO_COMP_HEIGHT (info, plane),
    .texel_bytes = texel_bytes,
    .format = texel_bytes == 1 ? GST_GL_RED :
        texel_bytes == 2       ? GST_GL_RG :
                                 GST_GL_RGBA,
  };

  gst_gl_format_type_from_sized_gl_format (
      gl_memory->tex_format, &format, &type);
  if (gl_memory->tex_target != GST_GL_TEXTURE_TARGET_2D ||
      format != texture->format || type != GL_UNSIGNED_BYTE)
    return GST_SURFACE_FAIL (error, STREAM, FORMAT,
        "Plane %u of %s must be a 2D texture with %u components of 8 bits, not "
        "a %s texture of format 0x%x. Correct the caps, or convert the frames "
        "with glcolorconvert",
        plane, GST_VIDEO_INFO_NAME (info), texel_bytes,
        gst_gl_texture_target_to_string (gl_memory->tex_target),
        gl_memory->tex_format);

  if (gst_gl_memory_get_texture_width (gl_memory) != (gint) texture->width ||
      gst_gl_memory_get_texture_height (gl_memory) != (gint) texture->height)
    return GST_SURFACE_FAIL (error, STREAM, FORMAT,
        "The texture of plane %u is %dx%d, but the caps call for %ux%u. "
        "Correct the caps",
        plane, gst_gl_memory_get_texture_width (gl_memory),
        gst_gl_memory_get_texture_height (gl_memory), texture->width,
        texture->height);
  return TRUE;
}

gboolean
gst_surface_gl_frame_open (GstSurfaceGLFrame *frame, GstBuffer *buffer,
    const GstVideoInfo *info, GError **error)
{
  *frame = (GstSurfaceGLFrame){
    .sync = gst_buffer_get_gl_sync_meta (buffer),
    .format = GST_VIDEO_INFO_FORMAT (info),
    .n_planes = GST_VIDEO_INFO_N_PLANES (info),
  };

  for (guint i = 0; i < frame->n_planes; i++) {
    if (i >= gst_buffer_n_memory (buffer))
      return GST_SURFACE_FAIL (error, STREAM, FORMAT,
          "%s in GL memory has %u textures, but the buffer holds %u. Correct "
          "the caps",
          GST_VIDEO_INFO_NAME (info), frame->n_planes, i);
    if (!open_texture (&frame->textures[i], gst_buffer_peek_memory (buffer, i),
            info, i, error))
      return FALSE;
    frame->context = frame->textures[0].memory->mem.context;
  }
  return TRUE;
}
