/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An application with an OpenGL context of its own, which draws the textures
 * that gltexturebridge gives it.
 *
 *   gl-app-context                       a test pattern in a window
 *   gl-app-context 'v4l2src ! gray16convert mode=auto'
 *   gl-app-context --output last.ppm     without a display */

#include <gst/app/gstappsink.h>
#include <gst/gl/egl/gstgldisplay_egl.h>
#include <gst/gl/gl.h>
#include <gst/gl/gstglfuncs.h>

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <X11/Xlib.h>
#include <stdlib.h>

#define WIDTH 640
#define HEIGHT 480

typedef struct
{
  Display *x11;
  EGLDisplay display;
  EGLSurface surface;
  EGLContext context;

  /* GStreamer's view of those. */
  GstGLDisplay *gst_display;
  GstGLContext *gst_context;

  GstGLShader *shader;
  guint vertex_array;
} App;

static void
require (gboolean ok, const gchar *action)
{
  if (!ok) {
    g_printerr ("Could not %s\n", action);
    exit (EXIT_FAILURE);
  }
}

static EGLDisplay
open_headless_display (void)
{
  PFNEGLQUERYDEVICESEXTPROC query_devices =
      (PFNEGLQUERYDEVICESEXTPROC) eglGetProcAddress ("eglQueryDevicesEXT");
  EGLDeviceEXT device = NULL;
  EGLint n_devices;

  require (
      query_devices && query_devices (1, &device, &n_devices) && n_devices > 0,
      "find an EGL device");
  return eglGetPlatformDisplay (EGL_PLATFORM_DEVICE_EXT, device, NULL);
}

/* Plain EGL: a toolkit would do this part. */
static void
create_context (App *app, gboolean headless)
{
  const EGLint config_wishes[] = { EGL_SURFACE_TYPE,
    headless ? EGL_PBUFFER_BIT : EGL_WINDOW_BIT, EGL_RENDERABLE_TYPE,
    EGL_OPENGL_BIT, EGL_RED_SIZE, 8, EGL_NONE };
  const EGLint context_wishes[] = { EGL_CONTEXT_MAJOR_VERSION, 3,
    EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE };
  const EGLint size[] = { EGL_WIDTH, WIDTH, EGL_HEIGHT, HEIGHT, EGL_NONE };
  EGLConfig config = NULL;
  EGLint n_configs;

  if (headless) {
    app->display = open_headless_display ();
  } else {
    app->x11 = XOpenDisplay (NULL);
    require (app->x11 != NULL, "open an X11 display; --output needs none");
    app->display = eglGetPlatformDisplay (EGL_PLATFORM_X11_EXT, app->x11, NULL);
  }
  require (eglInitialize (app->display, NULL, NULL) &&
          eglBindAPI (EGL_OPENGL_API) &&
          eglChooseConfig (
              app->display, config_wishes, &config, 1, &n_configs) &&
          n_configs > 0,
      "set up EGL");

  if (headless) {
    app->surface = eglCreatePbufferSurface (app->display, config, size);
  } else {
    Window window = XCreateSimpleWindow (
        app->x11, DefaultRootWindow (app->x11), 0, 0, WIDTH, HEIGHT, 0, 0, 0);

    XMapWindow (app->x11, window);
    app->surface = eglCreatePlatformWindowSurface (
        app->display, config, &window, NULL);
  }

  app->context = eglCreateContext (
      app->display, config, EGL_NO_CONTEXT, context_wishes);
  require (app->context &&
          eglMakeCurrent (
              app->display, app->surface, app->surface, app->context),
      "create an OpenGL 3.3 context");
}

static void
wrap_context (App *app)
{
  app->gst_display = GST_GL_DISPLAY (
      gst_gl_display_egl_new_with_egl_display (app->display));
  gst_gl_display_filter_gl_api (app->gst_display, GST_GL_API_OPENGL3);
  app->gst_context = gst_gl_context_new_wrapped (app->gst_display,
      (guintptr) app->context, GST_GL_PLATFORM_EGL, GST_GL_API_OPENGL3);
  require (gst_gl_context_activate (app->gst_context, TRUE) &&
          gst_gl_context_fill_info (app->gst_context, NULL),
      "wrap the context");
}

/* The pipeline makes a context of its own that shares textures with ours. */
static void
share_context (App *app, GstElement *pipeline)
{
  g_autoptr (GstContext) display = gst_context_new (
      GST_GL_DISPLAY_CONTEXT_TYPE, TRUE);
  g_autoptr (GstContext) context = gst_context_new ("gst.gl.app_context", TRUE);

  gst_context_set_gl_display (display, app->gst_display);
  gst_element_set_context (pipeline, display);
  gst_structure_set (gst_context_writable_structure (context), "context",
      GST_TYPE_GL_CONTEXT, app->gst_context, NULL);
  gst_element_set_context (pipeline, context);
}

