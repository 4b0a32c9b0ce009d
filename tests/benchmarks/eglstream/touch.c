/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "touch.h"

static void
touch_rows (const SurfaceSlice *slice)
{
  const TouchParams *params = slice->params;

  for (int y = slice->first; y < slice->end; y++) {
    guint32 *row = (guint32 *) surface_plane_row (&slice->planes[0], y);

    if (params->writes)
      memset (row, (guint8) params->value, 16 * params->words);
    else if (row[0] != params->value ||
        memcmp (row, row + 4, 16 * (params->words - 1)) != 0)
      g_error ("The consumer read the wrong pixels");
  }
}

#ifndef HAVE_EGLSTREAM_DRIVER
#define touch_image NULL
#endif

static const SurfaceCode code = { .cuda_image = touch_image };

#define TOUCH_OP(access)                                           \
  {                                                                \
    "touch", &code, SURFACE_OP_NATIVE, 1, sizeof (TouchParams), 1, \
        { SURFACE_IMAGE (access, 16) }, touch_rows                 \
  }
static const SurfaceOp reading = TOUCH_OP (READ), writing = TOUCH_OP (WRITE);

void
touch_buffer (GstBuffer *buffer, const GstVideoInfo *info,
    GstSurfaceDevice *device, gboolean writes)
{
  g_auto (GstSurfaceFrame) frame = { NULL };
  g_autoptr (GError) error = NULL;
  gboolean ok = gst_surface_frame_open (
      &frame, buffer, info, 0, writes ? GST_MAP_WRITE : GST_MAP_READ, &error);

  for (guint i = 0; ok && i < frame.layout.n_planes; i++) {
    const GstSurfacePlane *plane = &frame.planes[i];
    TouchParams params = { (int) plane->row_bytes / 16, (int) plane->rows,
      writes, TOUCH_VALUE };

    ok = gst_surface_launch (
        device ? device : gst_surface_get_device (plane->surface),
        &(GstSurfaceLaunch){ writes ? &writing : &reading, { plane }, &params,
            params.words, params.rows, .n_threads = 1 },
        &error);
  }
  if (!ok || (writes && !gst_surface_frame_publish (&frame, &error)))
    g_error ("%s", error->message);
}
