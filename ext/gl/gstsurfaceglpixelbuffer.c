/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfaceglpixelbuffer.h"
#include "gstsurfaceglbatch.h"

#include <gst/gl/gstglfuncs.h>
#include <gst/surface/device/gstsurfaceerror.h>

/* For a GStreamer that was built with the headers of OpenGL ES 2 alone. */
#ifndef GL_PIXEL_PACK_BUFFER
#define GL_PIXEL_PACK_BUFFER 0x88EB
#define GL_PIXEL_UNPACK_BUFFER 0x88EC
#define GL_PACK_ROW_LENGTH 0x0D02
#define GL_STREAM_READ 0x88E1
#define GL_MAP_READ_BIT 0x0001
#define GL_MAP_WRITE_BIT 0x0002
#define GL_MAP_INVALIDATE_BUFFER_BIT 0x0008
#endif

/* GL keeps one flag for each kind of error, but a lost context may report
 * errors for ever. */
#define MAX_PENDING_ERRORS 8

typedef struct
{
  GstSurfaceGLPixelBuffer *buffer;
  GError **error;
  gboolean ok;
} Call;

static void
forget_errors (const GstGLFuncs *gl)
{
  for (guint i = 0; i < MAX_PENDING_ERRORS; i++) {
    if (gl->GetError () == GL_NO_ERROR)
      break;
  }
}

static gboolean
check (const GstGLFuncs *gl, gboolean ok, const gchar *action, GError **error)
{
  GLenum code = gl->GetError ();

  if (code == GL_OUT_OF_MEMORY)
    return GST_SURFACE_FAIL (error, RESOURCE, NO_SPACE_LEFT,
        "OpenGL has no memory left to %s. Use smaller frames, or hold fewer",
        action);
  if (!ok || code != GL_NO_ERROR)
    return GST_SURFACE_FAIL (error, RESOURCE, FAILED,
        "OpenGL could not %s (error 0x%x). GST_DEBUG=gldebug:4 shows the "
        "driver's reason",
        action, code);
  return TRUE;
}

static void
use_context (GstSurfaceGLPixelBuffer *self, GstGLContext *context, guint target)
{
  if (self->context != context || self->target != target) {
    gst_surface_gl_pixel_buffer_clear (self);
    self->context = gst_object_ref (context);
    self->target = target;
  }
}

/* Rows have GL's default alignment. */
static void
add_plane (GstSurfaceGLPixelBuffer *self, guint index,
    const GstSurfaceGLTexture *texture, guint step)
{
  gsize row_bytes = (gsize) texture->width * step;

  self->planes[index] = (GstSurfacePlane){ .pitch = GST_ROUND_UP_4 (row_bytes),
    .row_bytes = row_bytes,
    .rows = texture->height };
  self->steps[index] = step;
  self->offsets[index] = index > 0 ? GST_ROUND_UP_64 (self->size) : 0;
  self->size = self->offsets[index] +
      self->planes[index].pitch * texture->height;
}

static void
bind (GstSurfaceGLPixelBuffer *self)
{
  const GstGLFuncs *gl = self->context->gl_vtable;

  if (!self->id)
    gl->GenBuffers (1, &self->id);
  gl->BindBuffer (self->target, self->id);
  if (self->capacity != self->size)
    gl->BufferData (self->target, self->size, NULL,
        self->target == GL_PIXEL_PACK_BUFFER ? GL_STREAM_READ : GL_STREAM_DRAW);
  self->capacity = self->size;
}

static gboolean
map_and_unbind (GstSurfaceGLPixelBuffer *self, GLbitfield access,
    const gchar *action, GError **error)
{
  const GstGLFuncs *gl = self->context->gl_vtable;
  guint8 *data = gl->MapBufferRange (self->target, 0, self->size, access);
  gboolean ok = check (gl, data != NULL, action, error);

  /* New storage for the next try also ends the mapping. */
  if (!ok)
    self->capacity = 0;
  for (guint i = 0; ok && i < GST_VIDEO_MAX_PLANES; i++)
    self->planes[i].data = data + self->offsets[i];
  gl->BindBuffer (self->target, 0);
  return ok;
}

static void
map_empty (GstGLContext *context, gpointer data)
{
  Call *call = data;

  forget_errors (context->gl_vtable);
  bind (call->buffer);
  /* Invalidating spares the wait for the previous frame's upload. */
  call->ok = map_and_unbind (call->buffer,
      GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT, "map a pixel buffer",
      call->error);
}

gboolean
gst_surface_gl_pixel_buffer_map_empty (GstSurfaceGLPixelBuffer *self,
    const GstSurfaceGLFrame *frame, GError **error)
{
  Call call = { self, error, FALSE };

  use_context (self, frame->context, GL_PIXEL_UNPACK_BUFFER);
  for (guint i = 0; i < frame->n_planes; i++)
    add_plane (self, i, &frame->textures[i], frame->textures[i].texel_bytes);
  gst_gl_context_thread_add (self->context, map_empty, &call);
  return call.ok;
}

/* The buffer is the key, so no other call joins. */
static gboolean
run_alone (GstSurfaceGLPixelBuffer *self, const GstSurfaceGLFrame *frame,
    GstMapFlags flags, GstSurfaceGLBatchFunc func, GError **error)
{
  GstSurfaceGLCall call = { frame, flags, func, .key = self, .data = self };

  return gst_surface_gl_batch_run (&call, error);
}