static void
create_shader (App *app)
{
  /* One triangle that covers the window. A frame's first row is its top. */
  static const gchar vertex[] =
      "#version 330\n"
      "out vec2 at;\n"
      "void main () {\n"
      "  at = 2.0 * vec2 (gl_VertexID & 1, gl_VertexID >> 1);\n"
      "  gl_Position = vec4 (2.0 * at.x - 1.0, 1.0 - 2.0 * at.y, 0.0, 1.0);\n"
      "}\n";
  static const gchar fragment[] =
      "#version 330\n"
      "uniform sampler2D frame;\n"
      "in vec2 at;\n"
      "out vec4 colour;\n"
      "void main () { colour = texture (frame, at); }\n";
  GstGLContext *context = app->gst_context;

  app->shader = gst_gl_shader_new_link_with_stages (context, NULL,
      gst_glsl_stage_new_with_string (context, GL_VERTEX_SHADER,
          GST_GLSL_VERSION_330, GST_GLSL_PROFILE_CORE, vertex),
      gst_glsl_stage_new_with_string (context, GL_FRAGMENT_SHADER,
          GST_GLSL_VERSION_330, GST_GLSL_PROFILE_CORE, fragment),
      NULL);
  require (app->shader != NULL, "compile the shader");
  gst_gl_shader_use (app->shader);
  context->gl_vtable->GenVertexArrays (1, &app->vertex_array);
  context->gl_vtable->BindVertexArray (app->vertex_array);
}

static void
draw (App *app, GstBuffer *buffer)
{
  const GstGLFuncs *gl = app->gst_context->gl_vtable;
  GstGLSyncMeta *sync = gst_buffer_get_gl_sync_meta (buffer);
  GstMapInfo map;

  require (gst_buffer_map_range (buffer, 0, 1, &map, GST_MAP_READ | GST_MAP_GL),
      "map a texture");

  /* The GPU waits until the texture is complete; this thread does not. */
  gst_gl_sync_meta_wait (sync, app->gst_context);
  gl->BindTexture (GL_TEXTURE_2D, *(guint *) map.data);
  gl->DrawArrays (GL_TRIANGLES, 0, 3);
  gl->BindTexture (GL_TEXTURE_2D, 0);
  /* And the bridge waits for this before it writes to the texture again. */
  gst_gl_sync_meta_set_sync_point (sync, app->gst_context);

  gst_buffer_unmap (buffer, &map);
  eglSwapBuffers (app->display, app->surface);
}

static void
save_picture (App *app, const gchar *path)
{
  g_autoptr (GString) file = g_string_new (NULL);
  guint8 row[3 * WIDTH];

  g_string_printf (file, "P6 %d %d 255\n", WIDTH, HEIGHT);
  for (gint y = HEIGHT - 1; y >= 0; y--) {
    app->gst_context->gl_vtable->ReadPixels (
        0, y, WIDTH, 1, GL_RGB, GL_UNSIGNED_BYTE, row);
    g_string_append_len (file, (const gchar *) row, sizeof row);
  }
  require (g_file_set_contents (path, file->str, (gssize) file->len, NULL),
      "write the picture");
}

static gboolean
play (App *app, GstElement *pipeline, GError **error)
{
  g_autoptr (GstElement) sink = gst_bin_get_by_name (
      GST_BIN (pipeline), "sink");
  gboolean zero_copy = FALSE;
  guint n_frames = 0;

  share_context (app, pipeline);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (;;) {
    g_autoptr (GstSample) sample = gst_app_sink_try_pull_sample (
        GST_APP_SINK (sink), 100 * GST_MSECOND);
    g_autoptr (GstMessage) message = gst_bus_pop_filtered (
        GST_ELEMENT_BUS (pipeline), GST_MESSAGE_ERROR);

    if (message) {
      gst_message_parse_error (message, error, NULL);
      return FALSE;
    }
    if (sample) {
      draw (app, gst_sample_get_buffer (sample));
      n_frames++;
    } else if (gst_app_sink_is_eos (GST_APP_SINK (sink))) {
      break;
    }
  }

  gst_child_proxy_get (
      GST_CHILD_PROXY (pipeline), "bridge::zero-copy", &zero_copy, NULL);
  g_print ("Drew %u frames that came %s\n", n_frames,
      zero_copy ? "from CUDA" : "through a pixel buffer");
  return TRUE;
}

static void
close_app (App *app)
{
  gst_object_unref (app->shader);
  gst_gl_context_activate (app->gst_context, FALSE);
  gst_object_unref (app->gst_context);
  gst_object_unref (app->gst_display);
  eglMakeCurrent (app->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglTerminate (app->display);
  if (app->x11)
    XCloseDisplay (app->x11);
}

int
main (int argc, char **argv)
{
  g_autofree gchar *output = NULL;
  const GOptionEntry entries[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
        "Open no window, and save the last picture as PPM", "FILE" },
    G_OPTION_ENTRY_NULL
  };
  g_autoptr (GOptionContext) options = g_option_context_new (
      "[SOURCE-ELEMENTS]");
  g_autofree gchar *description = NULL;
  g_autoptr (GError) error = NULL;
  GstElement *pipeline;
  App app = { 0 };

  XInitThreads ();
  g_option_context_add_main_entries (options, entries, NULL);
  g_option_context_add_group (options, gst_init_get_option_group ());
  require (g_option_context_parse (options, &argc, &argv, NULL),
      "parse the options; see --help");

  create_context (&app, output != NULL);
  wrap_context (&app);
  create_shader (&app);

  description = g_strdup_printf ("%s ! gltexturebridge name=bridge ! "
                                 "video/x-raw(memory:GLMemory),format=RGBA "
                                 "! appsink name=sink max-buffers=2 sync=%d",
      argc > 1 ? argv[1] :
                 "videotestsrc num-buffers=300 ! video/x-raw,format=NV12",
      output == NULL);
  pipeline = gst_parse_launch_full (
      description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (pipeline) {
    if (play (&app, pipeline, &error) && output)
      save_picture (&app, output);
    gst_element_set_state (pipeline, GST_STATE_NULL);
    gst_object_unref (pipeline);
  }

  if (error)
    g_printerr ("%s\n", error->message);
  close_app (&app);
  return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
