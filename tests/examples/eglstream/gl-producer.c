/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GL draws to a stream's surface, and eglstreamsrc gives the frames as RGBA. */

#include "common.h"

#include <GLES3/gl3.h>

#define BAR_HEIGHT 10

/* A colour for each frame, with a white bar at the top. */
static uint8_t
expected (int index, int plane, int x, int y)
{
  return y < BAR_HEIGHT ? 255 : index + 50 * (x % 4);
}

static void
draw (int index)
{
  glDisable (GL_SCISSOR_TEST);
  glClearColor (index / 255.0f, (index + 50) / 255.0f, (index + 100) / 255.0f,
      (index + 150) / 255.0f);
  glClear (GL_COLOR_BUFFER_BIT);

  glEnable (GL_SCISSOR_TEST);
  glScissor (0, HEIGHT - BAR_HEIGHT, WIDTH, BAR_HEIGHT);
  glClearColor (1, 1, 1, 1);
  glClear (GL_COLOR_BUFFER_BIT);
}

int
main (void)
{
  static const EGLint size[] = { EGL_WIDTH, WIDTH, EGL_HEIGHT, HEIGHT,
    EGL_NONE };
  EGLDisplay display = open_gpu ();
  EGLStreamKHR stream = create_stream (display);
  GstElement *pipeline = start_source (display, stream);
  EGLConfig config;
  EGLContext context = create_gl_context (display, &config);
  EGLSurface surface = EGL (CreateStreamProducerSurfaceKHR,
      CREATESTREAMPRODUCERSURFACEKHR) (display, config, stream, size);

  REQUIRE (surface && eglMakeCurrent (display, surface, surface, context));
  for (int i = 0; i < N_FRAMES; i++) {
    draw (i);
    REQUIRE (eglSwapBuffers (display, surface));
    check_next_frame (pipeline, "RGBA", expected, i);
  }

  /* This disconnects the producer, which is the source's EOS. */
  eglMakeCurrent (display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglDestroySurface (display, surface);
  finish (pipeline);
  EGL (DestroyStreamKHR, DESTROYSTREAMKHR) (display, stream);

  printf ("%d frames from a GL producer were exact\n", N_FRAMES);
  return 0;
}
