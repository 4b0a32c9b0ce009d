/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "surfaces.h"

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

void
case_surfaces_init (
    CaseSurfaces *self, const Case *job, GstSurfaceDevice *device)
{
  *self = (CaseSurfaces){ .launch = { job->op, { NULL }, job->params,
                              job->width, job->height } };
  for (guint i = 0; i < job->op->n_planes; i++) {
    if (job->planes[i].block) {
      self->planes[i] = upload (device, &job->planes[i]);
      self->launch.planes[i] = &self->planes[i];
    }
  }
}

void
case_surfaces_finish (CaseSurfaces *self, const Case *job)
{
  for (guint i = 0; i < SURFACE_MAX_PLANES; i++) {
    g_autoptr (GstSurface) surface = self->planes[i].surface;
    g_autoptr (GError) error = NULL;
    const guint8 *data = surface && job ?
        gst_surface_access_host (surface, 1, GST_SURFACE_ACCESS_READ, &error) :
        NULL;

    g_assert_no_error (error);
    if (data)
      memcpy (
          job->planes[i].block, data, gst_surface_get_layout (surface)->size);
  }
}
