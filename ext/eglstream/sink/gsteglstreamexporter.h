/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Turns the sink's input into frames that a transport can lend: as they are if
 * they come from its pool, else by one copy. */

#pragma once

#include <gst/base/gstbasesink.h>
#include <gst/surface/element/gstsurfaceinput.h>

#include "gsteglstreamdispatcher.h"

G_BEGIN_DECLS

/* Zero it, then set the first three. Only the streaming thread uses it. */
typedef struct
{
  GstBaseSink *sink;
  GstSurfaceBinding *binding;
  GstEglStreamDispatcher *dispatcher;

  /*< private >*/
  GstSurfaceInput input;
  GstCaps *caps;
  guint generation;
  GstBufferPool *pools[GST_EGL_STREAM_N_TRANSPORTS]; /* for copies */
  gboolean has_lent;
  GPtrArray *known; /* upstream's surfaces in an application's stream */
} GstEglStreamExporter;

gboolean gst_egl_stream_exporter_set_caps (
    GstEglStreamExporter *exporter, GstCaps *caps, GError **error);

/* Answers upstream's allocation query with a pool for @transport. */
gboolean gst_egl_stream_exporter_propose (GstEglStreamExporter *exporter,
    GstEglStreamTransport transport, GstQuery *query);

/* @buffer for each transport in the bit mask @transports. The timing is the
 * caller's to fill in. */
GstEglStreamLoan *gst_egl_stream_exporter_lend (GstEglStreamExporter *exporter,
    GstBuffer *buffer, guint transports, GError **error);

void gst_egl_stream_exporter_clear (GstEglStreamExporter *exporter);

G_END_DECLS
