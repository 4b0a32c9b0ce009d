/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Headless GL for tests. */

#pragma once

#include "support/harness.h"

#include <gst/gl/gl.h>
#include <gst/gl/gstglfuncs.h>

#define GL_CAPS "video/x-raw(memory:GLMemory)"

/* Probes. Their names for SURFACE_TEST_REQUIRE are gl, gles and cuda-gl. */
const gchar *test_probe_gl (void);
const gchar *test_probe_gles (void);
const gchar *test_probe_cuda_gl (void);

#define TEST_GL(function) TEST_PROBED (function, NULL, test_probe_gl)
#define TEST_GL_NEEDS(function, what) \
  TEST_PROBED (function, what, test_probe_gl)

/* Chooses a headless display, unless GST_GL_WINDOW names one. */
void test_gl_setup (void);

#define TEST_GL_MAIN(tests)                                     \
  int main (int argc, char **argv)                              \
  {                                                             \
    test_gl_setup ();                                           \
    return test_main (argc, argv, tests, G_N_ELEMENTS (tests)); \
  }

/* A context with a thread and a display of its own, or NULL. */
GstGLContext *test_gl_context_new (GstGLAPI api);

/* A harness that has been given @context as an application's. */
GstHarness *test_gl_harness_new (
    GstGLContext *context, const gchar *description);

gboolean test_gl_is_nvidia (GstGLContext *context);

/* Whether this GStreamer's GL memory can hold @format. */
gboolean test_gl_holds (GstVideoFormat format);

GstGLContext *test_gl_buffer_context (GstBuffer *buffer);
guint test_gl_buffer_texture (GstBuffer *buffer, guint plane);
guint test_gl_count_sync_metas (GstBuffer *buffer);
