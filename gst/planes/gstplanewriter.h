/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Negotiates planemerge's output, and writes its pads' current planes there. */

#pragma once

#include "gstplanemergepad.h"

#include <gst/surface/element/gstsurfaceoutput.h>

G_BEGIN_DECLS

typedef struct
{
  GstAggregator *merge;
  GstSurfaceBinding *binding;

  GstSurfaceOutput output;
  gint renegotiate; /* atomic */
  const GstSurfaceKind *needed; /* if downstream takes no plain memory */
} GstPlaneWriter;

gboolean gst_plane_writer_negotiate (
    GstPlaneWriter *writer, const GstPlaneMergePads *pads, GError **error);

/* Negotiates first if need be. @outbuf may be set even if it fails. */
GstFlowReturn gst_plane_writer_write (GstPlaneWriter *writer,
    const GstPlaneMergePads *pads, GstBuffer **outbuf, GError **error);

G_END_DECLS
