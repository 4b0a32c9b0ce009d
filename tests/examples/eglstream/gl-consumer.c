/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* eglstreamsink feeds a GL external texture, which is drawn and read back. */

#include "common.h"

#include <GLES3/gl3.h>

#include <GLES2/gl2ext.h>
#include <math.h>

static const char *const vertex_shader =
    "#version 300 es\n"
    "out vec2 position;\n"
    "void main () {\n"
    "  position = 2.0 * vec2 (gl_VertexID & 1, gl_VertexID >> 1);\n"
    "  gl_Position = vec4 (2.0 * position - 1.0, 0.0, 1.0);\n"
    "}\n";

static const char *const fragment_shader =
    "#version 300 es\n"
    "#extension GL_OES_EGL_image_external_essl3 : require\n"
    "precision highp float;\n"
    "uniform samplerExternalOES frame;\n"
    "in vec2 position;\n"
    "out vec4 color;\n"
    "void main () { color = texture (frame, position); }\n";

static void
add_shader (GLuint program, GLenum type, const char *source)
{
  GLuint shader = glCreateShader (type);

  glShaderSource (shader, 1, &source, NULL);
  glCompileShader (shader);
  glAttachShader (program, shader);
}

static void
set_up_drawing (void)
{
  GLuint program = glCreateProgram (), renderbuffer, framebuffer;

  add_shader (program, GL_VERTEX_SHADER, vertex_shader);
  add_shader (program, GL_FRAGMENT_SHADER, fragment_shader);
  glLinkProgram (program);
  glUseProgram (program);

  glGenRenderbuffers (1, &renderbuffer);
  glBindRenderbuffer (GL_RENDERBUFFER, renderbuffer);
  glRenderbufferStorage (GL_RENDERBUFFER, GL_RGBA8, WIDTH, HEIGHT);
  glGenFramebuffers (1, &framebuffer);
  glBindFramebuffer (GL_FRAMEBUFFER, framebuffer);
  glFramebufferRenderbuffer (
      GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, renderbuffer);
  glViewport (0, 0, WIDTH, HEIGHT);
  REQUIRE (glGetError () == GL_NO_ERROR);
}

static int
from_rgba (int index, int x, int y, int component)
{
  return pattern (index, 0, 4 * x + component, y);
}

/* The texture converts to RGB by the colorimetry in the sink's caps. */
static int
from_bt709 (int index, int x, int y, int component)
{
  double luma = (pattern (index, 0, x, y) - 16) / 219.0;
  double u = (pattern (index, 1, 0, y / 2) - 128) / 224.0;
  double v = (pattern (index, 1, 1, y / 2) - 128) / 224.0;
  const double rgba[] = { luma + 1.5748 * v, luma - 0.1873 * u - 0.4681 * v,
    luma + 1.8556 * u, 1 };

  return (int) lround (255 * fmin (fmax (rgba[component], 0), 1));
}

static void
show (EGLDisplay display, const char *caps,
    int (*expected) (int index, int x, int y, int component), int tolerance)
{
  static uint8_t pixels[HEIGHT][WIDTH][4];
  EGLStreamKHR stream = create_stream (display);
  GstElement *pipeline;
  GLuint texture;

  glGenTextures (1, &texture);
  glBindTexture (GL_TEXTURE_EXTERNAL_OES, texture);
  glTexParameteri (GL_TEXTURE_EXTERNAL_OES, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri (GL_TEXTURE_EXTERNAL_OES, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  REQUIRE (EGL (StreamConsumerGLTextureExternalKHR,
      STREAMCONSUMERGLTEXTUREEXTERNALKHR) (display, stream));
  pipeline = start_sink (display, stream, caps);

  for (int i = 0; i < N_FRAMES; i++) {
    wait_for_state (display, stream, EGL_STREAM_STATE_NEW_FRAME_AVAILABLE_KHR);
    REQUIRE (EGL (StreamConsumerAcquireKHR, STREAMCONSUMERACQUIREKHR) (
        display, stream));
    glDrawArrays (GL_TRIANGLES, 0, 3);
    glReadPixels (0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    EGL (StreamConsumerReleaseKHR, STREAMCONSUMERRELEASEKHR) (display, stream);

    for (int y = 0; y < HEIGHT; y++) {
      for (int x = 0; x < 4 * WIDTH; x++)
        require_close (pixels[y][x / 4][x % 4], expected (i, x / 4, y, x % 4),
            tolerance, i, x, y);
    }
  }

  finish (pipeline);
  EGL (DestroyStreamKHR, DESTROYSTREAMKHR) (display, stream);
  glDeleteTextures (1, &texture);
  printf ("%d frames of %s were right in a GL texture\n", N_FRAMES, caps);
}

int
main (void)
{
  EGLDisplay display = open_gpu ();
  EGLConfig config;
  EGLContext context = create_gl_context (display, &config);

  REQUIRE (eglMakeCurrent (display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
  set_up_drawing ();
  show (display, "video/x-raw,format=RGBA", from_rgba, 0);
  show (display, "video/x-raw,format=NV12,colorimetry=bt709", from_bt709, 2);
  return 0;
}
