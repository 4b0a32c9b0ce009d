/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs gst-check tests once for each backend, and reports them as TAP.
 *
 *   test-program [BACKEND...]     cpu, opencl, cuda; by default all three
 *
 * A test whose needs are not met is reported as skipped, or as failed if the
 * need is listed in SURFACE_TEST_REQUIRE. GST_CHECKS selects tests by name.
 * With GST_TRACERS=leaks, a test that leaves an object alive fails. */

#pragma once

#include <gst/check/gstcheck.h>
#include <gst/surface/device/gstsurfacedevice.h>

typedef struct
{
  const gchar *name;
  void (*func) (int);
  /* Space-separated:
   *   on:BACKEND[,BACKEND]  the test has a meaning only there
   *   element:NAME          an element from another package
   *   program:NAME          a program in PATH
   *   samples               the folder named by SURFACE_SAMPLES
   *   gpu-device            an OpenCL device that is no processor
   *   cuda-memory           GStreamer's CUDA library */
  const gchar *needs;
  /* Optional: returns why the test cannot run, or NULL. It runs in a child
   * process. The first word is the name for SURFACE_TEST_REQUIRE. */
  const gchar *(*probe) (void);
  gint index; /* the function's __i__, for one that serves a table */
} TestEntry;

#define TEST(function)                    \
  {                                       \
    .name = #function, .func = (function) \
  }
#define TEST_NEEDS(function, what)                         \
  {                                                        \
    .name = #function, .func = (function), .needs = (what) \
  }
#define TEST_PROBED(function, what, how)                                   \
  {                                                                        \
    .name = #function, .func = (function), .needs = (what), .probe = (how) \
  }

/* The backend of the running test. */
extern const gchar *test_backend;

gboolean test_backend_is (const gchar *backend);

/* That backend's device. */
GstSurfaceDevice *test_open_device (void);

/* The path of a file in SURFACE_SAMPLES. */
gchar *test_sample_path (const gchar *name);

int test_main (int argc, char **argv, const TestEntry *tests, guint n_tests);

#define TEST_MAIN(tests)                                        \
  int main (int argc, char **argv)                              \
  {                                                             \
    return test_main (argc, argv, tests, G_N_ELEMENTS (tests)); \
  }
