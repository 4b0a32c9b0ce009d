/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Compares each backend's kernels with the scalar reference. */

#include "cases.h"
#include "support/runner.h"

#include <gst/surface/memory/gstsurfacework.h>

#define N_CASES 540

/* A surface for the whole block; the kernel gets only the rows inside it. */
static GstSurfacePlane
upload (GstSurfaceDevice *device, const CasePlane *plane)
{
  GstSurfaceLayout layout;
  GstSurface *surface;

  gst_surface_layout_init_linear (&layout, plane->pitch);
  layout.planes[0].rows = layout.height = plane->block_rows;
  layout.size *= plane->block_rows;
  surface = gst_surface_new (
      &(GstSurfaceParams){ .device = device, .layout = &layout });
  memcpy (gst_surface_access_host (surface, 1, GST_SURFACE_ACCESS_WRITE, NULL),
      plane->block, layout.size);

  return (GstSurfacePlane){ .surface = surface,
    .x = plane->x,
    .y = plane->y,
    .pitch = plane->pitch,
    .row_bytes = plane->row_bytes,
    .rows = plane->rows };
}

static void
run_on_device (GstSurfaceDevice *device, const Case *job, guint n_threads)
{
  GstSurfacePlane planes[SURFACE_MAX_KERNEL_PLANES] = { { NULL } };
  GstSurfaceLaunch launch = { .kernel = job->kernel,
    .n_uses = job->n_planes,
    .params = &job->params,
    .params_size = job->params_size,
    .grid = { job->grid[0], job->grid[1] },
    .n_threads = n_threads };
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < job->n_planes; i++) {
    if (job->planes[i].block) {
      planes[i] = upload (device, &job->planes[i]);
      launch.uses[i] =
          (GstSurfaceUse){ &planes[i], GST_SURFACE_ACCESS_READWRITE };
    }
  }
  if (!gst_surface_launch (device, &launch, &error))
    fail ("%s: %s", job->kernel->name, error->message);

  for (guint i = 0; i < job->n_planes; i++) {
    const guint8 *data = job->planes[i].block ?
        gst_surface_access_host (
            planes[i].surface, 1, GST_SURFACE_ACCESS_READ, &error) :
        NULL;

    if (error)
      fail ("%s: %s", job->kernel->name, error->message);
    if (data) {
      memcpy (job->planes[i].block, data,
          job->planes[i].pitch * job->planes[i].block_rows);
      gst_surface_unref (planes[i].surface);
    }
  }
}

/* Results are read through a host map, where OpenCL output can be all zeros on
 * NVIDIA alone. */
GST_START_TEST (every_kernel_matches_the_scalar_reference)
{
  g_autoptr (GstSurfaceDevice) device = test_open_device ();

  for (guint seed = 0; seed < N_CASES; seed++) {
    Case expected = case_make (seed), actual = case_make (seed);

    case_run_on_cpu (&expected, SURFACE_SIMD_SCALAR);
    run_on_device (device, &actual, 1 + seed % 5);
    fail_unless (case_compare (&actual, &expected, seed));
    case_free (&expected);
    case_free (&actual);
  }
}
GST_END_TEST;

static const TestEntry tests[] = { TEST (
    every_kernel_matches_the_scalar_reference) };

TEST_MAIN (tests)
