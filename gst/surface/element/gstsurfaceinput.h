/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What an element keeps for a sink pad: it opens frames, and brings those that
 * live elsewhere to the element's device. */

#pragma once

#include "gstsurfacebinding.h"
#include <gst/surface/memory/gstsurfaceframe.h>

G_BEGIN_DECLS

/* Zero it to begin with. */
typedef struct
{
  GstVideoInfo info;
  const GstSurfaceKind *kind; /* of the caps */
  guint pitch; /* of buffers without a video meta; 0 if not known; atomic */

  /* The pool that frames are staged through, which several inputs may share. */
  GstBufferPool *staging;

  /*< private >*/
  gboolean warned, is_packed;
} GstSurfaceInput;

gboolean gst_surface_input_set_caps (GstSurfaceInput *input, GstCaps *caps);
void gst_surface_input_clear (GstSurfaceInput *input);

/* Answers upstream's allocation query with video meta and a pool on the
 * binding's device. The element and its peers keep @held buffers, and frames
 * may be passed on as memory of the kind @export_as. */
gboolean gst_surface_input_propose (GstSurfaceInput *input,
    GstSurfaceBinding *binding, guint held, const GstSurfaceKind *export_as,
    GstQuery *query);

/* Opens @buffer for reading. Posts one warning if buffers are longer
 * than their caps explain. */
gboolean gst_surface_input_open (GstSurfaceInput *input,
    GstSurfaceBinding *binding, GstBuffer *buffer, GstSurfaceFrame *frame,
    GError **error);

/* Makes the planes of @frame in the bit mask @planes usable by work on
 * @device, copying those that are not through pinned memory. */
gboolean gst_surface_input_stage (GstSurfaceInput *input,
    GstSurfaceFrame *frame, guint planes, GstSurfaceDevice *device,
    GError **error);

#define GST_SURFACE_ALL_PLANES ((1u << GST_VIDEO_MAX_PLANES) - 1)

G_END_DECLS