static void
upload (GstSurfaceGLCall **calls, guint n_calls)
{
  const GstSurfaceGLFrame *frame = calls[0]->frame;
  GstSurfaceGLPixelBuffer *self = calls[0]->data;
  const GstGLFuncs *gl = self->context->gl_vtable;
  gboolean intact;

  forget_errors (gl);
  bind (self);
  intact = gl->UnmapBuffer (self->target);
  for (guint i = 0; i < frame->n_planes; i++) {
    const GstSurfaceGLTexture *texture = &frame->textures[i];

    gl->BindTexture (GL_TEXTURE_2D, texture->memory->tex_id);
    gl->TexSubImage2D (GL_TEXTURE_2D, 0, 0, 0, texture->width, texture->height,
        texture->format, GL_UNSIGNED_BYTE, GSIZE_TO_POINTER (self->offsets[i]));
  }
  gl->BindTexture (GL_TEXTURE_2D, 0);
  gl->BindBuffer (self->target, 0);
  check (gl, intact, "write a texture", &calls[0]->error);
}

gboolean
gst_surface_gl_pixel_buffer_upload (GstSurfaceGLPixelBuffer *self,
    const GstSurfaceGLFrame *frame, GError **error)
{
  return run_alone (self, frame, GST_MAP_WRITE, upload, error);
}

static void
attach (const GstGLFuncs *gl, guint texture)
{
  gl->FramebufferTexture2D (
      GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
}

/* OpenGL ES reads RGBA, and one other format of the driver's choice. */
static gboolean
can_read_natively (GstGLContext *context, const GstSurfaceGLTexture *texture)
{
  const GstGLFuncs *gl = context->gl_vtable;
  GLint format = 0, type = 0;

  if (!(gst_gl_context_get_gl_api (context) & GST_GL_API_GLES2))
    return TRUE;

  attach (gl, texture->memory->tex_id);
  gl->GetIntegerv (GL_IMPLEMENTATION_COLOR_READ_FORMAT, &format);
  gl->GetIntegerv (GL_IMPLEMENTATION_COLOR_READ_TYPE, &type);
  return format == (GLint) texture->format && type == GL_UNSIGNED_BYTE;
}

static void
download (GstSurfaceGLCall **calls, guint n_calls)
{
  const GstSurfaceGLFrame *frame = calls[0]->frame;
  GstSurfaceGLPixelBuffer *self = calls[0]->data;
  const GstGLFuncs *gl = self->context->gl_vtable;

  forget_errors (gl);
  if (!self->framebuffer)
    gl->GenFramebuffers (1, &self->framebuffer);
  gl->BindFramebuffer (GL_FRAMEBUFFER, self->framebuffer);

  for (guint i = 0; i < frame->n_planes; i++) {
    const GstSurfaceGLTexture *texture = &frame->textures[i];

    add_plane (self, i, texture,
        can_read_natively (self->context, texture) ? texture->texel_bytes : 4);
  }

  /* GStreamer 1.28 leaves this set after its own downloads. */
  gl->PixelStorei (GL_PACK_ROW_LENGTH, 0);
  bind (self);
  for (guint i = 0; i < frame->n_planes; i++) {
    const GstSurfaceGLTexture *texture = &frame->textures[i];

    attach (gl, texture->memory->tex_id);
    gl->ReadPixels (0, 0, texture->width, texture->height,
        self->steps[i] == 4 ? GST_GL_RGBA : texture->format, GL_UNSIGNED_BYTE,
        GSIZE_TO_POINTER (self->offsets[i]));
  }
  attach (gl, 0);
  gl->BindFramebuffer (GL_FRAMEBUFFER, 0);
  map_and_unbind (self, GL_MAP_READ_BIT, "read a texture", &calls[0]->error);
}

gboolean
gst_surface_gl_pixel_buffer_download (GstSurfaceGLPixelBuffer *self,
    const GstSurfaceGLFrame *frame, GError **error)
{
  use_context (self, frame->context, GL_PIXEL_PACK_BUFFER);
  return run_alone (self, frame, GST_MAP_READ, download, error);
}

static void
unmap (GstGLContext *context, gpointer data)
{
  const GstGLFuncs *gl = context->gl_vtable;
  Call *call = data;

  forget_errors (gl);
  bind (call->buffer);
  call->ok = check (gl, gl->UnmapBuffer (call->buffer->target),
      "unmap a pixel buffer", call->error);
  gl->BindBuffer (call->buffer->target, 0);
}

gboolean
gst_surface_gl_pixel_buffer_unmap (
    GstSurfaceGLPixelBuffer *self, GError **error)
{
  Call call = { self, error, FALSE };

  gst_gl_context_thread_add (self->context, unmap, &call);
  return call.ok;
}

static void
delete_objects (GstGLContext *context, gpointer data)
{
  GstSurfaceGLPixelBuffer *self = data;

  context->gl_vtable->DeleteBuffers (1, &self->id);
  context->gl_vtable->DeleteFramebuffers (1, &self->framebuffer);
}

void
gst_surface_gl_pixel_buffer_clear (GstSurfaceGLPixelBuffer *self)
{
  if (self->id)
    gst_gl_context_thread_add (self->context, delete_objects, self);
  gst_clear_object (&self->context);
  *self = (GstSurfaceGLPixelBuffer){ .context = NULL };
}
