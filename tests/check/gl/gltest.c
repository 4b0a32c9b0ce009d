/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gltest.h"

void
test_gl_setup (void)
{
  if (!g_getenv ("GST_GL_WINDOW")) {
    g_setenv ("GST_GL_WINDOW", "egl-device", TRUE);
    g_setenv ("GST_GL_PLATFORM", "egl", TRUE);
  }
}

GstGLContext *
test_gl_context_new (GstGLAPI api)
{
  g_autoptr (GstGLDisplay) display = gst_gl_display_new ();
  g_autoptr (GError) error = NULL;
  GstGLContext *context = NULL;

  /* Without a driver, going on would raise a critical in GStreamer. */
  if (!gst_gl_display_get_handle (display))
    return NULL;

  gst_gl_display_filter_gl_api (display, api);
  GST_OBJECT_LOCK (display);
  gst_gl_display_create_context (display, NULL, &context, &error);
  GST_OBJECT_UNLOCK (display);

  if (context &&
      !gst_gl_context_check_gl_version (context, GST_GL_API_ANY, 3, 0))
    gst_clear_object (&context);
  return context;
}

GstHarness *
test_gl_harness_new (GstGLContext *context, const gchar *description)
{
  GstHarness *h = test_harness_new ("%s", description);
  g_autoptr (GstContext) display = gst_context_new (
      GST_GL_DISPLAY_CONTEXT_TYPE, TRUE);
  g_autoptr (GstContext) app = gst_context_new ("gst.gl.app_context", TRUE);

  gst_context_set_gl_display (display, context->display);
  gst_structure_set (gst_context_writable_structure (app), "context",
      GST_TYPE_GL_CONTEXT, context, NULL);

  gst_element_set_state (h->element, GST_STATE_NULL);
  gst_element_set_context (h->element, display);
  gst_element_set_context (h->element, app);
  gst_harness_play (h);
  gst_pad_push_event (h->srcpad, gst_event_new_stream_start ("shared"));
  return h;
}

static void
check_vendor (GstGLContext *context, gpointer is_nvidia)
{
  *(gboolean *) is_nvidia = g_str_has_prefix (
      (const gchar *) context->gl_vtable->GetString (GL_VENDOR), "NVIDIA");
}

gboolean
test_gl_is_nvidia (GstGLContext *context)
{
  gboolean is_nvidia = FALSE;

  gst_gl_context_thread_add (context, check_vendor, &is_nvidia);
  return is_nvidia;
}

const gchar *
test_probe_gl (void)
{
  g_autoptr (GstGLContext) context = test_gl_context_new (GST_GL_API_ANY);

  return context ? NULL : "gl is missing: no OpenGL 3 context can be made";
}

const gchar *
test_probe_gles (void)
{
  g_autoptr (GstGLContext) context = test_gl_context_new (GST_GL_API_GLES2);

  return context ? NULL : "gles is missing: no OpenGL ES 3 context can be made";
}

const gchar *
test_probe_cuda_gl (void)
{
  g_autoptr (GstGLContext) context = test_gl_context_new (GST_GL_API_ANY);

  return context && test_gl_is_nvidia (context) ?
      NULL :
      "cuda-gl is missing: OpenGL does not run on NVIDIA's driver";
}

gboolean
test_gl_holds (GstVideoFormat format)
{
  return strstr (GST_GL_MEMORY_VIDEO_FORMATS_STR,
             gst_video_format_to_string (format)) != NULL;
}

static GstGLMemory *
peek_texture (GstBuffer *buffer, guint plane)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, plane);

  fail_unless (gst_is_gl_memory (memory));
  return (GstGLMemory *) memory;
}

GstGLContext *
test_gl_buffer_context (GstBuffer *buffer)
{
  return peek_texture (buffer, 0)->mem.context;
}

guint
test_gl_buffer_texture (GstBuffer *buffer, guint plane)
{
  return peek_texture (buffer, plane)->tex_id;
}

guint
test_gl_count_sync_metas (GstBuffer *buffer)
{
  return gst_buffer_get_n_meta (buffer, GST_GL_SYNC_META_API_TYPE);
}
